"""Results that are slow to compute, kept on disk between runs."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from huggingface_hub import cached_assets_path


class Store:
    """One SQLite file of values by key, which several processes may share."""

    def __init__(self, kind: str, fingerprint: str, saved_every: int) -> None:
        """`fingerprint` stands for all that the values depend on, besides their keys."""
        self.path = cached_assets_path("cisa-text", subfolder=kind) / f"{fingerprint[:32]}.sqlite"
        self._saved_every = saved_every

    def fetch(
        self, keys: Sequence[bytes], compute: Callable[[list[int]], Sequence[bytes]]
    ) -> Iterator[tuple[int, bytes]]:
        """Each key's index and value. `compute` is given the indices of those that the file lacks."""
        digests = [hashlib.sha256(key).digest() for key in keys]
        missing = []
        with closing(sqlite3.connect(self.path, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS store (key BLOB PRIMARY KEY, value BLOB)")
            for index, digest in enumerate(digests):
                if found := database.execute("SELECT value FROM store WHERE key = ?", [digest]).fetchone():
                    yield index, found[0]
                else:
                    missing.append(index)
            for start in range(0, len(missing), self._saved_every):
                part = missing[start : start + self._saved_every]
                values = list(zip(part, compute(part), strict=True))
                with database:
                    rows = [(digests[index], value) for index, value in values]
                    database.executemany("INSERT OR IGNORE INTO store VALUES (?, ?)", rows)
                yield from values
