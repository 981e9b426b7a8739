"""Make φ's distribution the same in every group, within each stratum of the rows."""

from abc import abstractmethod
from typing import Literal

from torch import Tensor

from cisa_text.methods.adversary import Adversary
from cisa_text.methods.contract import Step
from cisa_text.methods.groups import Grouped
from cisa_text.methods.kernels import gaussian_kernel, moment_kernel
from cisa_text.methods.penalty import Penalty
from cisa_text.methods.statistics import squared_gap
from cisa_text.options import option


class Alignment(Grouped, Penalty):
    """A distance between the groups' φ, and the gap between their mean predictions.

    The first implies the second. But φ mostly differs by topic, and a weight heavy enough to reach the shortcut
    there would wreck it. The gap measures only what the classifier uses.
    """

    class Options(Grouped.Options, Penalty.Options):
        distance: Literal["adversarial", "mmd", "coral"] = option("adversarial", "adversarial, mmd or coral")
        weight: float = option(1.0, "of the distance between the groups' φ", search=(0.1, 30), ge=0)
        gap_weight: float = option(30.0, "of the gap between their mean predictions", search=(1, 500), ge=0)

    @abstractmethod
    def strata(self, step: Step) -> Tensor:
        """What the independence is conditional on, for each row."""

    @abstractmethod
    def stratum_counts(self) -> Tensor:
        """(groups, strata): the training rows of each."""

    def build(self, phi_size: int) -> None:
        if self.options.distance == "adversarial":
            self.adversary = Adversary(phi_size, self.stratum_counts())

    def penalty(self, step: Step) -> Tensor:
        """An adversary's loss says how well it was trained, so the MMD judges its checkpoints."""
        kernel = moment_kernel if self.options.distance == "coral" else gaussian_kernel
        return squared_gap(kernel(step.phi, step.counts), self.values(step), step.counts, given=self.strata(step))

    def gap(self, step: Step) -> Tensor:
        predictions = step.logits.softmax(1)
        return squared_gap(predictions @ predictions.T / 2, self.values(step), step.counts, given=self.strata(step))

    def terms(self, step: Step) -> dict[str, Tensor]:
        strength = self.strength(step)
        gap = strength * self.options.gap_weight * self.gap(step)
        if self.options.distance != "adversarial":
            return {"gap": gap, **super().terms(step)}
        push = strength * self.options.weight
        return {
            "gap": gap,
            "adversary": self.adversary(step.phi, self.values(step), self.strata(step), step.counts, push),
        }

    def violation(self, step: Step) -> Tensor:
        gap_weight: float = self.options.gap_weight
        return super().violation(step) + gap_weight * self.gap(step).clamp(min=0)
