"""Classification scores, domain by domain."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from cisa_text.data.names import in_order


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
    cells: NotRequired[list[Cell]]  # where the rows have an attribute
    worst_cell_accuracy: NotRequired[float]


def score(labels: NDArray[np.int64], probabilities: NDArray[np.float64]) -> Scores:
    """Balanced accuracy and AUROC (one class against the rest) are means over the classes that occur."""
    predicted, present = probabilities.argmax(1), np.unique(labels)
    aurocs = [roc_auc_score(labels == label, probabilities[:, label]) for label in present if len(present) > 1]
    return {
        "n": len(labels),
        "accuracy": float(np.mean(predicted == labels)),
        "balanced_accuracy": float(recall_score(labels, predicted, labels=present, average="macro")),
        "macro_f1": float(f1_score(labels, predicted, average="macro")),
        "auroc": float(np.mean(aurocs)) if aurocs else None,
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
