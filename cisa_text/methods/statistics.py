"""Statistics of a batch that methods share. A row stands for `counts` examples."""

import torch
from torch import Tensor
from torch.nn import functional as F

# Multiples of the mean squared distance between rows.
KERNEL_WIDTHS = (0.25, 1.0, 4.0)


def standardize(features: Tensor, counts: Tensor) -> Tensor:
    """Centre, and scale to a mean squared norm of one, so that shrinking φ satisfies no penalty.

    All dimensions share one scale, because some encoders have dimensions that never vary.
    """
    shares = (counts / counts.sum())[:, None]
    centred = features - (shares * features).sum(0)
    return centred / ((shares * centred.square()).sum() + 1e-8).sqrt()


def mmd(features: Tensor, groups: Tensor, counts: Tensor) -> Tensor:
    """The squared maximum mean discrepancy between two groups, averaged over pairs of groups.

    No example is paired with itself, which removes the bias: the estimate can fall below zero.
    """
    points = standardize(features, counts)
    norms = points.square().sum(1)
    distances = norms[:, None] + norms - 2 * points @ points.T
    kernel = torch.stack([(-distances / (2 * width)).exp() for width in KERNEL_WIDTHS]).mean(0)
    members = F.one_hot(groups.unique(return_inverse=True)[1]) * counts[:, None]
    members = members[:, members.sum(0) > 1]
    sizes = members.sum(0)
    means = (members.T @ kernel @ members - sizes.diag()) / (sizes.outer(sizes) - sizes.diag())
    gaps = means.diag()[:, None] + means.diag() - 2 * means
    pairs = sizes.outer(sizes).triu(1)
    return (pairs * gaps).sum() / pairs.sum().clamp(min=1)
