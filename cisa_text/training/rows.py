"""A split, as the loop and the methods see it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from cisa_text.encoder.classifier import Outputs
from cisa_text.methods import Step
from cisa_text.training.processes import Inputs


@dataclass(frozen=True)
class Rows:
    inputs: Inputs
    labels: Tensor
    domains: Tensor
    attributes: Tensor

    def step(self, rows: list[int] | slice, outputs: Outputs, progress: float) -> Step:
        """`outputs` are those of `rows`."""
        return Step(
            phi=outputs.phi,
            logits=outputs.logits,
            labels=self.labels[rows],
            domains=self.domains[rows],
            attributes=self.attributes[rows],
            counts=torch.ones_like(outputs.logits[:, 0]),
            progress=progress,
        )
