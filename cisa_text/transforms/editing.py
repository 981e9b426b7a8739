"""Applying transformations to many rows."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from cisa_text.store import Store
from cisa_text.transforms.contract import Transform

ROWS_BETWEEN_SAVES = 64


def seeds_of(transforms: Sequence[Transform], views: int, seed: int) -> Iterator[tuple[Transform, str]]:
    """What makes each view of a text."""
    for transform in transforms:
        for view in range(views if transform.is_random else 1):
            yield transform, f"{seed} {view}" if transform.is_random else ""


def edit(transform: Transform, rows: pd.DataFrame, seed: str, advance: Callable[[int], object]) -> pd.DataFrame:
    """The edited `text` and `pair` of each row."""
    if not transform.is_slow:
        advance(len(rows))
        return transform.edit_rows(rows, seed)

    def compute(indices: list[int]) -> list[bytes]:
        return _encoded(transform.edit_rows(rows.iloc[indices], seed))

    found = {}
    for index, value in Store("edits", _fingerprint(transform, seed), ROWS_BETWEEN_SAVES).fetch(
        _encoded(rows), compute
    ):
        found[index] = json.loads(value)
        advance(1)
    return pd.DataFrame([found[index] for index in range(len(rows))], rows.index, ["text", "pair"], object)


def is_changed(rows: pd.DataFrame, edited: pd.DataFrame) -> pd.Series:
    return (rows.text != edited.text) | (rows.pair != edited.pair)


def _encoded(rows: pd.DataFrame) -> list[bytes]:
    return [json.dumps(both).encode() for both in zip(rows.text, rows.pair, strict=True)]


def _fingerprint(transform: Transform, seed: str) -> str:
    source = Path(inspect.getfile(type(transform))).read_bytes()
    return hashlib.sha256(
        source + f"{transform.name} {transform.options!r} {transform.version()} {seed}".encode()
    ).hexdigest()
