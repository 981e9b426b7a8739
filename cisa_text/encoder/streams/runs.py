"""For prediction, where texts come sorted by length: each run of equal lengths is attended in place."""

from itertools import groupby

import torch
from torch import Tensor
from torch.nn import functional as F

from cisa_text.encoder.streams.contract import Stream, hiding


class RunStream(Stream):
    @staticmethod
    def supports(device: torch.device, texts: int) -> bool:
        """In bf16 each length would compile a kernel, and on a GPU one more call costs more than much padding."""
        return not torch.is_autocast_enabled("cpu") if device.type == "cpu" else texts == 1

    def attend(self, qkv: Tensor, dropout: float, window: int | None = None) -> Tensor:
        runs = [(len(list(texts)), length) for length, texts in groupby(self.lengths.tolist())]
        outputs = []
        for (texts, length), rows in zip(runs, qkv.split([texts * length for texts, length in runs]), strict=True):
            query, key, value = rows.unflatten(0, (texts, length)).permute(2, 0, 3, 1, 4)
            bias = hiding(rows.new_ones(1, length, dtype=torch.bool), window, qkv.dtype) if window else None
            outputs.append(
                F.scaled_dot_product_attention(query, key, value, bias, dropout).transpose(1, 2).flatten(0, 1)
            )
        return torch.cat(outputs)
