"""Permutation tests of the three invariances. Each asks how much of something the domain explains."""

from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import orth
from sklearn.metrics.pairwise import euclidean_distances

from cisa_text.causal import INVARIANCE, Structure

Matrix = NDArray[np.float64]

MOST_ROWS = 2000  # the tests compare every pair
PERMUTATIONS = 499
RIDGE = 1.0
ROWS_IN_A_STRATUM = 40


class InvarianceTest(TypedDict):
    structure: str
    invariance: str
    effect: float  # the share of the variance that the domain explains, beyond chance
    p_value: float


def invariance_tests(
    phi: ArrayLike, labels: ArrayLike, domains: ArrayLike, seed: int = 0, permutations: int = PERMUTATIONS
) -> list[InvarianceTest]:
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(np.asarray(labels)))[:MOST_ROWS]
    kernel = _gaussian_kernel(np.asarray(phi, float)[rows])
    y, e = (pd.get_dummies(np.asarray(values)[rows]).to_numpy(float) for values in (labels, domains))
    y_left, e_left = np.hsplit(_unexplained(np.hstack([y, e]), kernel), [y.shape[1]])

    def phi_within(strata: NDArray[np.int64]) -> tuple[Matrix, Matrix, NDArray[np.int64]]:
        return _centred(_centred(kernel, strata).T, strata), _centred(e, strata), strata

    # What the domain may explain, what is left of the domain given the condition, and the rows that may swap it.
    cases = {
        Structure.ANTI_CAUSAL: phi_within(y.argmax(1)),
        Structure.CONFOUNDED_OUTCOME: phi_within(np.zeros(len(rows), int)),
        Structure.CONFOUNDED_DESCENDANT: (y_left @ y_left.T * kernel, e_left, _alike(y - y_left)),
    }
    return [
        InvarianceTest(structure=structure.value, invariance=INVARIANCE[structure], effect=effect, p_value=p_value)
        for structure, case in cases.items()
        for effect, p_value in [_permutation_test(*case, rng, permutations)]
    ]


def _permutation_test(
    products: Matrix, domains: Matrix, strata: NDArray[np.int64], rng: np.random.Generator, permutations: int
) -> tuple[float, float]:
    """`products` holds the inner products of the rows, whose projection onto `domains` is the statistic."""
    basis, total = orth(domains, rcond=1e-8), np.trace(products) + 1e-9
    pairs = products - np.diag(products.diagonal())
    places = np.argsort(strata, kind="stable").argsort()

    def explained(order: NDArray[np.int64]) -> float:
        return float(np.vdot(basis[order], pairs @ basis[order]) / total)

    observed = explained(np.arange(len(strata)))
    chance = np.array([explained(np.lexsort((rng.random(len(strata)), strata))[places]) for _ in range(permutations)])
    return max(0.0, observed - float(chance.mean())), float(1 + (chance >= observed - 1e-9).sum()) / (1 + permutations)


def _gaussian_kernel(phi: Matrix) -> Matrix:
    distances = euclidean_distances(phi - phi.mean(0), squared=True)
    return np.asarray(np.exp(-distances / (distances.mean() + 1e-12)))


def _centred(values: Matrix, strata: NDArray[np.int64]) -> Matrix:
    members = np.eye(strata.max() + 1)[strata]
    return np.asarray(values - members @ ((members / members.sum(0)).T @ values))


def _unexplained(values: Matrix, kernel: Matrix) -> Matrix:
    """The leave-one-out residuals of a kernel ridge regression on φ."""
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
    return np.asarray(inverse @ (values - values.mean(0)) / inverse.diagonal()[:, None])


def _alike(shares: Matrix) -> NDArray[np.int64]:
    """Strata of rows with the same likeliest label, and about the same chance of it."""
    return np.asarray(np.lexsort((shares.max(1), shares.argmax(1))).argsort() // ROWS_IN_A_STRATUM)
