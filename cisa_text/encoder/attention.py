"""Attention over a stream of texts, plugged into stock models through `AttentionInterface`."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AttentionInterface

from cisa_text.encoder.flash import FlashStream
from cisa_text.encoder.kernels import dropout_mask
from cisa_text.encoder.stream import CPU_WIDTH_STEP, Block, Stream

STREAM_ATTENTION = "cisa_text_stream"


class LoneText:
    """A stream of one text to predict, which needs no filler and no rearranging."""

    def __init__(self, length: int, device: torch.device) -> None:
        self._block = Block(torch.ones(1, length, dtype=torch.bool, device=device))
        self.starts = torch.zeros(1, dtype=torch.long, device=device)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, scaling: float, dropout: float, window: int | None
    ) -> Tensor:
        """Takes and returns (tokens, heads, size)."""
        query, key, value = (states.transpose(0, 1)[None] for states in (query, key, value))
        bias = self._block.bias(self._block.width, window, query.dtype) if window else None
        return F.scaled_dot_product_attention(query, key, value, bias, dropout, scale=scaling)[0].transpose(0, 1)


def stream_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    stream: Stream | FlashStream | LoneText,
    first_tokens_only_in: nn.Module | None,
    scaling: float,
    dropout: float = 0.0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Each text attends to itself alone. Takes (1, heads, tokens, size); returns (1, tokens, heads, size)."""
    query, key, value = (states.squeeze(0).transpose(0, 1) for states in (query, key, value))
    if not isinstance(stream, Stream):
        return stream.attend(query, key, value, scaling, dropout, sliding_window)[None], None
    first_only = module is first_tokens_only_in
    queries = stream.first_tokens_to_blocks(query) if first_only else stream.to_blocks(query)
    outputs = [
        _attend(q, k, v, block, sliding_window, scaling, dropout)
        for block, q, k, v in zip(stream.blocks, queries, stream.to_blocks(key), stream.to_blocks(value), strict=True)
    ]
    rows = stream.first_tokens_from_blocks(outputs) if first_only else stream.from_blocks(outputs)
    return rows[None], None


def _attend(
    query: Tensor, key: Tensor, value: Tensor, block: Block, window: int | None, scaling: float, dropout: float
) -> Tensor:
    bias = block.bias(query.shape[1], window, query.dtype)
    if not (query.is_cpu and (dropout or query.requires_grad)):
        query, key, value = (states.unflatten(0, (block.texts, -1)) for states in (query, key, value))
        return F.scaled_dot_product_attention(query, key, value, bias, dropout, scale=scaling).flatten(0, 1)
    # torch's fused CPU kernel has no dropout, and its backward pass is slower than these products.
    scores = torch.bmm(query * scaling, key.mT)
    # Unseen by autograd, as a constant changes no gradient. Without a window, only the last few keys can be hidden.
    first = 0 if window else -CPU_WIDTH_STEP
    scores.detach().unflatten(0, (block.texts, -1))[..., first:].add_(bias[..., first:])
    weights = scores.softmax(-1)
    return torch.bmm(weights * dropout_mask(weights, dropout) if dropout else weights, value)


AttentionInterface.register(STREAM_ATTENTION, stream_attention)
