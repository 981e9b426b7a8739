"""Recent rows, which make a batch large enough to measure a penalty on."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from cisa_text.methods import Step
from cisa_text.methods.adversary import scale_gradient


class Memory:
    """The latest rows as they were computed in their own steps, newest first."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self.kept: dict[str, Tensor] = {}

    def extend(self, step: Step, window: int) -> Step:
        """`step`, then recent rows up to `window` in all. The batch carries the gradient of them all."""
        batch = len(step.labels)
        added = min(window - batch, len(self.kept.get("labels", ())))
        if added <= 0:
            return step
        factor = (batch + added) / batch
        live = {
            name: scale_gradient(rows, factor) if rows.requires_grad else rows for name, rows in _fields(step).items()
        }
        return replace(step, **self._after(live, added))

    def remember(self, step: Step) -> None:
        if self._rows:
            self.kept = {
                name: rows[: self._rows].detach() for name, rows in self._after(_fields(step), self._rows).items()
            }

    def _after(self, fields: dict[str, Tensor], recent: int) -> dict[str, Any]:
        return fields | {
            name: torch.cat([fields[name], rows[:recent].to(fields[name])]) for name, rows in self.kept.items()
        }


def _fields(step: Step) -> dict[str, Tensor]:
    return {name: rows for name, rows in vars(step).items() if isinstance(rows, Tensor)}
