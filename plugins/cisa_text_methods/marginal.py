import torch
from torch import Tensor

from cisa_text.methods import Alignment, Method, Step, Structure, hookimpl


class Marginal(Alignment):
    """φ ⊥ E: the representation has one distribution in every domain.

    Use it where the text causes the label and the shortcut's distribution differs across domains.
    """

    name = "marginal"
    structures = frozenset({Structure.CONFOUNDED_OUTCOME})
    harm = "where label shares differ across domains, hiding the domain also hides what predicts the label"

    def strata(self, step: Step) -> Tensor:
        return torch.zeros_like(step.labels)

    def stratum_counts(self) -> Tensor:
        return self.counts.sum(1, keepdim=True)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Marginal]
