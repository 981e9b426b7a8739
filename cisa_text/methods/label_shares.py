"""A share for each label, as an option: yes=0.2,no=0.8 on the command line, or a mapping in YAML."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from torch import Tensor

from cisa_text.data.names import find
from cisa_text.errors import InputError, listing
from cisa_text.methods.contract import Task
from cisa_text.options import split_names


def _as_mapping(value: Any) -> Any:
    if isinstance(value, str) and "=" in value:
        return dict(part.rpartition("=")[::2] for part in split_names(value))
    if not isinstance(value, dict) or any(isinstance(label, bool) for label in value):
        raise ValueError("write label=share,label=share, and in YAML put labels such as yes and no in quotes")
    return value


LabelShares = Annotated[dict[str, Annotated[float, Field(gt=0)]], BeforeValidator(_as_mapping)]


def label_shares(given: LabelShares | None, task: Task) -> Tensor:
    """In the order of the classes, and summing to one. Equal where none are given."""
    given = given or dict.fromkeys(task.classes, 1.0)
    known = {find(label, task.classes): share for label, share in given.items()}
    if known.keys() != set(task.classes) or len(known) < len(given):
        raise InputError(f"Shares are given for {listing(given)}. Give one for each of {listing(task.classes)}.")
    shares = task.counts.new_tensor([known[label] for label in task.classes])
    return shares / shares.sum()
