"""The methods that a run asks for, checked against its data."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

import torch

from cisa_text.causal import MATCHING_METHOD, Structure
from cisa_text.data.splits import Splits
from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.methods import Method, Task
from cisa_text.settings import Settings


def prepare_methods(
    settings: Settings, splits: Splits, registry: Registry, instances: Sequence[Method]
) -> list[Method]:
    given = {method.name: method for method in instances}
    for name in given.keys() & settings.options.keys():
        if given[name].options != given[name].Options(**given[name].options.model_dump() | settings.options[name]):
            raise InputError(f"{name} was given as an object, so give its options to its constructor.")
    # Copies, so that the same object can start another run from the same state.
    methods = [
        deepcopy(given[name]) if name in given else registry.find("method", name)(**settings.options.get(name, {}))
        for name in dict.fromkeys(settings.method)
    ]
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
    labels, domains, attributes = torch.from_numpy(splits.codes(splits.train))
    classes = len(splits.classes)
    return Task(
        classes=splits.classes,
        counts=Task.count(domains, labels, len(splits.domains), classes),
        attribute_counts=Task.count(attributes, labels, len(splits.attributes), classes)
        if settings.attribute_column
        else None,
    )
