"""Recent rows, which make a batch large enough to measure a penalty on."""

from dataclasses import replace

import torch
from torch import Tensor

from cisa_text.methods import Step
from cisa_text.methods.adversary import scale_gradient

ROW_FIELDS = ("phi", "logits", "labels", "domains", "attributes", "counts")


class Memory:
    """The latest rows as they were computed in their own steps, newest first."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._kept: dict[str, Tensor] = {}

    def extend(self, step: Step, window: int) -> Step:
        """`step`, then recent rows up to `window` in all. The batch carries the gradient of them all."""
        batch = len(step.labels)
        added = min(window - batch, len(self._kept.get("labels", ())))
        if added <= 0:
            return step
        share = batch / (batch + added)
        live = replace(step, phi=scale_gradient(step.phi, 1 / share), logits=scale_gradient(step.logits, 1 / share))
        return replace(step, **self._after(live, added))  # type: ignore[arg-type]

    def remember(self, step: Step) -> None:
        self._kept = {name: rows[: self._rows].detach() for name, rows in self._after(step, self._rows).items()}

    def _after(self, step: Step, recent: int) -> dict[str, Tensor]:
        fields = {name: getattr(step, name) for name in ROW_FIELDS}
        return fields | {name: torch.cat([fields[name], rows[:recent]]) for name, rows in self._kept.items()}
