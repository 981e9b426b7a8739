"""The host owns the machinery; a method owns its mathematics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from torch import Tensor, nn

from cisa_text.causal import Structure
from cisa_text.methods.losses import Loss
from cisa_text.options import Configurable


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a method learns before training. A count may be zero."""

    classes: Sequence[str]
    counts: Tensor  # (domains, classes): the training split's rows
    attribute_counts: Tensor | None = None  # (attribute values, classes), given --attribute-column
    loss: Loss = Loss.CROSS_ENTROPY

    @staticmethod
    def count(groups: Tensor, labels: Tensor, group_count: int, classes: int) -> Tensor:
        """(groups, classes): the rows of each."""
        return (groups * classes + labels).bincount(minlength=group_count * classes).view(-1, classes).float()


@dataclass(frozen=True, kw_only=True)
class Step:
    """A whole batch, whatever the number of processes. Each tensor has one entry a row."""

    phi: Tensor  # the input of the classifier's last Linear
    logits: Tensor
    labels: Tensor
    domains: Tensor
    attributes: Tensor  # all zero without --attribute-column
    counts: Tensor  # how many examples each row stands for: one, in a batch of texts
    classify: Callable[[Tensor], Tensor]  # the last Linear, for the logits of any other φ
    progress: float = 1.0  # the share of training that is done
    loss: Loss = Loss.CROSS_ENTROPY
    edited_phi: Tensor | None = None  # see `edited`
    edited_logits: Tensor | None = None
    given_losses: Tensor | None = None  # see `Method.losses`

    @property
    def losses(self) -> Tensor:
        return self.loss.of_rows(self.logits, self.labels) if self.given_losses is None else self.given_losses

    @property
    def edited(self) -> Step:
        """The same rows, each with an edit of its text. A text that has no edit stands for itself."""
        if self.edited_phi is None or self.edited_logits is None:
            raise AttributeError("A step holds edits only for a method that sets `needs_edits = True`.")
        return replace(self, phi=self.edited_phi, logits=self.edited_logits, given_losses=None)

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


class Method(Configurable, nn.Module):
    """Override only what the method needs. With nothing overridden, it is plain risk minimisation."""

    structures: ClassVar[frozenset[Structure]] = frozenset()  # those for which the theory supports it
    harm: ClassVar[str] = "nothing in it rules out a shortcut that holds in every training domain"  # under the others
    needs_edits: bool = False  # whether steps should hold `edited`
    dropout: bool = True  # False turns it off for the whole run
    window: int = 0  # the fewest rows that `terms` should see: the host adds recent ones to the batch
    earliest_checkpoint: float = 0.0  # the share of training before which no checkpoint is chosen
    learning_rate: float = 1e-3  # of the method's own modules

    def prepare(self, task: Task) -> None:
        """Before the model loads: keep what is needed of `task`, or raise `InputError` if it rules the method out."""

    def build(self, phi_size: int) -> None:
        """Create trainable modules."""

    def losses(self, step: Step) -> Tensor | None:
        """A replacement for each row's loss in the risk. The next method finds it as `step.losses`."""
        return None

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
