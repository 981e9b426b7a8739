"""How long and how fast to train, and the optimizer that does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR

from cisa_text.data.sampler import steps_per_epoch
from cisa_text.encoder.classifier import Classifier
from cisa_text.settings import Settings
from cisa_text.training.objective import Objective

EPOCHS, FROZEN_EPOCHS = 2, 8
# A small data set gets more epochs, up to ten times as many, to reach this many steps.
ENOUGH_STEPS = 200
BASE_LEARNING_RATE, BASE_WIDTH = 3e-5, 768
FROZEN_LEARNING_RATE = 3e-3
LORA_FACTOR = 10  # adapters start at zero, and need far larger steps than the weights would
WARM_UP = 0.1
WEIGHT_DECAY = 0.01
MOST_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    steps_per_epoch: int
    steps: int
    learning_rate: float

    def factor(self, step: int) -> float:
        """The share of the peak learning rate: up in a line, then down in a line."""
        return min((step + 1) / max(1.0, WARM_UP * self.steps), (self.steps - step) / ((1 - WARM_UP) * self.steps), 1.0)


def plan_schedule(settings: Settings, rows: int, width: int) -> Schedule:
    per_epoch = steps_per_epoch(rows, settings.rows_a_step)
    if settings.freeze_encoder:
        usual, rate = FROZEN_EPOCHS, FROZEN_LEARNING_RATE
    else:  # narrower encoders need larger steps
        rate = BASE_LEARNING_RATE * (BASE_WIDTH / width) ** 1.5 * (LORA_FACTOR if settings.lora_rank else 1)
        usual, rate = EPOCHS, float(f"{rate:.2g}")
    if settings.max_steps:
        epochs = settings.epochs or -(-settings.max_steps // per_epoch)
    else:
        epochs = settings.epochs or min(max(usual, -(-ENOUGH_STEPS // per_epoch)), 10 * usual)
    steps = min(epochs * per_epoch, settings.max_steps or epochs * per_epoch)
    return Schedule(epochs, per_epoch, steps, settings.learning_rate or rate)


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
        return torch.nn.utils.clip_grad_norm_(self._trained, MOST_GRADIENT_NORM, foreach=True)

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
