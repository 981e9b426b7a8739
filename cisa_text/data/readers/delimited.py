"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import pandas as pd

from cisa_text.data.readers.contract import MOST_TITLE_LINES, Reader, in_chunks
from cisa_text.errors import InputError

SEPARATORS = ",;\t|"
# A tab-separated cell that opens with a quote, and is not closed by the cell's end.
STRAY_QUOTE = re.compile(r'(?:^|\t)"(?!(?:[^"\t]|"")*+"(?:\t|\r?$))')


class DelimitedReader(Reader):
    suffixes = (".csv", ".tsv")

    def chunks(self) -> Iterator[pd.DataFrame]:
        csv.field_size_limit(2**31 - 1)  # the default is less than a long document
        rows = self._rows()
        yield from in_chunks(rows, columns=next(rows))

    def _rows(self) -> Iterator[list[str]]:
        """The header, then each row at the header's width."""
        title_lines, separator = self._header
        with self.open_text() as file:
            # Strict, because a lenient parser merges rows at a stray quote.
            quoting = csv.QUOTE_NONE if self._quotes_are_text else csv.QUOTE_MINIMAL
            reader = csv.reader(islice(file, title_lines, None), delimiter=separator, quoting=quoting, strict=True)  # type: ignore[arg-type]
            lines_read = 0
            try:
                yield (header := next(reader, []))
                lines_read = reader.line_num
                for row in reader:
                    if any(row[len(header) :]):
                        raise csv.Error(f"{len(row)} cells under {len(header)} column names")
                    if row:
                        yield (row + [""] * len(header))[: len(header)]
                    lines_read = reader.line_num
            except csv.Error as error:
                raise InputError(
                    f"{self.path}, line {title_lines + lines_read + 1}: {error}. A cell that holds {separator!r}, "
                    'a quote or a line break goes in "quotes", with its own quotes doubled.'
                ) from None

    @cached_property
    def _header(self) -> tuple[int, str]:
        """The line that names the text column, and its separator. Failing that, the first line with any text."""
        with self.open_text() as file:
            splits = [
                (number, separator, next(csv.reader([line], delimiter=separator)))
                for number, line in enumerate(islice(file, MOST_TITLE_LINES))
                for separator in ("\t" if ".tsv" in self.path.suffixes else "") + SEPARATORS
                if line.strip()
            ]
        headers = [split for split in splits if self.is_header(split[2])] or splits
        number, separator, _ = max(headers, key=lambda split: (-split[0], len(split[2])), default=(0, ",", []))
        return number, separator

    @cached_property
    def _quotes_are_text(self) -> bool:
        """Many TSV files quote nothing. In those every line is a whole row, and some quote never closes."""
        title_lines, separator = self._header
        if separator != "\t":
            return False
        widths, stray = set(), False
        with self.open_text() as file:
            for line in filter(str.strip, islice(file, title_lines, None)):
                widths.add(line.count("\t"))
                stray = stray or bool(STRAY_QUOTE.search(line))
        return stray and len(widths) == 1 and widths != {0}
