"""How far a score would move with other rows or other seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
lazy from scipy import stats

from cisa_text.settings import Metric

LEVEL = 0.95


class Estimate(NamedTuple):
    """A score, and each row's part in its error, to first order. Those of paired scores subtract."""

    value: float
    influence: NDArray[np.float64]

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.influence))


def estimate(
    metric: Metric, labels: NDArray[np.int64], probabilities: NDArray[np.float64], attributes: ArrayLike = ()
) -> Estimate:
    right = (probabilities.argmax(1) == labels).astype(float)
    match metric:
        case "accuracy":
            return _mean(right, np.ones(len(right), bool))
        case "balanced_accuracy":
            return average([_mean(right, labels == label) for label in np.unique(labels)])
        case "auroc":
            return average([_auroc(probabilities[:, label], labels == label) for label in np.unique(labels)])
        case "worst_cell_accuracy":
            cells = pd.MultiIndex.from_arrays([labels, attributes]).factorize()[0]
            return _mean(right, cells == (np.bincount(cells, right) / np.bincount(cells)).argmin())


def average(estimates: Sequence[Estimate]) -> Estimate:
    """Of scores on the same rows."""
    values, influences = zip(*estimates, strict=True)
    return Estimate(float(np.mean(values)), np.mean(influences, axis=0))


def margin(by_seed: Sequence[Estimate], comparisons: int = 1) -> float:
    """Half the interval around the mean over seeds. So many `comparisons` hold together at `LEVEL` (Bonferroni).

    The noise of the rows and that of the seeds each get their own quantile, which is safe however few the seeds are
    (Banerjee 1961). With one seed, only the rows count.
    """
    quantile, seeds = 1 - (1 - LEVEL) / (2 * comparisons), len(by_seed)
    of_rows = stats.norm.ppf(quantile) * average(by_seed).error
    of_seeds = stats.t.ppf(quantile, seeds - 1) * stats.sem([one.value for one in by_seed]) if seeds > 1 else 0
    return float(np.hypot(of_rows, of_seeds))


def _mean(values: NDArray[np.float64], among: NDArray[np.bool_]) -> Estimate:
    mean, rows = float(values[among].mean()), int(among.sum())
    return Estimate(mean, among * (values - mean) / np.sqrt(rows * max(1, rows - 1)))


def _auroc(scores: NDArray[np.float64], positive: NDArray[np.bool_]) -> Estimate:
    """By DeLong's placements: the share of the other side that each row is rightly ordered against."""
    below = stats.rankdata(scores)
    for side in (positive, ~positive):
        below[side] = (below[side] - stats.rankdata(scores[side])) / (~side).sum()
    wins, losses = _mean(below, positive), _mean(1 - below, ~positive)
    return Estimate(wins.value, wins.influence + losses.influence)
