"""Tables as examples: a DataFrame of strings with the columns text, pair, label, domain and attribute."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from cisa_text.data.names import find, fold, tidy
from cisa_text.data.readers import Table
from cisa_text.errors import InputError, choices, listing
from cisa_text.settings import Columns, Settings, flag

USUAL_PAIR_COLUMN = "text_pair"


def has_column(tables: Sequence[Table], name: str) -> bool:
    return any(find(name, table.cells.columns) is not None for table in tables)


def pair_column(tables: Sequence[Table], columns: Columns) -> str:
    """The column of second texts, or '' where the texts are single."""
    if columns.text_pair_column is not None:
        return columns.text_pair_column
    usual = has_column(tables, USUAL_PAIR_COLUMN) and fold(columns.text_column) != USUAL_PAIR_COLUMN
    return USUAL_PAIR_COLUMN if usual else ""


def read_texts(tables: Sequence[Table], columns: Columns) -> pd.DataFrame:
    """The text and pair of every row."""
    texts = _column(tables, columns, "text_column")
    pairs = _column(tables, columns, "text_pair_column") if columns.text_pair_column else ""
    return pd.DataFrame({"text": texts, "pair": pairs})


def is_blank(texts: pd.DataFrame) -> pd.Series:
    return (texts.text.str.strip() == "") & (texts.pair.str.strip() == "")


def read_examples(
    tables: Sequence[Table], columns: Columns, only_domain: str | None = None
) -> tuple[pd.DataFrame, Counter[str]]:
    """The complete rows, and how many were dropped for each reason. `only_domain` stands in for the column."""
    examples = read_texts(tables, columns)
    examples["label"] = _one_spelling(_column(tables, columns, "label_column"))
    examples["domain"] = only_domain or _one_spelling(_column(tables, columns, "domain_column"))
    # A blank attribute is a value like any other, so that no row is lost to a column that the model never reads.
    has_attribute = isinstance(columns, Settings) and columns.attribute_column
    examples["attribute"] = _one_spelling(_column(tables, columns, "attribute_column")) if has_attribute else ""
    dropped: Counter[str] = Counter()
    gaps = {"no text": is_blank(examples), "no label": examples.label == "", "no domain": examples.domain == ""}
    for reason, missing in gaps.items():
        kept = examples[~missing[examples.index]]
        dropped[reason] = len(examples) - len(kept)
        examples = kept
    if examples.empty:
        raise InputError(
            f"No row of {listing(t.source for t in tables)} has a text, a label and a domain. Check the columns."
        )
    return examples.reset_index(drop=True), +dropped


def with_known_labels(examples: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """The examples with their labels spelt as in `classes`."""
    spelling = {label: find(label, classes) for label in examples.label.unique()}
    if unknown := [label for label, known in spelling.items() if known is None]:
        raise InputError(
            f"The rows to score have labels that training lacks: {listing(unknown)}. "
            f"Use only {listing(classes)}, or add training rows with these labels."
        )
    return examples.assign(label=examples.label.map(spelling))


def _column(tables: Sequence[Table], columns: Columns, setting: str) -> pd.Series:
    name = getattr(columns, setting)
    parts = []
    for source, cells in tables:
        names = [str(column) for column in cells.columns]
        exact = [index for index, column in enumerate(names) if column == name]
        matches = exact or [index for index, column in enumerate(names) if fold(column) == fold(name)]
        if not matches:
            raise InputError(
                f"There is no column {name!r} in {source}. Name one with {flag(setting)}. {choices(name, names)}"
            )
        if len(matches) > 1:
            raise InputError(f"There are {len(matches)} columns named {name!r} in {source}. Rename all but one.")
        column = cells.iloc[:, matches[0]].astype(object)
        # A lone surrogate, left where an emoji was cut in half, is no text that a tokenizer accepts.
        parts += [str(cell).encode(errors="replace").decode() for cell in column.where(column.notna(), "")]
    return pd.Series(parts, dtype=str)


def _one_spelling(names: pd.Series) -> pd.Series:
    """Each name in its commonest spelling."""
    spellings = names.value_counts().index
    commonest = {fold(name): tidy(name) for name in reversed(spellings)}
    return names.map({name: commonest[fold(name)] for name in spellings})
