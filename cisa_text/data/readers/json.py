"""JSON and JSON Lines, whichever the name says."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import pandas as pd

from cisa_text.data.readers.contract import Reader, in_chunks
from cisa_text.errors import InputError

SHAPE = 'Write one JSON object a line, as in {"text": "…"}, or one list of such objects.'


class JsonReader(Reader):
    suffixes = (".json", ".jsonl", ".ndjson")

    def chunks(self) -> Iterator[pd.DataFrame]:
        return in_chunks(self._records(), self._keys)

    @cached_property
    def _keys(self) -> list[str]:
        """From a pass of their own, since a field may first appear on the last line."""
        keys: dict[str, Any] = {}
        for record in self._records():
            keys |= record
        return list(keys)

    def _records(self) -> Iterator[dict[str, Any]]:
        with self.open_text() as file:
            lines = ((number, line) for number, line in enumerate(file, start=1) if line.strip())
            one_a_line = self._is_one_a_line()
            for number, text in lines if one_a_line else [(1, file.read())]:
                try:
                    value = json.loads(text)
                except json.JSONDecodeError as error:
                    line = number if one_a_line else error.lineno
                    raise InputError(f"{self.path}, line {line}: {error.msg}. {SHAPE}") from None
                for record in [value] if one_a_line else self._rows_of(value):
                    if not isinstance(record, dict):
                        raise InputError(f"{self.path}, line {number}: a row is not an object. {SHAPE}")
                    yield record

    def _is_one_a_line(self) -> bool:
        with self.open_text() as file:
            first = list(islice(filter(str.strip, file), 2))
        with suppress(json.JSONDecodeError):
            return not first or (len(first) == 2 and isinstance(json.loads(first[0]), dict))
        return False

    def _rows_of(self, document: Any) -> list[Any]:
        """A list of rows, perhaps under a key, or a table by columns as pandas writes it."""
        if not isinstance(document, dict):
            return document if isinstance(document, list) else [document]
        if self.is_header(list(document)):
            by_columns = all(isinstance(value, list | dict) for value in document.values())
            return list(pd.DataFrame(document, dtype=object).to_dict("records")) if by_columns else [document]
        lists = [
            value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        return lists[0] if len(lists) == 1 else [document]
