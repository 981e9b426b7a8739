"""A batch as one stream of tokens, in which attention sees each text alone. Each kind suits some hardware."""

from collections.abc import Sequence

import torch

from cisa_text.encoder.streams.blocks import BlockStream
from cisa_text.encoder.streams.contract import Stream
from cisa_text.encoder.streams.flash import FlashStream
from cisa_text.encoder.streams.runs import RunStream

__all__ = ["Stream", "open_stream"]


def open_stream(lengths: Sequence[int], heads: int, head_size: int, device: torch.device, training: bool) -> Stream:
    if FlashStream.supports(device, head_size):
        return FlashStream(lengths, device)
    if not training and RunStream.supports(device, len(lengths)):
        return RunStream(lengths, device)
    return BlockStream(lengths, heads, device)
