"""Whatever was given as data, as tables that can be read a chunk at a time."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
from pyarrow import ArrowException
lazy from datasets import Dataset, DatasetDict

from cisa_text.data import hub
from cisa_text.data.files import Readers, find_files, names_of
from cisa_text.data.raw_reviews import TEXT_COLUMNS
from cisa_text.data.readers.contract import Reader
from cisa_text.errors import InputError, first_line
from cisa_text.settings import Columns

type PathLike = str | os.PathLike[str]
type Data = PathLike | Sequence[PathLike] | pd.DataFrame | Dataset | DatasetDict

UNNAMED = "all"  # the domain of a table in memory that has no domain column


@dataclass(frozen=True)
class Table:
    source: str  # what messages call it
    read: Callable[[], Iterator[pd.DataFrame]]
    name: str = UNNAMED  # the domain, where no column gives one
    is_spreadsheet: bool = False

    def chunks(self) -> Iterator[pd.DataFrame]:
        """Indexed by row number, from one."""
        start = 1
        for chunk in self.read():
            if chunk.columns.empty:
                raise InputError(f"{self.source} is empty. Give a file with rows in it.")
            yield chunk.set_axis(range(start, start + len(chunk))).rename(columns=str)
            start += len(chunk)

    @cached_property
    def columns(self) -> list[str]:
        return list(next(self.chunks()).columns)


def is_files(data: Data) -> bool:
    return isinstance(data, str | os.PathLike | list | tuple)


def locations(data: Data) -> list[str]:
    if not is_files(data):
        return []
    return [os.fspath(location) for location in ([data] if isinstance(data, str | os.PathLike) else data)]


def open_tables(data: Data, columns: Columns) -> list[Table]:
    if isinstance(data, pd.DataFrame):
        return [Table("the DataFrame", lambda: iter([data]))]
    if not locations(data):
        return [Table("the Dataset", partial(hub.chunks, data))]
    readers, tables, paths = Readers(columns.plugin), [], []
    for location in locations(data):
        if (dataset := hub.load(location)) is not None:
            tables.append(Table(location, partial(hub.chunks, dataset), Path(location).name))
        else:
            paths += find_files(location, readers)
    for path, name in names_of(paths).items():
        reader = readers.of(path)(path, [columns.text_column, *TEXT_COLUMNS])
        tables.append(Table(str(path), partial(_read, reader), name, reader.is_spreadsheet))
    return tables


def _read(reader: Reader) -> Iterator[pd.DataFrame]:
    try:
        yield from reader.chunks()
    except UnicodeDecodeError:
        with reader.open_text(errors="replace") as file:
            number, line = next(((n, line) for n, line in enumerate(file, 1) if "\ufffd" in line), (1, "\ufffd"))
        near = line[max(0, line.index("\ufffd") - 30) :][:40].strip()
        raise InputError(f"{reader.path} is not UTF-8, at line {number}, near {near!r}. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error, ArrowException) as error:
        raise InputError(f"Cannot read {reader.path}: {first_line(error)}") from None
