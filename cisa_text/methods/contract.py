"""The host owns the machinery; a method owns its mathematics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import Field
from torch import Tensor, nn

from cisa_text.causal import Structure
from cisa_text.methods.losses import Loss
from cisa_text.settings import Checked, flag, validate


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a method learns before training. A count may be zero."""

    classes: Sequence[str]
    counts: Tensor  # (domains, classes): the training split's rows
    attribute_counts: Tensor | None = None  # (attribute values, classes), given --attribute-column
    loss: Loss = Loss.CROSS_ENTROPY


@dataclass(frozen=True, kw_only=True)
class Step:
    """A whole batch, whatever the number of processes. Each tensor has one entry a row."""

    phi: Tensor  # the input of the classifier's last Linear
    logits: Tensor
    labels: Tensor
    domains: Tensor
    attributes: Tensor  # all zero without --attribute-column
    counts: Tensor  # how many examples each row stands for: one, in a batch of texts
    progress: float = 1.0  # the share of training that is done
    loss: Loss = Loss.CROSS_ENTROPY

    @property
    def losses(self) -> Tensor:
        return self.loss.of_rows(self.logits, self.labels)

    @property
    def residuals(self) -> Tensor:
        """The gradient of each row's loss at its logits. Under cross-entropy, softmax − one-hot."""
        return self.loss.gradient(self.logits, self.labels)

    def mean(self, values: Tensor) -> Tensor:
        """The mean over examples of one value a row."""
        return (self.counts * values).sum() / self.counts.sum()

    def ramp(self, share: float) -> float:
        """Rises from zero to one over the first `share` of training."""
        return 1.0 if self.progress >= share else self.progress / share


def option(default: Any, description: str, *, search: tuple[float, float] | None = None, **limits: Any) -> Any:
    """Declare an option, with the range worth searching and pydantic's limits, such as `ge=0`."""
    return Field(default, description=description, json_schema_extra={"search": search and list(search)}, **limits)


class Method(nn.Module):
    """Override only what the method needs. With nothing overridden, it is plain risk minimisation."""

    name: ClassVar[str]
    structures: ClassVar[frozenset[Structure]] = frozenset()  # those for which the theory supports it
    harm: ClassVar[str] = "nothing in it rules out a shortcut that holds in every training domain"  # under the others
    window: int = 0  # the fewest rows that `terms` should see: the host adds recent ones to the batch
    earliest_checkpoint: float = 0.0  # the share of training before which no checkpoint is chosen
    learning_rate: float = 1e-3  # of the method's own modules

    class Options(Checked):
        """A subclass's fields become flags, YAML keys and `self.options`."""

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.options: Any = validate(self.Options, options, lambda name: flag(f"{self.name}.{name}"))

    def prepare(self, task: Task) -> None:
        """Before the model loads: keep what is needed of `task`, or raise `InputError` if it rules the method out."""

    def build(self, phi_size: int) -> None:
        """Create trainable modules."""

    def weights(self, step: Step) -> Tensor | None:
        """A weight for each row's loss. Several methods' weights multiply."""
        return None

    def risk(self, step: Step, weights: Tensor) -> Tensor | None:
        """A replacement for the weighted mean loss. One method of a run may give it."""
        return None

    def terms(self, step: Step) -> dict[str, Tensor]:
        """Named scalars to add to the risk."""
        return {}

    def violation(self, step: Step) -> Tensor | None:
        """What to add to the validation risk when choosing a checkpoint.

        The risk alone prefers the checkpoint that leans most on the shortcut.
        """
        return None
