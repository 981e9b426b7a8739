"""What a reader is."""

import gzip
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any, ClassVar, cast

import pandas as pd

from cisa_text.data.names import find

CHUNK_ROWS = 5000
MOST_TITLE_LINES = 50


class Reader(ABC):
    suffixes: ClassVar[tuple[str, ...]]  # in lower case, with the dot
    is_spreadsheet: ClassVar[bool] = False  # it tells text from formulas, which a CSV file cannot

    def __init__(self, path: Path, text_columns: Sequence[str]) -> None:
        self.path, self._text_columns = path, text_columns

    @abstractmethod
    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows in order, as one or more tables with the same columns."""

    def open(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def open_text(self, errors: str = "strict") -> IO[str]:
        return io.TextIOWrapper(self.open(), "utf-8-sig", errors, newline="")

    def is_header(self, cells: Sequence[Any]) -> bool:
        """A header names the text column. A title above it does not."""
        return any(find(name, cells) is not None for name in self._text_columns)


def in_chunks(rows: Iterable[Any], columns: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Lists or dicts of cells. Without any, one empty table."""
    remaining = iter(rows)
    yield pd.DataFrame(list(islice(remaining, CHUNK_ROWS)), columns=columns, dtype=object)
    while chunk := list(islice(remaining, CHUNK_ROWS)):
        yield pd.DataFrame(chunk, columns=columns, dtype=object)
