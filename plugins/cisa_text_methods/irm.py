from typing import Literal

import torch
from torch import Tensor

from cisa_text.methods import Method, Penalty, Step, Structure, Task, hookimpl, option, require_groups, squared_mean


class IRM(Penalty):
    """Invariant risk minimisation: no domain could lower its risk by adjusting the logits.

    Use it where parts of the text cause the label and the shortcut follows from the label.
    """

    name = "irm"
    structures = frozenset({Structure.CONFOUNDED_DESCENDANT})
    harm = "where the domain shifts the label directly, no classifier is best in every domain"

    class Options(Penalty.Options):
        weight: float = option(60.0, "of the penalty", search=(1, 1000), ge=0)
        probe: Literal["scale", "affine"] = option("affine", "scale the logits, or also shift them (affine)")

    def prepare(self, task: Task) -> None:
        require_groups(self, task.counts.sum(1))

    def penalty(self, step: Step) -> Tensor:
        """‖∇ risk‖² in each domain, at the probe that changes nothing."""
        gradients = self.probe_gradients(step)
        return squared_mean(gradients @ gradients.T, step.domains, step.counts)

    def probe_gradients(self, step: Step) -> Tensor:
        scale = (step.residuals * step.logits).sum(1, keepdim=True)
        # Two logits' shifts are one shift of the log-odds, which √2 makes count once.
        return scale if self.options.probe == "scale" else torch.cat([scale, step.residuals / 2**0.5], dim=1)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [IRM]
