"""The loss of each row, and its gradient in closed form, which spares penalties a second backward pass."""

from enum import StrEnum

from torch import Tensor
from torch.nn import functional as F


class Loss(StrEnum):
    CROSS_ENTROPY = "cross-entropy"
    SQUARED = "squared"  # with two classes, (logit₁ − logit₀ − y)² for y = ±1

    def of_rows(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self is Loss.SQUARED:
            return self.gradient(logits, labels).square().sum(1) / 8
        return F.cross_entropy(logits, labels, reduction="none")

    def gradient(self, logits: Tensor, labels: Tensor) -> Tensor:
        targets = F.one_hot(labels, logits.shape[1]).to(logits.dtype)
        if self is Loss.SQUARED:
            errors = logits - targets
            return 4 * (errors - errors.mean(1, keepdim=True))
        return logits.softmax(1) - targets
