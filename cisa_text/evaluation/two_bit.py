"""The score of a two-bit predictor."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

TIE = 0.05  # a logit this near zero decides nothing


class TwoBitResult(TypedDict):
    structure: str
    method: str
    probe: str | None
    logits: list[float]  # for (x1, x2) = (+,+), (+,−), (−,+), (−,−)
    test_accuracy: float


def accuracy(logits: NDArray[np.float64], population: NDArray[np.float64]) -> float:
    """Of logits[x1, x2] on P[x1, x2, y]. A tie is right half the time."""
    says_positive = np.where(np.abs(logits) <= TIE, 0.5, logits > 0).reshape(2, 2)
    return float((population * np.stack([1 - says_positive, says_positive], axis=-1)).sum())
