"""How long and how fast to train."""

from dataclasses import dataclass

from cisa_text.data.sampler import steps_per_epoch
from cisa_text.settings import Settings

EPOCHS, FROZEN_EPOCHS = 2, 8
# A small data set gets more epochs, up to ten times as many, to reach this many steps.
ENOUGH_STEPS = 200
BASE_LEARNING_RATE, BASE_WIDTH = 3e-5, 768
FROZEN_LEARNING_RATE = 3e-3
LORA_FACTOR = 10  # adapters start at zero, and need far larger steps than the weights would
WARM_UP = 0.1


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
