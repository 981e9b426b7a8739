from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from cisa_text.methods import mmd
from cisa_text.methods.statistics import KERNEL_WIDTHS


def draw(rows, seed=0):
    return torch.randn(rows, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def ones(rows):
    return torch.ones(rows, dtype=torch.float64)


def textbook_mmd(x, y, spread):
    def kernel(a, b):
        return np.mean([np.exp(-cdist(a, b, "sqeuclidean") / (spread * width)) for width in KERNEL_WIDTHS], axis=0)

    def within(a):
        return kernel(a, a)[~np.eye(len(a), dtype=bool)].mean()

    return within(x) + within(y) - 2 * kernel(x, y).mean()


def test_mmd_is_the_textbook_estimate_averaged_over_pairs_of_groups():
    sizes = [5, 3, 7, 1]  # a group of one row has no estimate
    features, groups = draw(16), torch.tensor(np.repeat([0, 2, 5, 9], sizes))
    parts, spread = features.split(sizes)[:3], cdist(features, features, "sqeuclidean").mean()
    estimates, weights = zip(
        *[(textbook_mmd(x, y, spread), len(x) * len(y)) for x, y in combinations(parts, 2)], strict=True
    )
    assert mmd(features, groups, ones(16)) == pytest.approx(np.average(estimates, weights=weights))


def test_mmd_is_zero_on_average_until_the_groups_differ():
    groups = torch.arange(12) % 3

    def mean(shift):
        return np.mean([mmd(draw(12, seed) + shift * groups[:, None], groups, ones(12)) for seed in range(500)])

    assert abs(mean(0)) < 0.01 < 0.1 < mean(1)


def test_mmd_cannot_be_met_by_shrinking():
    features, groups = draw(20), torch.arange(20) % 2
    assert mmd(features / 20 + 5, groups, ones(20)) == pytest.approx(mmd(features, groups, ones(20)).item(), rel=1e-4)


def test_a_count_stands_for_that_many_rows():
    features, groups, counts = draw(6), torch.arange(6) % 2, torch.arange(1, 7)
    repeated = mmd(features.repeat_interleave(counts, 0), groups.repeat_interleave(counts), ones(21))
    assert mmd(features, groups, counts.double()) == pytest.approx(repeated.item())
