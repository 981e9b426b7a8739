"""A stream's attention, plugged into a stock forward pass through `AttentionInterface`."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from cisa_text.encoder.streams.contract import Stream

STREAM_ATTENTION = "cisa_text_stream"


def stream_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    stream: Stream,
    dropout: float = 0.0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Takes (1, heads, tokens, size), and returns (1, tokens, heads, size)."""
    qkv = torch.stack([states.squeeze(0).transpose(0, 1) for states in (query, key, value)], dim=1)
    return stream.attend(qkv, dropout, sliding_window)[None], None


AttentionInterface.register(STREAM_ATTENTION, stream_attention)
