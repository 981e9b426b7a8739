from torch import Tensor

from cisa_text.methods import Adversary, Method, Step, Structure, Task, hookimpl, mmd, option


class Marginal(Method):
    """φ ⊥ E: an adversary tries to tell the domain from φ, and the encoder learns to leave it guessing.

    Use it where the text causes the label and the shortcut's distribution differs across domains.
    """

    name = "marginal"
    structures = frozenset({Structure.CONFOUNDED_OUTCOME})
    min_domains = 2
    learning_rate = 1e-2  # an adversary that lags behind the encoder is fooled, not defeated

    class Options(Method.Options):
        weight: float = option(1.0, "how hard the encoder works against the adversary", search=(0.1, 10), ge=0)
        warm_up: float = option(0.1, "share of training over which the weight rises from zero", ge=0, le=1)

    def prepare(self, task: Task) -> None:
        self.adversary = Adversary(task.phi_size, group_sizes=task.counts.sum(1))

    def terms(self, step: Step) -> dict[str, Tensor]:
        strength = self.options.weight * step.ramp(self.options.warm_up)
        return {"adversary": self.adversary(step.phi, step.domains, step.counts, strength)}

    def violation(self, step: Step) -> Tensor:
        weight: float = self.options.weight
        return weight * mmd(step.phi, step.domains, step.counts)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Marginal]
