"""Texts as unpadded token arrays."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from transformers import PreTrainedTokenizerBase

type Tokens = NDArray[np.int32]
"""One text, of shape (length, 2): each token's id, and which text of a pair it belongs to."""

# The tokenizer's own output is some thirty times the size of ours, so little of it is kept at once.
TEXTS_AT_ONCE = 1024


def tokenize(
    tokenizer: PreTrainedTokenizerBase, texts: Sequence[str], pairs: Sequence[str] | None = None
) -> list[Tokens]:
    """Tokenize, and cut at the tokenizer's `model_max_length`."""
    tokens = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        part = slice(start, start + TEXTS_AT_ONCE)
        # Given alone, as a pipeline gives it, a text with an empty pair is a single text.
        inputs = texts[part] if pairs is None else _pair_up(texts[part], pairs[part])
        encoded = tokenizer(list(inputs), truncation=True, return_attention_mask=False)
        segments = encoded.get("token_type_ids") or [[0] * len(ids) for ids in encoded.input_ids]
        tokens += [np.array(both, np.int32).T for both in zip(encoded.input_ids, segments, strict=True)]
    return tokens


def _pair_up(texts: Sequence[str], pairs: Sequence[str]) -> Iterator[str | tuple[str, str]]:
    return ((text, pair) if pair else text for text, pair in zip(texts, pairs, strict=True))


def token_budget_batches(texts: Sequence[Tokens], budget: int) -> Iterator[list[int]]:
    """The texts' indices, longest first, in batches of at most `budget` tokens (or of one text).

    Padded to its longest text, as in the last layer, a batch has at most twice as many.
    """
    batch: list[int] = []
    used = 0
    for index in sorted(range(len(texts)), key=lambda index: -len(texts[index])):
        if batch and max(used + len(texts[index]), (len(batch) + 1) * len(texts[batch[0]]) / 2) > budget:
            yield batch
            batch, used = [], 0
        batch.append(index)
        used += len(texts[index])
    if batch:
        yield batch
