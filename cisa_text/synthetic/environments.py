"""Domains in which two bits bear on the label: x1 in the same way everywhere, and x2 as a shortcut."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from cisa_text.causal import Structure
from cisa_text.settings import Environments

# In a confounded outcome, how often the label follows x1. Otherwise it follows the confounder.
FOLLOWS_X1 = 0.4


def population(structure: Structure, alpha: float, beta: float, gamma: float) -> NDArray[np.float64]:
    """One domain's P[x1, x2, y], where index 0 is −1 and index 1 is +1.

    α is how often x1 disagrees with the label, β how often x2 disagrees with its cause, and γ how often the root is −1.
    """
    root = np.array([gamma, 1 - gamma])
    x1_noise, x2_noise = (np.array([[1 - flip, flip], [flip, 1 - flip]]) for flip in (alpha, beta))
    match structure:
        case Structure.ANTI_CAUSAL:  # x1 ← y → x2
            joint = np.einsum("y,ya,yb->aby", root, x1_noise, x2_noise)
        case Structure.CONFOUNDED_DESCENDANT:  # x1 → y → x2
            joint = np.einsum("a,ay,yb->aby", root, x1_noise, x2_noise)
        case Structure.CONFOUNDED_OUTCOME:  # x1 → y ← u → x2
            label = FOLLOWS_X1 * np.eye(2)[:, None] + (1 - FOLLOWS_X1) * np.eye(2)
            joint = np.einsum("u,ub,auy->aby", root, x2_noise, label) / 2
    return np.asarray(joint)


def training_populations(structure: Structure, environments: Environments) -> NDArray[np.float64]:
    """P[domain, x1, x2, y], each domain summing to one."""
    shifts = zip(environments.beta, environments.gamma, strict=True)
    return np.stack([population(structure, environments.alpha, beta, gamma) for beta, gamma in shifts])


def invariant_accuracy(structure: Structure | str, alpha: float = Environments().alpha) -> float:
    """The accuracy of predicting x1, in any domain: the best without x2, where the labels are balanced."""
    return (1 + FOLLOWS_X1) / 2 if structure == Structure.CONFOUNDED_OUTCOME else 1 - alpha


def partitions() -> list[NDArray[np.bool_]]:
    """The 15 things that a representation can keep of the four inputs: which of them it merges, as a 4 × 4 matrix."""
    merges = {np.equal.outer(blocks, blocks).tobytes() for blocks in product(range(4), repeat=4)}
    return [np.frombuffer(merge, bool).reshape(4, 4) for merge in sorted(merges)]


def has_sufficient_representation(populations: NDArray[np.float64]) -> bool:
    """Whether some φ has Y ⊥ E given φ, in the domains' P[domain, x1, x2, y]."""
    for merge in partitions():
        blocks = merge @ populations.reshape(-1, 4, 2)
        pooled = blocks.sum(0)
        if np.allclose(blocks[..., 0] * pooled[..., 1], blocks[..., 1] * pooled[..., 0], rtol=0, atol=1e-12):
            return True
    return False
