"""The groups that a method compares: the domains, or the values of the attribute."""

from typing import Literal

from torch import Tensor

from cisa_text.errors import InputError
from cisa_text.methods.contract import Method, Step, Task
from cisa_text.options import option


def require_groups(method: Method, sizes: Tensor, kind: str = "training domains") -> None:
    """Refuse data with nothing to compare. `sizes` holds each group's training rows."""
    if (found := int((sizes > 1).sum())) < 2:
        raise InputError(
            f"{method.name} needs at least 2 {kind} with more than one row, and the data has {found}. "
            "Check the columns and --test-domains, or use --method erm."
        )


class Grouped(Method):
    """Works over the domains or over the attribute, as the user chooses."""

    class Options(Method.Options):
        over: Literal["domain", "attribute"] | None = option(
            None, "domain or attribute (default: attribute, given --attribute-column)"
        )

    counts: Tensor  # (values, classes): the training rows of each domain or attribute value

    def prepare(self, task: Task) -> None:
        over = self.options.over or ("domain" if task.attribute_counts is None else "attribute")
        self.options = self.options.model_copy(update={"over": over})
        counts = task.counts if over == "domain" else task.attribute_counts
        if counts is None:
            raise InputError(f"{self.name} over the attribute needs one. Name it with --attribute-column.")
        require_groups(self, counts.sum(1), "training domains" if over == "domain" else "attribute values")
        self.register_buffer("counts", counts)

    def values(self, step: Step) -> Tensor:
        """Each row's domain, or its attribute."""
        return step.domains if self.options.over == "domain" else step.attributes

    def groups(self, step: Step) -> Tensor:
        """Each row's domain, or its (attribute, label) pair: the groups across which a shortcut's loss differs."""
        return step.domains if self.options.over == "domain" else step.attributes * self.counts.shape[1] + step.labels

    @property
    def group_sizes(self) -> Tensor:
        return self.counts.sum(1) if self.options.over == "domain" else self.counts.flatten()
