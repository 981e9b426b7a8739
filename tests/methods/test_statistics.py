from itertools import combinations, permutations

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from cisa_text.methods import gaussian_kernel, moment_kernel, squared_gap, squared_mean
from cisa_text.methods.kernels import GAUSSIAN_WIDTHS
from steps import draw

SIZES = [5, 3, 7, 1]  # a group of one row has no estimate
GROUPS = torch.tensor(np.repeat([0, 2, 5, 9], SIZES))


def ones(rows):
    return torch.ones(rows, dtype=torch.float64)


def distance(features, groups, counts, kernel=gaussian_kernel):
    return squared_gap(kernel(features, counts), groups, counts).item()


def textbook_mmd(x, y, spread):
    def kernel(a, b):
        return np.mean([np.exp(-cdist(a, b, "sqeuclidean") / (spread * width)) for width in GAUSSIAN_WIDTHS], axis=0)

    def within(a):
        return kernel(a, a)[~np.eye(len(a), dtype=bool)].mean()

    return within(x) + within(y) - 2 * kernel(x, y).mean()


def test_mmd_is_the_textbook_estimate_averaged_over_pairs_of_groups():
    features = draw(16, 3)
    pairs, spread = list(combinations(features.split(SIZES)[:3], 2)), cdist(features, features, "sqeuclidean").mean()
    expected = np.average([textbook_mmd(x, y, spread) for x, y in pairs], weights=[len(x) * len(y) for x, y in pairs])
    assert distance(features, GROUPS, ones(16)) == pytest.approx(expected)


def test_coral_is_the_gap_in_means_and_second_moments():
    features = draw(12, 3).numpy()
    x, y = np.split((features - features.mean(0)) / features.var(0).sum() ** 0.5, 2)
    expected = ((x.mean(0) - y.mean(0)) ** 2).sum() + ((x.T @ x / 6 - y.T @ y / 6) ** 2).sum()
    assert distance(draw(12, 3), torch.arange(12) // 6, 1e9 * ones(12), moment_kernel) == pytest.approx(expected)


def test_a_squared_mean_pairs_each_row_with_the_others_of_its_group():
    values = draw(16, 2)
    within = [np.mean([float(a @ b) for a, b in permutations(part, 2)]) for part in values.split(SIZES)[:3]]
    assert squared_mean(values @ values.T, GROUPS, ones(16)) == pytest.approx(np.average(within, weights=SIZES[:3]))


@pytest.mark.parametrize("kernel", [gaussian_kernel, moment_kernel])
class TestDistance:
    def test_is_zero_on_average_until_the_groups_differ(self, kernel):
        groups = torch.arange(24) % 3

        def mean(shift):
            draws = (draw(24, 3, seed=seed) + shift * groups[:, None] for seed in range(500))
            return np.mean([distance(features, groups, ones(24), kernel) for features in draws])

        assert abs(mean(0)) < 0.02 < 0.1 < mean(1)

    def test_cannot_be_met_by_shrinking(self, kernel):
        features, groups = draw(20, 3), torch.arange(20) % 2
        shrunk = distance(features / 20 + 5, groups, ones(20), kernel)
        assert shrunk == pytest.approx(distance(features, groups, ones(20), kernel), rel=1e-4)

    def test_takes_a_count_for_that_many_rows(self, kernel):
        features, groups, counts = draw(6, 3), torch.arange(6) % 2, torch.arange(1, 7)
        repeated = distance(features.repeat_interleave(counts, 0), groups.repeat_interleave(counts), ones(21), kernel)
        assert distance(features, groups, counts.double(), kernel) == pytest.approx(repeated)
