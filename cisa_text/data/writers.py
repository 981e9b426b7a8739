"""The user's rows with columns added, as a CSV file."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from cisa_text.atomic import replacing
from cisa_text.data.columns import Cells
from cisa_text.data.tables import Table
from cisa_text.errors import InputError
from cisa_text.settings import Columns

# What a spreadsheet would take for a formula. A plain number, or a lone sign, is none.
FORMULA = re.compile(r"\s*(?![+-][\d.]*$)[=+\-@]")


def check_destination(path: Path, tables: Sequence[Table]) -> None:
    """Refuse, before any work is done, a file that could not or should not be written."""
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InputError(f"The output is a CSV file, and {path} is not. Give --output a name that ends in .csv.")
    if path.exists() and any(Path(table.source).exists() and path.samefile(table.source) for table in tables):
        raise InputError(f"{path} is the input, and would be lost. Choose another --output.")


def extend_rows(
    tables: Sequence[Table],
    columns: Columns,
    added: Sequence[str],
    compute: Callable[[Cells, pd.DataFrame], pd.DataFrame],
) -> Iterator[pd.DataFrame]:
    """Every row in order, a chunk at a time, with the `added` columns that `compute` gives for a chunk."""
    for table in tables:
        for name in set(table.columns) & set(added):
            raise InputError(f"There is already a column {name!r} in {table.source}. Rename or remove it.")
        if len(tables) > 1 and len(set(table.columns)) < len(table.columns):
            raise InputError(f"Some columns of {table.source} share a name. Rename them, or give this file alone.")
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    for table in tables:
        cells = Cells(table, columns)
        for chunk in table.chunks():
            rows = pd.concat(
                [chunk.reindex(columns=names) if len(tables) > 1 else chunk, compute(cells, chunk)], axis=1
            )
            rows.attrs["is_spreadsheet"] = table.is_spreadsheet
            yield rows


def write_csv(chunks: Iterable[pd.DataFrame], path: Path) -> int:
    """Comma-separated UTF-8. Returns the number of rows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    written = 0
    with replacing(path) as new, new.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for number, chunk in enumerate(chunks):
            rows = chunk.astype(object).where(chunk.notna(), None).to_numpy().tolist()
            spell = _as_text if chunk.attrs["is_spreadsheet"] else _as_cell
            csv.writer(file).writerows(map(spell, row) for row in [*[chunk.columns] * (number == 0), *rows])
            written += len(rows)
    return written


def _as_cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else value


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
