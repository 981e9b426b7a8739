"""All that can be settled, and refused, before a model loads."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cisa_text.data.examples import pair_column, read_examples
from cisa_text.data.names import fold
from cisa_text.data.readers import Data, read_tables
from cisa_text.data.splits import Splits, split_by_domain
from cisa_text.errors import InputError, listing
from cisa_text.hooks.registry import Registry
from cisa_text.settings import IN_MEMORY, Settings
from cisa_text.synthetic.reviews import DEMO_TEST_DOMAIN, demo_reviews

if TYPE_CHECKING:
    from cisa_text.methods import Method


@dataclass(frozen=True)
class Plan:
    settings: Settings
    splits: Splits
    methods: "list[Method]"
    dropped: Counter[str]


def make_plan(settings: Settings, table: "Data | None") -> Plan:
    """`table` is data in memory, which takes the place of the files in `settings`."""
    if fold(settings.label_column) in (fold(settings.text_column), fold(settings.domain_column)):
        raise InputError(
            f"{settings.label_column!r} cannot be the label and also the text or domain. Check --label-column."
        )
    if table is not None:
        settings = settings.model_copy(update={"data": [IN_MEMORY]})
    elif settings.data == [IN_MEMORY]:
        raise InputError("These settings come from a run on a table in memory. Give the data again, with --data.")
    elif settings.data is None:
        table = demo_reviews()
        settings = settings.model_copy(update={"test_domains": settings.test_domains or [DEMO_TEST_DOMAIN]})
    tables = read_tables(settings.data if table is None else table, settings.text_column)
    settings = settings.model_copy(update={"text_pair_column": pair_column(tables, settings)})
    examples, dropped = read_examples(tables, settings)
    splits = split_by_domain(examples, settings.test_domains, settings.validation_share, settings.seed)
    dropped["a test text that also occurs in a training domain"] = splits.leaked
    methods = _make_methods(settings, splits)
    # Absolute paths, so that config.yaml repeats the run from any folder.
    model = Path(settings.model).expanduser()
    resolved = {
        "data": [str(Path(path).expanduser().absolute()) for path in settings.data or []]
        if table is None
        else settings.data,
        "model": str(model.resolve()) if model.is_dir() else settings.model,
        "options": {method.name: method.options.model_dump(mode="json") for method in methods},
    }
    return Plan(settings.model_copy(update=resolved), splits, methods, +dropped)


def _make_methods(settings: Settings, splits: Splits) -> "list[Method]":
    registry = Registry()
    methods = [registry.method(name)(**settings.options.get(name, {})) for name in dict.fromkeys(settings.method)]
    for name in settings.options.keys() - set(settings.method):
        raise InputError(f"There are options for {name!r}, which this run does not use. Add it to --method.")
    for method in methods:
        if len(splits.domains) < method.min_domains:
            raise InputError(
                f"{method.name} needs {method.min_domains} training domains, and has only "
                f"{listing(splits.domains)}. Hold out fewer with --test-domains, or use --method erm."
            )
    return methods
