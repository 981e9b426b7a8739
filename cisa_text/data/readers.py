"""Files and in-memory data as tables, with every cell as the user wrote it."""

import csv
import json
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import pandas as pd
from pyarrow import ArrowException

from cisa_text.data.names import find
from cisa_text.errors import InputError, first_line

if TYPE_CHECKING:
    from datasets import Dataset

PathLike: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "PathLike | Sequence[PathLike] | pd.DataFrame | Dataset"

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50


class Table(NamedTuple):
    source: str  # what messages call it
    cells: pd.DataFrame


def is_files(data: Data) -> bool:
    return isinstance(data, str | os.PathLike | list | tuple)


def file_paths(data: Data) -> list[Path]:
    if not is_files(data):
        return []
    return [Path(path).expanduser() for path in ([data] if isinstance(data, str | os.PathLike) else data)]


def read_tables(data: Data, text_column: str) -> list[Table]:
    """`text_column` tells a CSV file's header from a title above it."""
    if isinstance(data, pd.DataFrame):
        return [Table("the DataFrame", data.reset_index(drop=True))]
    if paths := file_paths(data):
        return [Table(str(path), _read_file(path, text_column)) for path in paths]
    return [Table("the Dataset", _from_dataset(data))]


def _from_dataset(data: object) -> pd.DataFrame:
    from datasets import ClassLabel, Dataset  # slow to import, and only needed here

    if not isinstance(data, Dataset):
        raise InputError(
            f"The data must be one or more paths, a DataFrame or a Dataset, not this {type(data).__name__}."
        )
    cells = data.to_pandas()
    for name, feature in data.features.items():
        if isinstance(feature, ClassLabel):
            cells[name] = cells[name].map(dict(enumerate(feature.names)))
    return cells


def _read_file(path: Path, text_column: str) -> pd.DataFrame:
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the path given to --data.")
    if path.suffix.lower() not in READERS:
        raise InputError(f"Cannot read {path}. Give a file whose name ends in one of {', '.join(READERS)}.")
    try:
        cells = READERS[path.suffix.lower()](path, text_column)
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 30) : error.end + 10].decode(errors="replace")
        raise InputError(f"{path} is not UTF-8, near {near!r}. Save it as UTF-8.") from None
    except (OSError, ArrowException) as error:
        raise InputError(f"Cannot read {path}: {first_line(error)}") from None
    if cells.columns.empty:
        raise InputError(f"{path} is empty. Give a file with rows in it.")
    return cells


def _read_csv(path: Path, text_column: str) -> pd.DataFrame:
    csv.field_size_limit(2**31 - 1)  # the default is less than a long document
    with path.open(encoding="utf-8-sig", newline="") as file:
        title_lines, separator = _find_header(list(islice(file, MOST_TITLE_LINES)), text_column)
        file.seek(0)
        # Strict, because a lenient parser merges rows at a stray quote.
        reader = csv.reader(islice(file, title_lines, None), delimiter=separator, strict=True)
        rows: list[list[str]] = []
        line = title_lines + 1
        try:
            header = next(reader, [])
            line = title_lines + reader.line_num + 1
            for row in reader:
                if any(row[len(header) :]):
                    raise csv.Error(f"{len(row)} cells under {len(header)} column names")
                if row:
                    rows.append((row + [""] * len(header))[: len(header)])
                line = title_lines + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {line}: {error}. A cell that holds {separator!r}, a quote or a line break "
                'goes in "quotes", with its own quotes doubled.'
            ) from None
    return pd.DataFrame(rows, columns=header, dtype=object)


def _find_header(lines: list[str], text_column: str) -> tuple[int, str]:
    """The line that names the text column, and its separator. Failing that, the first line with any text."""
    splits = [
        (number, separator, next(csv.reader([line], delimiter=separator)))
        for number, line in enumerate(lines)
        for separator in SEPARATORS
        if line.strip()
    ]
    headers = [split for split in splits if find(text_column, split[2])] or splits[: len(SEPARATORS)]
    number, separator, _ = max(headers, key=lambda split: (-split[0], len(split[2])), default=(0, ",", []))
    return number, separator


def _read_json_lines(path: Path, _: str) -> pd.DataFrame:
    return pd.DataFrame(list(_json_records(path)), dtype=object)


def _json_records(path: Path) -> Iterator[dict[str, object]]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {number}: {error.msg}. Each line must be one JSON object.") from None
            if not isinstance(record, dict):
                raise InputError(f'{path}, line {number}: each line must be one JSON object, as in {{"text": "…"}}.')
            yield record


def _read_parquet(path: Path, _: str) -> pd.DataFrame:
    cells = pd.read_parquet(path, dtype_backend="pyarrow")  # keeps whole numbers whole beside a gap
    return cells.reset_index(drop=not any(cells.index.names))


READERS: dict[str, Callable[[Path, str], pd.DataFrame]] = {
    ".csv": _read_csv,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".json": _read_json_lines,
    ".parquet": _read_parquet,
}
