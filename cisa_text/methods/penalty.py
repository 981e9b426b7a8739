"""The commonest kind of method: the risk plus a weighted statistic that is zero where an invariance holds."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor
from torch.nn import functional as F

from cisa_text.methods.contract import Method, Step
from cisa_text.options import option

# Below this, a penalty eases off. A calibrated predictor that is right 72% of the time reaches it.
FULL_STRENGTH_DISCRIMINATION = 0.2


class Penalty(Method, ABC):
    window = 256  # a batch holds too few rows of each domain to show a small difference between them
    earliest_checkpoint = 0.75  # few validation rows cannot tell a penalty that is half done from one that is done

    class Options(Method.Options):
        weight: float = option(1.0, "of the penalty", search=(0.1, 100), ge=0)
        warm_up: float = option(0.2, "share of training over which the weight rises from zero", ge=0, le=1)

    @abstractmethod
    def penalty(self, step: Step) -> Tensor:
        """An unbiased estimate, so it may fall below zero."""

    def terms(self, step: Step) -> dict[str, Tensor]:
        return {"penalty": self.strength(step) * self.options.weight * self.penalty(step)}

    def violation(self, step: Step) -> Tensor:
        weight: float = self.options.weight
        return weight * self.penalty(step).clamp(min=0)  # below zero is luck, and earns a checkpoint nothing

    def strength(self, step: Step) -> Tensor | float:
        """The share of the weight in force. A model that predicts nothing meets every invariance, so none may win."""
        if not self.training:
            return 1.0
        return step.ramp(self.options.warm_up) * (_discrimination(step) / FULL_STRENGTH_DISCRIMINATION).clamp(0, 1)


@torch.no_grad()
def _discrimination(step: Step) -> Tensor:
    """cov(prediction, label) / var(label). With two classes, the gap between their mean predictions."""
    labels = F.one_hot(step.labels, step.logits.shape[1]).to(step.logits.dtype)
    centred = labels - step.counts @ labels / step.counts.sum()
    return step.mean((centred * step.logits.softmax(1)).sum(1)) / (step.mean(centred.square().sum(1)) + 1e-8)
