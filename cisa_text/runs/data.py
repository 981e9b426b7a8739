"""From a run's settings to its splits. Nothing here imports torch."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cisa_text.causal import Structure
from cisa_text.data.columns import Cells, resolve_columns
from cisa_text.data.examples import read_examples
from cisa_text.data.hub import is_hub_name
from cisa_text.data.limits import check_values
from cisa_text.data.names import fold
from cisa_text.data.splits import Splits, split_by_domain
from cisa_text.data.tables import Data, Table, open_tables
from cisa_text.errors import InputError
from cisa_text.settings import IN_MEMORY, DataSettings
from cisa_text.synthetic.reviews import TEST_DOMAIN, generate_reviews

DEMO_ROWS_PER_DOMAIN = 900  # just enough for the fewest steps that a run takes


@dataclass(frozen=True)
class Prepared[SettingsT: DataSettings]:
    settings: SettingsT  # with the columns and paths resolved
    splits: Splits
    dropped: Counter[str]
    notes: list[str]  # what was decided for the user


@dataclass(frozen=True)
class Read[SettingsT: DataSettings]:
    """The examples before any split."""

    settings: SettingsT
    examples: pd.DataFrame
    dropped: Counter[str]
    notes: list[str]

    def split(self, settings: SettingsT) -> Prepared[SettingsT]:
        splits = split_by_domain(self.examples, settings.test_domains, settings.validation_share, settings.seed)
        return Prepared(settings, splits, self.dropped + splits.dropped, self.notes)


def prepare_data[SettingsT: DataSettings](
    settings: SettingsT, table: Data | None, demo: Structure | None = None
) -> Prepared[SettingsT]:
    read = read_data(settings, table, demo)
    return read.split(read.settings)


def read_data[SettingsT: DataSettings](
    settings: SettingsT, table: Data | None, demo: Structure | None = None
) -> Read[SettingsT]:
    """`table` is data in memory, which takes the place of the files in `settings`."""
    others = {"text": settings.text_column, "domain": settings.domain_column, "attribute": settings.attribute_column}
    for role, column in others.items():
        if column and fold(column) == fold(settings.label_column):
            raise InputError(
                f"{column!r} cannot be the label and the {role}. Check --label-column and --{role}-column."
            )
    if table is not None:
        settings = settings.model_copy(update={"data": [IN_MEMORY]})
    elif settings.data == [IN_MEMORY]:
        raise InputError("These settings come from a run on a table in memory. Give the data again, with --data.")
    elif settings.data is None:
        table = generate_reviews(demo or Structure.CONFOUNDED_OUTCOME, DEMO_ROWS_PER_DOMAIN)
        settings = settings.model_copy(update={"test_domains": settings.test_domains or [TEST_DOMAIN]})
    tables = open_tables(settings.data if table is None else table, settings)
    settings = resolve_columns(tables, settings)
    if settings.attribute_threshold is not None and not settings.attribute_column:
        raise InputError("--attribute-threshold needs a column to apply to. Name it with --attribute-column.")
    examples, dropped = read_examples(tables, settings)
    for role in ("label", "domain", "attribute"):
        check_values(role, getattr(settings, f"{role}_column"), examples[role].nunique(), len(examples))
    # Absolute paths, so that config.yaml repeats the run from any folder.
    paths = {"plugin": [_absolute(path) for path in settings.plugin]}
    if table is None:
        paths["data"] = [path if is_hub_name(path) else _absolute(path) for path in settings.data or []]
    return Read(settings.model_copy(update=paths), examples, dropped, _notes(tables, settings))


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def _notes(tables: list[Table], settings: DataSettings) -> list[str]:
    notes = []
    if settings.data is None:
        notes.append("No --data: this is the demo, on generated reviews in which sentiment is a planted shortcut.")
    for cells in (Cells(table, settings) for table in tables):
        if cells.raw and cells.votes_give_labels:
            share = f"more than {settings.helpful_share:.0%} of at least {settings.min_votes} votes"
            rule = share if cells.raw.has_total else f"at least {settings.helpful_votes} votes"
            notes.append(f"Raw reviews: the label is 1 where {rule} say helpful.")
        if not cells.has(settings.domain_column):
            notes.append("No domain column: each file is a domain. Name a column with --domain-column.")
    if settings.split_column:
        notes.append(f"Rows keep the split that the column {settings.split_column!r} gives them.")
    return list(dict.fromkeys(notes))
