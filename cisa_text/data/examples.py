"""Tables as examples: one DataFrame of strings, in which a part that a row lacks is blank.

Its columns are text, pair, label, domain, attribute, group, split and counterfactual.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cisa_text.data.columns import Cells, is_blank
from cisa_text.data.limits import MOST_VALUES, check_values
from cisa_text.data.names import find, fold, tidy
from cisa_text.data.raw_reviews import label_by_votes
from cisa_text.data.tables import Table
from cisa_text.errors import InputError, listing
from cisa_text.settings import Reading

SPLIT_NAMES = {
    "train": ("", "train", "training"),
    "validation": ("validation", "valid", "val", "dev", "development", "eval"),
    "test": ("test", "testing", "holdout"),
}


def read_examples(tables: Sequence[Table], reading: Reading) -> tuple[pd.DataFrame, Counter[str]]:
    """The complete rows, and how many were dropped for each reason."""
    parts, dropped = [], Counter[str]()
    seen: dict[str, set[str]] = {role: set() for role in MOST_VALUES}
    for table in tables:
        cells = Cells(table, reading)
        for chunk in table.chunks():
            rows, faults = _read_chunk(cells, chunk, reading)
            dropped.update(faults[faults != ""])
            rows = rows[faults == ""]
            parts.append(rows.assign(split=_split_names(rows.split, table.source)))
            for role, values in seen.items():
                values.update(map(fold, rows[role].unique()))
                check_values(role, getattr(reading, f"{role}_column"), len(values))
    examples = pd.concat(parts, ignore_index=True)
    if examples.empty:
        reasons = "".join(f"{rows:,} with {reason}. " for reason, rows in dropped.items())
        sources = tables[0].source + f" or {len(tables) - 1} more" * (len(tables) > 1)
        raise InputError(f"No row of {sources} can be used. {reasons}Check the columns.")
    return examples.assign(**{role: _one_spelling(examples[role]) for role in seen}), dropped


def with_known_labels(examples: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """The examples with their labels spelt as in `classes`."""
    spelling = {label: find(label, classes) for label in examples.label.unique()}
    if unknown := [label for label, known in spelling.items() if known is None]:
        raise InputError(
            f"The rows to score have labels that training lacks: {listing(unknown)}. "
            f"Use only {listing(classes)}, or add training rows with these labels."
        )
    return examples.assign(label=examples.label.map(spelling))


def _read_chunk(cells: Cells, chunk: pd.DataFrame, reading: Reading) -> tuple[pd.DataFrame, pd.Series]:
    """Every row, and why each cannot be used."""
    rows, source = cells.texts(chunk), cells.table.source
    if cells.raw and cells.votes_give_labels:
        first, *rest = (cells.get(chunk, name) for name in cells.raw.votes)
        votes = first + " of " + rest[0] if rest else first
        rows["label"], faults = label_by_votes(votes, cells.raw.has_total, reading, source)
    else:
        rows["label"], faults = (
            cells.get(chunk, reading.label_column, "label_column"),
            pd.Series("", chunk.index, object),
        )
    by_file = reading.domain_column in (Reading().domain_column, "") and not cells.has(reading.domain_column)
    rows["domain"] = chunk.attrs.get("name", cells.table.name) if by_file else cells.of(chunk, "domain_column")
    # A blank attribute is a value like any other, so that no row is lost to a column that the model never reads.
    rows["attribute"] = _binned(cells.of(chunk, "attribute_column"), reading.attribute_threshold, source)
    rows["group"], rows["split"] = cells.of(chunk, "group_column"), cells.of(chunk, "split_column")
    rows["counterfactual"] = cells.of(chunk, "counterfactual_column")
    if reading.counterfactual_column and cells.has(edited_label := f"{reading.counterfactual_column}_label"):
        keeps_label = cells.get(chunk, edited_label).map(fold) == rows.label.map(fold)
        rows["counterfactual"] = rows.counterfactual.where(keeps_label, "")
    gaps = {
        "no text": is_blank(rows.text, rows.pair),
        **{f"no {role}": rows[role].str.strip() == "" for role in ("label", "domain")},
    }
    for reason, missing in gaps.items():
        faults = faults.mask(missing & (faults == ""), reason)
    return rows, faults


def _binned(values: pd.Series, threshold: float | None, source: str) -> pd.Series:
    if threshold is None:
        return values
    given, numbers = values.str.strip() != "", pd.to_numeric(values, errors="coerce")
    for row, value in values[given & numbers.isna()].items():
        raise InputError(f"{source}, row {row}: --attribute-threshold needs numbers, and {value[:40]!r} is none.")
    names = np.where(numbers > threshold, f"above {threshold:g}", f"up to {threshold:g}")
    return pd.Series(names, values.index, object).where(given, "")


def _split_names(values: pd.Series, source: str) -> pd.Series:
    known = {}
    for row, value in values.drop_duplicates().items():
        word = fold(value).partition("_")[0]  # as in validation_matched
        known[value] = next((split for split, names in SPLIT_NAMES.items() if word in names), None)
        if known[value] is None:
            raise InputError(
                f"{source}, row {row}: the split {value[:40]!r} is not train, validation or test. "
                "Correct it, or ignore the column with --split-column ''."
            )
    return values.map(known)


def _one_spelling(names: pd.Series) -> pd.Series:
    """Each name in its commonest spelling."""
    spellings = names.value_counts().index
    commonest = {fold(name): tidy(name) for name in reversed(spellings)}
    return names.map({name: commonest[fold(name)] for name in spellings})
