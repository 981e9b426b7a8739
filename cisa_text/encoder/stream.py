"""A batch as one stream of tokens, and the index that lets attention see each text alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

# oneDNN compiles a kernel for every new shape, so lengths are rounded up to a few that recur.
CPU_WIDTH_STEP = 16
# On a GPU, one more call costs more than much padding.
GPU_WIDTH_STEP = 128
# A block's attention scores should stay in the processor's cache.
MOST_SCORES_IN_CPU_BLOCK = 2**20
# Finite, so that a spare slot with nothing in its window gives no NaN.
HIDDEN = -1e30


def filler_length(tokens: int) -> int:
    """What rounds a stream up to one of 16 lengths per doubling. Never zero: see `Stream`."""
    step = 1 << max(3, tokens.bit_length() - 5)
    return step - tokens % step


@dataclass(frozen=True)
class Block:
    """Texts of about the same length, which share one attention call."""

    real: Tensor  # (texts, width): true where a slot holds a token of the text

    @property
    def texts(self) -> int:
        return self.real.shape[0]

    @property
    def width(self) -> int:
        return self.real.shape[1]

    def bias(self, queries: int, window: int | None, dtype: torch.dtype) -> Tensor:
        """What hides the spare slots, and the keys outside a sliding window, when added to the attention scores."""
        visible = self.real[:, None, None, :]
        if window is not None:
            positions = torch.arange(self.width, device=visible.device)
            visible = visible & ((positions[:queries, None] - positions).abs() < window)
        return torch.full_like(visible, HIDDEN, dtype=dtype).masked_fill_(visible, 0)


class Stream:
    """Converts between per-token rows, (tokens, heads, size), and blocks, (texts × heads, width, size).

    The last text must be a filler that nothing reads. Its gradient is then zero, and the blocks' spare
    slots point at it, so the gradient of either conversion is simply the other conversion.
    """

    def __init__(self, lengths: Sequence[int], heads: int, device: torch.device) -> None:
        self._heads = heads
        sizes = np.asarray(lengths)
        starts = sizes.cumsum() - sizes
        filler = sizes.sum() - 1
        self.blocks: list[Block] = []
        sources, order = [], []
        for width, members in _similar_lengths(lengths, heads, device):
            real = np.arange(width) < sizes[members, None]
            tokens = np.where(real, starts[members, None] + np.arange(width), filler)
            sources.append((tokens[:, None] * heads + np.arange(heads)[:, None]).ravel())
            order += members
            self.blocks.append(Block(torch.as_tensor(real, device=device)))
        source = np.concatenate(sources)
        slot = np.empty(sizes.sum() * heads, np.int64)
        slot[source] = np.arange(len(source))
        self._source, self._slot = torch.as_tensor(source, device=device), torch.as_tensor(slot, device=device)
        self.starts = torch.as_tensor(starts, device=device)
        self._starts_by_block = torch.as_tensor(starts[order], device=device)

    def to_blocks(self, rows: Tensor) -> list[Tensor]:
        slots = _Rearrange.apply(rows.flatten(0, 1), self._source, self._slot)
        parts = slots.split([block.texts * self._heads * block.width for block in self.blocks])
        return [part.view(b.texts * self._heads, b.width, -1) for part, b in zip(parts, self.blocks, strict=True)]

    def from_blocks(self, blocks: Sequence[Tensor]) -> Tensor:
        slots = torch.cat([block.flatten(0, 1) for block in blocks])
        rows: Tensor = _Rearrange.apply(slots, self._slot, self._source)
        return rows.view(-1, self._heads, rows.shape[1])

    def first_tokens_to_blocks(self, rows: Tensor) -> list[Tensor]:
        """Blocks of width one, with each text's first token."""
        firsts = rows[self._starts_by_block].flatten(0, 1)[:, None]
        return list(firsts.split([block.texts * self._heads for block in self.blocks]))

    def first_tokens_from_blocks(self, blocks: Sequence[Tensor]) -> Tensor:
        """Per-token rows that are zero but for each text's first."""
        firsts = torch.cat(list(blocks)).view(len(self.starts), self._heads, -1)
        rows = firsts.new_zeros(len(self._slot) // self._heads, *firsts.shape[1:])
        return rows.index_copy_(0, self._starts_by_block, firsts)


def _similar_lengths(lengths: Sequence[int], heads: int, device: torch.device) -> Iterator[tuple[int, list[int]]]:
    """Each block's width and texts."""
    step = CPU_WIDTH_STEP if device.type == "cpu" else GPU_WIDTH_STEP
    widths = [length + -length % step for length in lengths]
    for width, group in groupby(sorted(range(len(widths)), key=widths.__getitem__), key=widths.__getitem__):
        members = list(group)
        most = max(1, MOST_SCORES_IN_CPU_BLOCK // (heads * width**2)) if device.type == "cpu" else len(members)
        for start in range(0, len(members), most):
            yield width, members[start : start + most]


class _Rearrange(torch.autograd.Function):
    """`rows[there]`, whose gradient is `gradient[back]`: a copy, where autograd would scatter and add."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, there: Tensor, back: Tensor) -> Tensor:
        ctx.back = back
        return rows.index_select(0, there)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient.contiguous().index_select(0, ctx.back), None, None
