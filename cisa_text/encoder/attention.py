"""Attention over a stream of texts, plugged into stock models through `AttentionInterface`."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AttentionInterface

from cisa_text.encoder.flash import FlashStream
from cisa_text.encoder.kernels import keep_mask
from cisa_text.encoder.stream import Block, Stream

STREAM_ATTENTION = "cisa_text_stream"
# Finite, so that a spare slot with nothing in its window gives no NaN.
HIDDEN = -1e30


def stream_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    stream: Stream | FlashStream,
    first_tokens_only_in: nn.Module | None,
    scaling: float,
    dropout: float = 0.0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Each text attends to itself alone. Takes (1, heads, tokens, size); returns (1, tokens, heads, size)."""
    query, key, value = (states.squeeze(0).transpose(0, 1) for states in (query, key, value))
    if isinstance(stream, FlashStream):
        return stream.attend(query, key, value, scaling, dropout, sliding_window)[None], None
    first_only = module is first_tokens_only_in
    queries = stream.first_tokens_to_blocks(query) if first_only else stream.to_blocks(query)
    outputs = [
        _attend(q, k, v, _bias(block, sliding_window, q), scaling, dropout)
        for block, q, k, v in zip(stream.blocks, queries, stream.to_blocks(key), stream.to_blocks(value), strict=True)
    ]
    rows = stream.first_tokens_from_blocks(outputs) if first_only else stream.from_blocks(outputs)
    return rows[None], None


def _bias(block: Block, sliding_window: int | None, query: Tensor) -> Tensor:
    visible = block.real[:, None, None, :]
    if sliding_window is not None:
        positions = torch.arange(block.width, device=query.device)
        visible = visible & ((positions[: query.shape[2], None] - positions).abs() < sliding_window)
    return (~visible).to(query.dtype) * HIDDEN


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, scaling: float, dropout: float) -> Tensor:
    if not (query.is_cpu and (dropout or query.requires_grad)):
        return F.scaled_dot_product_attention(query, key, value, bias, dropout, scale=scaling)
    # torch's fused CPU kernel has no dropout, and its backward pass is slower than these products.
    weights = ((query * scaling) @ key.mT).add_(bias).softmax(-1)
    if not dropout:
        return weights @ value
    return ((weights * keep_mask(weights, dropout)) @ value) / (1 - dropout)


AttentionInterface.register(STREAM_ATTENTION, stream_attention)
