from typing import Literal

from torch import Tensor, nn

from cisa_text.methods import (
    LabelShares,
    Method,
    Step,
    Structure,
    Task,
    hookimpl,
    label_shares,
    option,
    require_groups,
    squared_mean,
)
from cisa_text_methods.irm import IRM


class GIRM(IRM):
    """Generalised IRM: IRM once each row is weighted by P0(y) / Pe(y), which undoes the shift in label shares.

    Use it where the label causes the text, as with sentiment or topic.
    """

    name = "girm"
    structures = frozenset({Structure.ANTI_CAUSAL})
    harm = "where the text causes the label, rebalancing the labels makes the true link vary across domains"

    class Options(IRM.Options):
        p0: LabelShares | None = option(None, "the label shares in deployment, as yes=0.2,no=0.8 (default: equal)")
        reweight: Literal["both", "penalty"] = option("both", "weight both the loss and the penalty, or the penalty")

    def prepare(self, task: Task) -> None:
        pe = task.counts / task.counts.sum(1, keepdim=True)
        self.ratios = nn.Buffer((label_shares(self.options.p0, task) / pe).where(task.counts > 0, 0))
        # No weights can give P0 to a domain that lacks a label, so the penalty leaves it out.
        self.complete = nn.Buffer((task.counts > 0).all(1))
        require_groups(self, task.counts.sum(1) * self.complete, "training domains that hold every label, each")

    def weights(self, step: Step) -> Tensor | None:
        return self.ratios[step.domains, step.labels] if self.options.reweight == "both" else None

    def penalty(self, step: Step) -> Tensor:
        gradients = self.ratios[step.domains, step.labels, None] * self.probe_gradients(step)
        return squared_mean(gradients @ gradients.T, step.domains, step.counts * self.complete[step.domains])


@hookimpl
def register_methods() -> list[type[Method]]:
    return [GIRM]
