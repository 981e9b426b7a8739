"""All that can be settled, and refused, before a model loads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from cisa_text.causal import MATCHING_METHOD
from cisa_text.data.splits import Splits
from cisa_text.data.tables import Data
from cisa_text.errors import InputError, choices
from cisa_text.hooks import Observer
from cisa_text.hooks.registry import Registry
from cisa_text.runs.data import Prepared, prepare_data
from cisa_text.runs.edits import make_transforms
from cisa_text.settings import Settings
from cisa_text.transforms import Transform
lazy from cisa_text.methods import Method
lazy from cisa_text.runs.methods import misfits, prepare_methods


@dataclass(frozen=True)
class Plan:
    settings: Settings
    splits: Splits
    methods: "list[Method]"  # noqa: UP037 (a dataclass evaluates its annotations, which would import torch)
    transforms: list[Transform]
    observers: list[type[Observer]]
    dropped: Counter[str]
    notes: list[str]


def make_plan(settings: Settings, table: Data | None, instances: Sequence[Method] = ()) -> Plan:
    """`instances` are methods that were given as objects. They take the place of plugins of their names."""
    if not settings.method:
        matching = MATCHING_METHOD[settings.structure] if settings.structure else "erm"
        settings = settings.model_copy(update={"method": [matching]})
    return plan_on(prepare_data(settings, table, demo=settings.structure), instances)


def plan_on(data: Prepared[Settings], instances: Sequence[Method] = ()) -> Plan:
    settings, splits = data.settings, data.splits
    check_lora(settings)

    registry = Registry(settings.plugin)
    methods = prepare_methods(settings, splits, registry, instances)
    needs_edits = any(method.needs_edits for method in methods)
    if settings.transform and not needs_edits:
        raise InputError("No method of this run uses --transform. Add counterfactual or augment to --method.")
    transforms = make_transforms(settings, registry) if needs_edits else []
    options = {part.name: part.options.model_dump(mode="json") for part in (*methods, *transforms)}
    for name in settings.options.keys() - options.keys():
        raise InputError(
            f"There are options for {name!r}, which this run does not use. Add it to --method or --transform. "
            + choices(name, options)
        )
    for transform in transforms:
        transform.check(splits.train.text.tolist(), splits.train.label.tolist())
    model = Path(settings.model).expanduser()
    resolved = {
        "model": str(model.resolve()) if model.is_dir() else settings.model,
        "transform": [transform.name for transform in transforms],
        "options": options,
        "batch_size": settings.rows_a_step,
    }
    notes = [*registry.failures, *data.notes, *misfits(methods, settings.structure)]
    observers = [provided.cls for provided in registry.all("observer")]
    return Plan(settings.model_copy(update=resolved), splits, methods, transforms, observers, data.dropped, notes)


def check_lora(settings: Settings) -> None:
    if settings.lora_rank and settings.freeze_encoder:
        raise InputError("--lora-rank trains the encoder, and --freeze-encoder does not. Give one of them.")
    if settings.lora_rank and not find_spec("peft"):
        raise InputError("--lora-rank needs peft. Run: pip install 'cisa-text[lora]'")
