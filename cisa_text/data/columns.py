"""Finding a setting's column in a table."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.limits import check_length
from cisa_text.data.names import find, fold
from cisa_text.data.raw_reviews import clean, recognise
from cisa_text.data.tables import Table
from cisa_text.errors import InputError, choices
from cisa_text.options import flag
from cisa_text.settings import Columns, Reading

USED_IF_FOUND = {"text_pair_column": "text_pair", "split_column": "split", "counterfactual_column": "counterfactual"}


def resolve_columns[ColumnsT: Columns](tables: Sequence[Table], columns: ColumnsT) -> ColumnsT:
    """With a name, or '' for none, in place of each None."""
    values = columns.model_dump()
    taken = {fold(name) for setting, name in values.items() if setting.endswith("_column") and name}
    usual = {
        setting: name if name not in taken and any(find(name, table.columns) for table in tables) else ""
        for setting, name in USED_IF_FOUND.items()
    }
    rated = all(Cells(table, columns).votes_give_labels and Cells(table, columns).has("rating") for table in tables)
    usual["attribute_column"] = "rating" if rated else ""
    return columns.model_copy(update={name: usual[name] for name in usual if values.get(name, "") is None})


class Cells:
    """A table's columns by name, as strings. Raw reviews also answer to the usual names."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self.table, self._columns = table, columns
        self.raw = raw = recognise(table.columns)
        self._aliases = {"text": raw.text, "domain": raw.domain, "rating": raw.rating} if raw else {}

    @property
    def votes_give_labels(self) -> bool:
        unlabelled = self._columns.label_column == Reading().label_column and not self.has(self._columns.label_column)
        return unlabelled and bool(self.raw and self.raw.votes)

    def has(self, name: str) -> bool:
        return bool(self._positions(name))

    def get(self, chunk: pd.DataFrame, name: str, setting: str = "data") -> pd.Series:
        positions, source = self._positions(name), self.table.source
        if not positions:
            raise InputError(
                f"There is no column {name!r} in {source}. Name one with {flag(setting)}. "
                f"{choices(name, self.table.columns)}"
            )
        if len(positions) > 1:
            raise InputError(f"There are {len(positions)} columns named {name!r} in {source}. Rename all but one.")
        return pd.Series(as_texts(chunk.iloc[:, positions[0]].astype(object)), chunk.index, object)

    def of(self, chunk: pd.DataFrame, setting: str) -> pd.Series:
        """The column that a setting names. Blank where it names none."""
        name = getattr(self._columns, setting)
        return self.get(chunk, name, setting) if name else pd.Series("", chunk.index, object)

    def texts(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """The text and pair of every row."""
        texts, pairs = self.get(chunk, self._columns.text_column, "text_column"), self.of(chunk, "text_pair_column")
        for column in (texts, pairs):
            check_length(column.items(), self.table.source)
        if self.raw:
            texts = pd.Series([clean(text) for text in texts], chunk.index, object)
        return pd.DataFrame({"text": texts, "pair": pairs})

    def _positions(self, name: str) -> list[int]:
        names = self.table.columns
        exact = [index for index, column in enumerate(names) if column == name]
        found = exact or [index for index, column in enumerate(names) if fold(column) == fold(name)]
        return found or [
            index for index, column in enumerate(names) if fold(column) == fold(self._aliases.get(name, name))
        ]


def is_blank(texts: Iterable[str], pairs: Iterable[str]) -> NDArray[np.bool_]:
    return np.array([not (text.strip() or pair.strip()) for text, pair in zip(texts, pairs, strict=True)], bool)


def as_texts(cells: Iterable[object]) -> list[str]:
    """A missing cell is empty. A lone surrogate, left where an emoji was cut in half, suits no tokenizer."""
    texts = (cell if type(cell) is str else "" if pd.isna(cell) is True else str(cell) for cell in cells)
    return [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
