"""The methods that a run asks for, checked against its data."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

from cisa_text.causal import MATCHING_METHOD, Structure
from cisa_text.data.splits import Splits
from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.methods import Method, Task
from cisa_text.settings import Settings

MOST_ATTRIBUTE_VALUES = 1000


def prepare_methods(settings: Settings, splits: Splits) -> list[Method]:
    registry = Registry()
    methods = [registry.method(name)(**settings.options.get(name, {})) for name in dict.fromkeys(settings.method)]
    for name in settings.options.keys() - set(settings.method):
        raise InputError(f"There are options for {name!r}, which this run does not use. Add it to --method.")
    task = _task(settings, splits)
    for method in methods:
        method.prepare(task)
    return methods


def misfits(methods: Iterable[Method], structure: Structure | None) -> Iterator[str]:
    """A line for each method that the theory does not support under `structure`."""
    for method in methods:
        if structure and structure not in method.structures:
            yield f"{method.name} may do harm on {structure} data: {method.harm}. {MATCHING_METHOD[structure]} fits."


def _task(settings: Settings, splits: Splits) -> Task:
    if len(splits.attributes) > min(MOST_ATTRIBUTE_VALUES, max(2, len(splits.train) // 2)):
        raise InputError(
            f"{settings.attribute_column!r} has {len(splits.attributes):,} values in {len(splits.train):,} training "
            "rows, too many to form groups. Give --attribute-column a column of categories, or bin this one."
        )
    labels, domains, attributes = torch.from_numpy(splits.codes(splits.train))

    def by_label(values: Tensor, count: int) -> Tensor:
        classes = len(splits.classes)
        return torch.bincount(values * classes + labels, minlength=count * classes).view(count, classes).float()

    return Task(
        classes=splits.classes,
        counts=by_label(domains, len(splits.domains)),
        attribute_counts=by_label(attributes, len(splits.attributes)) if settings.attribute_column else None,
    )
