"""Unbiased statistics of groups' means, from the inner products of their rows.

`products[i, j]` is g(i)·g(j) for some g, and a row stands for `counts` examples. No example is paired with itself,
which removes the bias of a squared mean. Groups weigh by their size, and one of a single example is left out.
"""

import torch
from torch import Tensor


def squared_mean(products: Tensor, groups: Tensor, counts: Tensor) -> Tensor:
    """‖E[g]‖² within a group, averaged over the groups."""
    return _average(*_mean_within(products, _same(groups), counts))


def squared_gap(products: Tensor, groups: Tensor, counts: Tensor, given: Tensor | None = None) -> Tensor:
    """‖E[g] − E′[g]‖² between two groups, averaged over pairs of groups. With a kernel's products, the MMD.

    With `given`, only rows that share its value are compared.
    """
    comparable, together = _same(torch.zeros_like(groups) if given is None else given), _same(groups)
    within, counts = _mean_within(products, comparable & together, counts)
    return 2 * _average(within[:, None] - products, counts.outer(counts) * (comparable & ~together))


def _same(values: Tensor) -> Tensor:
    return values[:, None] == values


def _mean_within(products: Tensor, together: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's mean product with the other examples of its group, and its count, or zero if there are none."""
    members = together * counts
    others = members.sum(1) - 1
    return ((members * products).sum(1) - products.diag()) / others.where(others > 0, 1), counts * (others > 0)


def _average(values: Tensor, weights: Tensor) -> Tensor:
    return (weights * values).sum() / weights.sum().clamp(min=1)
