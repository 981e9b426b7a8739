from torch import Tensor

from cisa_text.methods import Grouped, Method, Step, hookimpl


class Reweight(Grouped):
    """Every group weighs the same in the risk, however few rows it has."""

    name = "reweight"

    def weights(self, step: Step) -> Tensor:
        sizes = self.group_sizes
        return (sizes.sum() / sizes.count_nonzero() / sizes).where(sizes > 0, 0)[self.groups(step)]


@hookimpl
def register_methods() -> list[type[Method]]:
    return [Reweight]
