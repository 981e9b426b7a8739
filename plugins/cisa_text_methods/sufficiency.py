from torch import Tensor

from cisa_text.methods import (
    Method,
    Penalty,
    Step,
    Structure,
    Task,
    gaussian_kernel,
    hookimpl,
    option,
    require_groups,
    squared_mean,
)


class Sufficiency(Penalty):
    """Y ⊥ E given φ: wherever φ lies, the residuals average zero in every domain.

    Use it where parts of the text cause the label and the shortcut follows from the label.
    """

    name = "sufficiency"
    structures = frozenset({Structure.CONFOUNDED_DESCENDANT})
    harm = "the domain shifts the label directly, so no φ meets it, and the shortcut comes closest"

    class Options(Penalty.Options):
        weight: float = option(100.0, "of the penalty", search=(10, 1000), ge=0)

    def prepare(self, task: Task) -> None:
        require_groups(self, task.counts.sum(1))

    def penalty(self, step: Step) -> Tensor:
        """‖E[residual ⊗ k(φ, ·)]‖² in each domain."""
        products = gaussian_kernel(step.phi, step.counts) * (step.residuals @ step.residuals.T)
        return squared_mean(products, step.domains, step.counts)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Sufficiency]
