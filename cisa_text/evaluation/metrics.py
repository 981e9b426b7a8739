"""Classification scores, domain by domain."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from sklearn.metrics import f1_score

from cisa_text.data.names import in_order
from cisa_text.evaluation.uncertainty import estimate
from cisa_text.settings import Metric


class Cell(TypedDict):
    label: str
    attribute: str
    n: int
    accuracy: float


class Scores(TypedDict):
    n: int
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    auroc: float | None  # undefined on rows of a single class
    standard_errors: dict[str, float]
    cells: NotRequired[list[Cell]]  # where the rows have an attribute
    worst_cell_accuracy: NotRequired[float]


def score(labels: NDArray[np.int64], probabilities: NDArray[np.float64]) -> Scores:
    """Balanced accuracy and AUROC (one class against the rest) are means over the classes that occur."""
    metrics: list[Metric] = ["accuracy", "balanced_accuracy", "auroc"]
    found = {name: estimate(name, labels, probabilities) for name in metrics if name != "auroc" or np.ptp(labels)}
    return {
        "n": len(labels),
        "accuracy": found["accuracy"].value,
        "balanced_accuracy": found["balanced_accuracy"].value,
        "macro_f1": float(f1_score(labels, probabilities.argmax(1), average="macro")),
        "auroc": found["auroc"].value if "auroc" in found else None,
        "standard_errors": {name: one.error for name, one in found.items()},
    }


def score_by_domain(
    examples: pd.DataFrame, classes: Sequence[str], probabilities: NDArray[np.float64]
) -> dict[str, Scores]:
    labels = pd.Index(classes).get_indexer(examples.label)
    rows = examples.groupby("domain").indices
    scores = {domain: score(labels[rows[domain]], probabilities[rows[domain]]) for domain in in_order(rows)}
    if (examples.attribute != "").any():
        right = examples.assign(right=probabilities.argmax(1) == labels).groupby(["domain", "label", "attribute"]).right
        for (domain, label, attribute), cell in right:
            own = scores[domain].setdefault("cells", [])
            own.append(Cell(label=label, attribute=attribute, n=len(cell), accuracy=float(cell.mean())))
            scores[domain]["worst_cell_accuracy"] = min(cell["accuracy"] for cell in own)
    return scores
