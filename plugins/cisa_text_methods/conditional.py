from torch import Tensor

from cisa_text.methods import Alignment, Method, Step, Structure, Task, hookimpl, option, require_groups


class Conditional(Alignment):
    """φ ⊥ E given Y: among rows with the same label, the representation has one distribution in every domain.

    Use it where the label causes the text, as with sentiment or topic.
    """

    name = "conditional"
    structures = frozenset({Structure.ANTI_CAUSAL})
    harm = "the label's true causes differ across domains among rows with the same label, so it erases them too"

    class Options(Alignment.Options):
        # Once the label is given, the domains differ far less than they do overall.
        gap_weight: float = option(200.0, "of the gap between their mean predictions", search=(10, 1000), ge=0)

    def prepare(self, task: Task) -> None:
        super().prepare(task)
        most_widespread_label = (self.counts > 1).sum(0).argmax()
        require_groups(self, self.counts[:, most_widespread_label], f"{self.options.over}s that share a label, each")

    def strata(self, step: Step) -> Tensor:
        return step.labels

    def stratum_counts(self) -> Tensor:
        return self.counts


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Conditional]
