import torch
from torch import Tensor, nn

from cisa_text.methods import Grouped, Method, Step, Task, hookimpl, option


class GroupDRO(Grouped):
    """Minimise the worst group's risk: a group's share q grows by exp(step size · its risk) at every step."""

    name = "groupdro"

    class Options(Grouped.Options):
        step_size: float = option(0.01, "how fast weight moves to the worst groups", search=(0.001, 0.1), ge=0)

    def prepare(self, task: Task) -> None:
        super().prepare(task)
        self.log_q = nn.Buffer((self.group_sizes > 0).to(task.counts.dtype).log())
        self.latest_risks = nn.Buffer(torch.full_like(self.log_q, torch.nan))

    def risk(self, step: Step, weights: Tensor) -> Tensor:
        groups, losses = self.groups(step), weights * step.losses
        sizes = torch.zeros_like(self.log_q).index_add(0, groups, step.counts)
        risks = torch.zeros_like(self.log_q).index_add(0, groups, step.counts * losses) / sizes.clamp(min=1)
        if not self.training:
            return risks.max()
        with torch.no_grad():
            # A group that misses a batch keeps its latest risk. At zero, the rare groups would fade away.
            self.latest_risks.copy_(risks.where(sizes > 0, self.latest_risks))
            known = self.latest_risks.where(self.latest_risks >= 0, step.mean(losses))
            self.log_q.add_(self.options.step_size * known)
        # Σ q · risk, estimated from rows that are drawn in their natural shares.
        return step.mean(self.log_q.softmax(0)[groups] * self.group_sizes.sum() / self.group_sizes[groups] * losses)


@hookimpl
def register_methods() -> list[type[Method]]:
    return [GroupDRO]
