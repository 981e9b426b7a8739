"""Views of a model beyond its scores: the shortcut's pull, calibration, and a map of φ."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.extmath import randomized_svd

from cisa_text.evaluation.metrics import Scores

CONFIDENCE_BINS = 10
MOST_POINTS = 1000


def shortcut_accuracies(reference: pd.DataFrame, scores: Mapping[str, Scores]) -> dict[str, dict[str, float]]:
    """Each domain's mean accuracy on the (label, attribute) cells that go `with` the shortcut, and `against` it.

    A cell goes with the shortcut if `reference` holds more of its rows than independence would give.
    """
    counts = pd.crosstab(reference.label, reference.attribute)
    is_common = (counts > np.outer(counts.sum(axis=1), counts.sum()) / len(reference)).stack()
    accuracies = {}
    for domain, own in scores.items():
        cells = own.get("cells", [])
        sides = ["with" if is_common.get((cell["label"], cell["attribute"])) else "against" for cell in cells]
        if len(set(sides)) == 2:
            accuracies[domain] = pd.Series([cell["accuracy"] for cell in cells]).groupby(sides).mean().to_dict()
    return accuracies


def calibration(labels: NDArray[np.int64], probabilities: NDArray[np.float64]) -> dict[str, Any]:
    """Accuracy against the confidence in the predicted label, in bins of equal width."""
    rows = pd.DataFrame({"confidence": probabilities.max(1), "accuracy": probabilities.argmax(1) == labels})
    groups = rows.groupby(np.ceil(rows.confidence * CONFIDENCE_BINS))
    bins = groups.mean().assign(n=groups.size())
    error = np.average((bins.confidence - bins.accuracy).abs(), weights=bins.n)
    return {**rows.mean().to_dict(), "expected_calibration_error": float(error), "bins": bins.to_dict("records")}


def phi_map(examples: pd.DataFrame, phi: ArrayLike) -> dict[str, list[Any]]:
    """A sample of the rows on φ's first two principal components."""
    rows = np.random.default_rng(0).permutation(len(examples))[:MOST_POINTS]
    sample = np.asarray(phi, float)[rows]
    directions, lengths, _ = randomized_svd(sample - sample.mean(0), 2, random_state=0)
    x, y = np.pad(directions * lengths, [(0, 0), (0, 2 - len(lengths))]).round(4).T.tolist()
    return {"x": x, "y": y, **examples.iloc[rows][["domain", "label"]].to_dict("list")}
