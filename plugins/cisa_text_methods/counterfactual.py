from typing import Literal

import torch
from torch import Tensor

from cisa_text.methods import Method, Step, Structure, hookimpl, option, standardize


class Counterfactual(Method):
    """Consistency: a text and its edit get the same prediction, or the same φ.

    Use it under any structure, where an edit can change the shortcut and keep the label.
    """

    name = "counterfactual"
    structures = frozenset(Structure)
    needs_edits = True
    dropout = False  # a text and its edit differ in length, so they cannot share masks, and noise would be penalised

    class Options(Method.Options):
        weight: float = option(100.0, "of the penalty", search=(1, 1000), ge=0)
        on: Literal["predictions", "phi"] = option("predictions", "compare the predictions, or phi")
        warm_up: float = option(0.0, "share of training over which the weight rises from zero", ge=0, le=1)

    def distance(self, step: Step) -> Tensor:
        """The mean squared change in the log-odds, or in φ relative to its spread."""
        if self.options.on == "predictions":
            return step.mean(2 * (step.logits - step.edited.logits).var(1))
        phi, edited = standardize(torch.cat([step.phi, step.edited.phi]), step.counts.repeat(2)).chunk(2)
        return step.mean((phi - edited).square().sum(1))

    def terms(self, step: Step) -> dict[str, Tensor]:
        return {"consistency": step.ramp(self.options.warm_up) * self.violation(step)}

    def violation(self, step: Step) -> Tensor:
        weight: float = self.options.weight
        return weight * self.distance(step)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Counterfactual]
