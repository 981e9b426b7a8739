"""Batches that mix the domains. Labels are never rebalanced, and a text's length plays no part."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray


def steps_per_epoch(rows: int, batch_size: int) -> int:
    return -(-rows // batch_size)


def mixed_batches(domains: NDArray[np.int64], batch_size: int, seed: int) -> Iterator[NDArray[np.int64]]:
    """Row indices, epoch after epoch. Every batch holds the domains in about their overall shares."""
    batch_size = min(batch_size, len(domains))
    for epoch in count():
        order = _interleave(domains, np.random.default_rng([seed, epoch]))
        # The last batch is filled up from the first, since a penalty on a few rows is mostly noise.
        yield from np.resize(order, (steps_per_epoch(len(order), batch_size), batch_size))


def _interleave(domains: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
    """Shuffle each domain, and spread its rows evenly over the epoch."""
    rows = np.lexsort((rng.random(len(domains)), domains))
    sizes = np.bincount(domains)
    domain = domains[rows]
    rank = np.arange(len(rows)) - (sizes.cumsum() - sizes)[domain]
    return rows[np.argsort((rank + rng.random(len(rows))) / sizes[domain])]
