"""A split, as the loop and the methods see it."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from cisa_text.encoder.classifier import Outputs
from cisa_text.encoder.transfer import to_device
from cisa_text.methods import Step
from cisa_text.training.processes import Inputs


@dataclass(frozen=True)
class Rows:
    inputs: Inputs  # each row's text, then all the edits
    labels: Tensor
    domains: Tensor
    attributes: Tensor
    edits: Tensor | None = None  # (rows, views): each edit's index in `inputs`, or the row's own where it has none

    def batch(self, rows: Tensor, epoch: int = 0) -> Batch:
        """With one view of each row, and the next view in the next epoch."""
        if self.edits is None:
            return Batch(self, rows, rows.tolist(), None)
        edits = self.edits[rows, (rows + epoch) % self.edits.shape[1]]
        changed = edits != rows
        places = (len(rows) + changed.cumsum(0) - 1).where(changed, torch.arange(len(rows)))
        return Batch(self, rows, [*rows.tolist(), *edits[changed].tolist()], places)


@dataclass(frozen=True)
class Batch:
    split: Rows
    rows: Tensor
    inputs: list[int]  # what to encode: the rows, then those of their edits that differ from them
    edits: Tensor | None  # each row's edit, as a place in `inputs`

    def step(self, outputs: Outputs, classify: Callable[[Tensor], Tensor], progress: float) -> Step:
        """`outputs` are those of `inputs`."""
        phi, logits = (values[: len(self.rows)] for values in outputs)
        rows = to_device(self.rows, phi.device)
        edits = None if self.edits is None else to_device(self.edits, phi.device)
        return Step(
            phi=phi,
            logits=logits,
            labels=self.split.labels[rows],
            domains=self.split.domains[rows],
            attributes=self.split.attributes[rows],
            counts=torch.ones_like(logits[:, 0]),
            classify=classify,
            progress=progress,
            edited_phi=None if edits is None else outputs.phi[edits],
            edited_logits=None if edits is None else outputs.logits[edits],
        )
