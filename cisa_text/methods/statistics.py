"""Unbiased statistics of groups' means, from the inner products of their rows.

`products[i, j]` is g(i)·g(j) for some g, and a row stands for `counts` examples. No example is paired with itself,
which removes the bias of a squared mean. Groups weigh by their size, and one of a single example is left out.
"""

import torch
from torch import Tensor
from torch.nn import functional as F


def squared_mean(products: Tensor, groups: Tensor, counts: Tensor) -> Tensor:
    """‖E[g]‖² within a group, averaged over the groups."""
    means, sizes, _ = _products_of_means(products, groups, counts)
    return _average(means.diag(), sizes)


def squared_gap(products: Tensor, groups: Tensor, counts: Tensor, given: Tensor | None = None) -> Tensor:
    """‖E[g] − E′[g]‖² between two groups, averaged over pairs of groups. With a kernel's products, the MMD.

    With `given`, only rows that share its value are compared.
    """
    given = torch.zeros_like(groups) if given is None else given
    stride = groups.max() + 1
    means, sizes, cells = _products_of_means(products, given * stride + groups, counts)
    gaps = means.diag()[:, None] + means.diag() - 2 * means
    comparable = (cells // stride)[:, None] == cells // stride
    return _average(gaps, (sizes.outer(sizes) * comparable).triu(1))


def _products_of_means(products: Tensor, groups: Tensor, counts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """E[g]·E′[g] for each two groups, then the groups' sizes and their ids."""
    ids, index = groups.unique(return_inverse=True)
    members = F.one_hot(index) * counts[:, None]
    usable = members.sum(0) > 1
    members = members[:, usable]
    sizes = members.sum(0)
    sums = members.T @ products @ members - (products.diag() @ members).diag()
    return sums / (sizes.outer(sizes) - sizes.diag()), sizes, ids[usable]


def _average(values: Tensor, weights: Tensor) -> Tensor:
    return (weights * values).sum() / weights.sum().clamp(min=1)
