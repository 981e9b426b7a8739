"""All that can be settled, and refused, before a model loads."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cisa_text.causal import MATCHING_METHOD, Structure
from cisa_text.data.examples import pair_column, read_examples
from cisa_text.data.names import fold
from cisa_text.data.readers import Data, read_tables
from cisa_text.data.splits import Splits, split_by_domain
from cisa_text.errors import InputError
from cisa_text.settings import IN_MEMORY, Settings
from cisa_text.synthetic.reviews import TEST_DOMAIN, generate_reviews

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
    others = {"text": settings.text_column, "domain": settings.domain_column, "attribute": settings.attribute_column}
    for role, column in others.items():
        if column and fold(column) == fold(settings.label_column):
            raise InputError(
                f"{column!r} cannot be the label and the {role}. Check --label-column and --{role}-column."
            )
    if not settings.method:
        matching = MATCHING_METHOD[settings.structure] if settings.structure else "erm"
        settings = settings.model_copy(update={"method": [matching]})
    if table is not None:
        settings = settings.model_copy(update={"data": [IN_MEMORY]})
    elif settings.data == [IN_MEMORY]:
        raise InputError("These settings come from a run on a table in memory. Give the data again, with --data.")
    elif settings.data is None:
        table = generate_reviews(settings.structure or Structure.CONFOUNDED_OUTCOME)
        settings = settings.model_copy(update={"test_domains": settings.test_domains or [TEST_DOMAIN]})
    tables = read_tables(settings.data if table is None else table, settings.text_column)
    settings = settings.model_copy(update={"text_pair_column": pair_column(tables, settings)})
    examples, dropped = read_examples(tables, settings)
    splits = split_by_domain(examples, settings.test_domains, settings.validation_share, settings.seed)
    dropped["a test text that also occurs in a training domain"] = splits.leaked

    from cisa_text.runs.methods import prepare_methods  # imports torch: mistakes in the data are reported first

    methods = prepare_methods(settings, splits)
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
