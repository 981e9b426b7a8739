"""For any device: the texts are copied into blocks of about one length, each of which is attended at once."""

from collections.abc import Iterator, Sequence
from itertools import batched, groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from cisa_text.encoder.onednn import filler_length
from cisa_text.encoder.streams.contract import Stream, hiding
from cisa_text.encoder.streams.products import ProductAttention, Shape
from cisa_text.encoder.transfer import to_device

# oneDNN compiles a kernel for every new shape, so lengths are rounded up to a few that recur.
CPU_WIDTH_STEP = 16
# On a GPU, one more call costs more than much padding.
GPU_WIDTH_STEP = 128
# A block's attention scores should stay in the processor's cache.
MOST_SCORES_IN_CPU_BLOCK = 2**19


class BlockStream(Stream):
    """A slot is one head's part of a place in a block. They lie in the order: block, text, head, place.

    A block's spare slots copy the filler, and the filler copies one last slot, which is zero. So the gradient of
    the copy either way is the copy the other way.
    """

    def __init__(self, lengths: Sequence[int], heads: int, device: torch.device) -> None:
        super().__init__(lengths, device, 1 + filler_length(sum(lengths) + 1, device))
        self._heads, tokens = heads, sum(lengths) + self.filler
        self._real, sources = [], []
        for width, members in _similar_lengths(lengths, heads, device):
            real = np.arange(width) < self.lengths[members, None]
            places = np.where(real, self.starts[members, None] + np.arange(width), tokens - 1)
            sources.append((places[:, None] * heads + np.arange(heads)[:, None]).ravel())
            self._real.append(to_device(real, device))
        source = np.concatenate([*sources, [(tokens - 1) * heads]])
        slot = np.empty(tokens * heads, np.int64)
        slot[source] = np.arange(len(source))
        slot[sum(lengths) * heads :] = len(source) - 1
        self._to_rows = to_device(slot, device), to_device(source, device)
        self._to_slots = tuple(to_device(index, device) for index in _for_three_parts(source, slot, heads))

    def attend(self, qkv: Tensor, dropout: float, window: int | None = None) -> Tensor:
        size = qkv.shape[-1]
        slots = _Copy.apply(qkv.reshape(-1, size), *self._to_slots).view(3, -1, size)
        shapes = [(len(real), self._heads, real.shape[1], size) for real in self._real]
        biases = [hiding(real, window, qkv.dtype) for real in self._real]
        if qkv.is_cpu and (dropout or qkv.requires_grad):
            # Without a window, only the last few keys can be hidden.
            tails = biases if window else [bias[..., -CPU_WIDTH_STEP:] for bias in biases]
            outputs = ProductAttention.apply(slots, shapes, tails, dropout)
        else:
            outputs = _fused_attention(slots, shapes, biases, dropout)
        rows: Tensor = _Copy.apply(outputs, *self._to_rows)
        return rows.view(-1, self._heads, size)


def _fused_attention(slots: Tensor, shapes: Sequence[Shape], biases: Sequence[Tensor], dropout: float) -> Tensor:
    *blocks, last = slots.split([*(texts * heads * width for texts, heads, width, _ in shapes), 1], dim=1)
    outputs = []
    for block, shape, bias in zip(blocks, shapes, biases, strict=True):
        query, key, value = block.view(3, *shape)
        outputs.append(F.scaled_dot_product_attention(query, key, value, bias, dropout).flatten(0, 2))
    return torch.cat([*outputs, torch.zeros_like(last[0])])


def _similar_lengths(lengths: Sequence[int], heads: int, device: torch.device) -> Iterator[tuple[int, list[int]]]:
    """Each block's width and texts."""
    step = CPU_WIDTH_STEP if device.type == "cpu" else GPU_WIDTH_STEP
    widths = [length + -length % step for length in lengths]
    for width, group in groupby(sorted(range(len(widths)), key=widths.__getitem__), key=widths.__getitem__):
        members = list(group)
        most = max(1, MOST_SCORES_IN_CPU_BLOCK // (heads * width**2)) if device.type == "cpu" else len(members)
        for texts in batched(members, most, strict=False):
            yield width, list(texts)


def _for_three_parts(
    source: NDArray[np.int64], slot: NDArray[np.int64], heads: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The same indices, between rows of (tokens, 3, heads) and of (3, slots)."""
    part = np.arange(3)[:, None]
    tokens, head = np.divmod(source, heads)
    return ((3 * tokens + part) * heads + head).ravel(), (slot.reshape(-1, 1, heads) + part * len(source)).ravel()


class _Copy(torch.autograd.Function):
    """`rows[there]`, whose gradient is `gradient[back]`, where autograd would scatter and add."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, there: Tensor, back: Tensor) -> Tensor:
        ctx.back = back
        return rows.index_select(0, there)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient.contiguous().index_select(0, ctx.back), None, None
