from torch import Tensor

from cisa_text.methods import Grouped, Method, Penalty, Step, hookimpl, option, squared_gap


class VREx(Grouped, Penalty):
    """Risk extrapolation: the risk plus the variance of the groups' risks."""

    name = "vrex"

    class Options(Grouped.Options, Penalty.Options):
        weight: float = option(10.0, "of the penalty", search=(1, 100), ge=0)

    def penalty(self, step: Step) -> Tensor:
        """A variance is half the mean squared gap between two."""
        return squared_gap(step.losses.outer(step.losses), self.groups(step), step.counts) / 2


@hookimpl
def register_methods() -> list[type[Method]]:
    return [VREx]
