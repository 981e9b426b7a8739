"""Several methods as one objective."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from cisa_text.errors import InputError
from cisa_text.methods import Method, Step
from cisa_text.training.memory import Memory


class Objective(nn.Module):
    def __init__(self, methods: Sequence[Method], phi_size: int, most_remembered: int = 0) -> None:
        """The methods have been prepared."""
        super().__init__()
        self.methods = list(methods)
        self._registered = nn.ModuleList(methods)
        for method in methods:
            method.build(phi_size)
        self._memory = Memory(min(most_remembered, max((method.window for method in methods), default=0)))

    def terms(self, step: Step) -> dict[str, Tensor]:
        """The named parts of the training loss."""
        terms = {"risk": self._risk(step)}
        for method in self.methods:
            own = method.terms(self._memory.extend(step, method.window))
            terms |= {f"{method.name}.{name}": term for name, term in own.items()}
        self._memory.remember(step)
        return terms

    def selection_terms(self, step: Step) -> dict[str, Tensor]:
        """The named parts of the number by which checkpoints are ranked."""
        violations = {f"{m.name}.violation": value for m in self.methods if (value := m.violation(step)) is not None}
        return {"risk": self._risk(step), **violations}

    def get_extra_state(self) -> dict[str, Tensor]:
        return self._memory.kept

    def set_extra_state(self, state: dict[str, Tensor]) -> None:
        self._memory.kept = state

    def _risk(self, step: Step) -> Tensor:
        for method in self.methods:
            if (losses := method.losses(step)) is not None:
                step = replace(step, given_losses=losses)
        weights = torch.ones_like(step.counts)
        for method in self.methods:
            if (factor := method.weights(step)) is not None:
                weights = weights * factor
        risks = {m.name: risk for m in self.methods if (risk := m.risk(step, weights)) is not None}
        if len(risks) > 1:
            raise InputError(f"{' and '.join(risks)} each replace the risk. Keep only one of them in --method.")
        return risks.popitem()[1] if risks else step.mean(weights * step.losses)
