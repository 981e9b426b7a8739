"""For prediction, where texts come sorted by length: each run of equal lengths is attended in place."""

from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor
from torch.nn import functional as F

from cisa_text.encoder.onednn import filler_length
from cisa_text.encoder.streams.contract import Stream, hiding


class RunStream(Stream):
    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        super().__init__(lengths, device, filler_length(sum(lengths), device))
        parts = filter(None, [*lengths, self.filler])
        self._runs = [(len(list(texts)), length) for length, texts in groupby(parts)]

    @staticmethod
    def supports(device: torch.device, texts: int) -> bool:
        """In bf16 each length would compile a kernel, and on a GPU one more call costs more than much padding."""
        return not torch.is_autocast_enabled("cpu") if device.type == "cpu" else texts == 1

    def attend(self, qkv: Tensor, dropout: float, window: int | None = None) -> Tensor:
        outputs, sizes = [], [texts * length for texts, length in self._runs]
        for (texts, length), rows in zip(self._runs, qkv.split(sizes), strict=True):
            query, key, value = rows.unflatten(0, (texts, length)).permute(2, 0, 3, 1, 4)
            bias = hiding(rows.new_ones(1, length, dtype=torch.bool), window, qkv.dtype) if window else None
            attended = F.scaled_dot_product_attention(query, key, value, bias, dropout)
            outputs.append(attended.transpose(1, 2).flatten(0, 1))
        return torch.cat(outputs)
