"""Several methods as one objective."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cisa_text.encoder.classifier import Outputs
from cisa_text.errors import InputError
from cisa_text.methods import Method, Step, Task


def make_step(outputs: Outputs, labels: Tensor, domains: Tensor, progress: float) -> Step:
    losses = F.cross_entropy(outputs.logits, labels, reduction="none")
    return Step(
        phi=outputs.phi,
        logits=outputs.logits,
        losses=losses,
        labels=labels,
        domains=domains,
        counts=torch.ones_like(losses),
        progress=progress,
    )


class Objective(nn.Module):
    def __init__(self, methods: Sequence[Method], task: Task) -> None:
        super().__init__()
        self.methods = list(methods)
        self._registered = nn.ModuleList(methods)
        for method in methods:
            method.prepare(task)

    def terms(self, step: Step) -> dict[str, Tensor]:
        """The named parts of the training loss."""
        terms = {f"{m.name}.{name}": term for m in self.methods for name, term in m.terms(step).items()}
        return {"risk": self._risk(step), **terms}

    def selection_terms(self, step: Step) -> dict[str, Tensor]:
        """The named parts of the number by which checkpoints are ranked."""
        violations = {f"{m.name}.violation": value for m in self.methods if (value := m.violation(step)) is not None}
        return {"risk": self._risk(step), **violations}

    def _risk(self, step: Step) -> Tensor:
        weights = torch.ones_like(step.losses)
        for method in self.methods:
            if (factor := method.weights(step)) is not None:
                weights = weights * factor
        risks = {m.name: risk for m in self.methods if (risk := m.risk(step, weights)) is not None}
        if len(risks) > 1:
            raise InputError(f"{' and '.join(risks)} each replace the risk. Keep only one of them in --method.")
        return risks.popitem()[1] if risks else step.mean(weights * step.losses)
