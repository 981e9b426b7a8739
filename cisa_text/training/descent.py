"""The optimizer."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR

from cisa_text.encoder.classifier import Classifier
from cisa_text.training.objective import Objective
from cisa_text.training.schedule import Schedule

WEIGHT_DECAY = 0.01
MOST_GRADIENT_NORM = 1.0


class Descent:
    """AdamW over the classifier and the methods' own modules."""

    def __init__(self, classifier: Classifier, objective: Objective, schedule: Schedule) -> None:
        self._trained = classifier.trained_parameters()
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self._trained if p.dim() > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [p for p in self._trained if p.dim() <= 1]},
        ]
        own: list[dict[str, Any]] = [{"params": list(m.parameters()), "lr": m.learning_rate} for m in objective.methods]
        self._optimizer = AdamW([*groups, *own], schedule.learning_rate, weight_decay=0, fused=True)
        # A method's rate stays constant: an adversary that slowed down would lose track of the encoder.
        self._rates = LambdaLR(self._optimizer, [schedule.factor] * len(groups) + [lambda _: 1.0] * len(own))

    def clip(self) -> Tensor:
        """Returns the gradient's norm."""
        return torch.nn.utils.clip_grad_norm_(self._trained, MOST_GRADIENT_NORM)

    def step(self) -> None:
        self._optimizer.step()
        self._rates.step()
        self._optimizer.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        optimizer = self._optimizer.state_dict()
        return {"weights": self._trained, "optimizer": optimizer, "rates": self._rates.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        copy_into(self._trained, state["weights"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._rates.load_state_dict(state["rates"])


@torch.no_grad()
def copy_into(parameters: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for parameter, value in zip(parameters, values, strict=True):
        parameter.copy_(value)
