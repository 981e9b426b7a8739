"""Rows that must not lie on both sides of a split: copies of a text, and members of a group."""

from collections import Counter
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cisa_text.data.names import fold

NO_GROUP = -1


def digests(examples: pd.DataFrame) -> NDArray[np.uint64]:
    """Eight bytes for each row's text, whatever its letter case and spacing. Run folders keep them."""
    pairs = zip(examples.text, examples.pair, strict=True)
    texts = (" ".join([*text.casefold().split(), "", *pair.casefold().split()]) for text, pair in pairs)
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), "<u8")


def kinship(examples: pd.DataFrame) -> pd.DataFrame:
    """Ids of each row's `text` and of its `group`."""
    groups = examples.group.map({name: fold(name) or None for name in examples.group.unique()})
    return pd.DataFrame({"text": pd.factorize(digests(examples))[0], "group": pd.factorize(groups)[0]}, examples.index)


def without_leaks(
    rows: pd.DataFrame, split: str, ties: pd.DataFrame, training: pd.Index, dropped: Counter[str]
) -> pd.DataFrame:
    """The rows that share no text or group with `training`. The others are counted in `dropped`."""
    for tie in ties.columns:
        ids = ties[tie][rows.index]
        leaked = ids.isin(ties[tie][training]) & (ids != NO_GROUP)
        dropped[f"a {split} {tie} that also occurs in training"] += int(leaked.sum())
        rows = rows[~leaked]
    return rows


def related_sets(ties: pd.DataFrame) -> pd.Series:
    """One id for all the rows that a chain of shared texts and groups connects."""
    grouped, first_group = ties[ties.group != NO_GROUP], ties.text.max() + 1
    nodes = first_group + ties.group.max() + 1
    links = coo_array((np.ones(len(grouped)), (grouped.text, first_group + grouped.group)), shape=(nodes, nodes))
    return pd.Series(connected_components(links, directed=False)[1][ties.text], ties.index)
