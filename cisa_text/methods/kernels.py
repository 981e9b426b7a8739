"""How alike each two rows' features are. Each kernel is blind to the features' scale, so shrinking φ meets none."""

import torch
from torch import Tensor

# Multiples of the mean squared distance between rows.
GAUSSIAN_WIDTHS = (0.25, 1.0, 4.0)


def standardize(features: Tensor, counts: Tensor) -> Tensor:
    """Centre, and scale to a mean squared norm of one.

    All dimensions share one scale, because some encoders have dimensions that never vary.
    """
    shares = counts / counts.sum()
    centred = features - shares @ features
    return centred / (shares @ centred.square().sum(1) + 1e-8).sqrt()


def gaussian_kernel(features: Tensor, counts: Tensor) -> Tensor:
    """Tells any two distributions apart."""
    points = standardize(features, counts)
    norms = points.square().sum(1)
    distances = norms[:, None] + norms - 2 * points @ points.T
    return torch.stack([(distances / (-2 * width)).exp() for width in GAUSSIAN_WIDTHS]).mean(0)


def moment_kernel(features: Tensor, counts: Tensor) -> Tensor:
    """Tells means and covariances apart, as CORAL does: x·y + (x·y)² is the inner product of (x, xxᵀ)."""
    points = standardize(features, counts)
    products = points @ points.T
    return products + products.square()
