from statistics import NormalDist

from torch import Tensor

from cisa_text.methods import Method, Step, Task, hookimpl, option, require_groups, squared_gap

CISA_TEXT_API = 1


class QRM(Method):
    """Quantile risk minimisation (Eastwood et al. 2022): lower the risk that a share α of domains stay under."""

    name = "qrm"
    window = 256

    class Options(Method.Options):
        alpha: float = option(0.99, "the quantile of the domains' risks", search=(0.6, 0.9999), ge=0.5, lt=1)

    def prepare(self, task: Task) -> None:
        require_groups(self, task.counts.sum(1))

    def violation(self, step: Step) -> Tensor:
        """For Gaussian risks, the quantile lies Φ⁻¹(α) standard deviations above the mean."""
        variance = squared_gap(step.losses.outer(step.losses), step.domains, step.counts) / 2
        return NormalDist().inv_cdf(self.options.alpha) * (variance.clamp(min=0) + 1e-6).sqrt()

    def terms(self, step: Step) -> dict[str, Tensor]:
        return {"spread": step.ramp(0.2) * self.violation(step)}


@hookimpl
def register_methods() -> list[type[Method]]:
    return [QRM]
