"""What every kind of stream offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from cisa_text.encoder.transfer import to_device

# Finite, so that a spare slot with nothing in its window gives no NaN.
HIDDEN = -1e30


class Stream(ABC):
    def __init__(self, lengths: Sequence[int], device: torch.device, filler: int = 0) -> None:
        """`filler` tokens follow the texts. Nothing reads their states."""
        self.lengths, self.filler, self.device = np.asarray(lengths), filler, device
        self.starts = self.lengths.cumsum() - self.lengths

    @abstractmethod
    def attend(self, qkv: Tensor, dropout: float, window: int | None = None) -> Tensor:
        """From (tokens, 3, heads, size), which holds the queries, keys and values, to (tokens, heads, size)."""

    def first_tokens(self, states: Tensor) -> Tensor:
        return states.index_select(0, to_device(self.starts, self.device))

    def means(self, states: Tensor) -> Tensor:
        *texts, _ = states.split([*self.lengths.tolist(), self.filler])
        return torch.stack([text.float().mean(0) for text in texts])

    def padded(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The states as (texts, longest, width), and which of those places hold a token of the text."""
        places = np.arange(self.lengths.max())
        real = places < self.lengths[:, None]
        rows = states.index_select(0, to_device((self.starts[:, None] + places * real).ravel(), self.device))
        return rows.unflatten(0, real.shape), to_device(real, self.device)


def hiding(real: Tensor, window: int | None, dtype: torch.dtype) -> Tensor:
    """What hides the keys that are not `real`, or outside a sliding window, when added to the attention scores."""
    visible = real[:, None, None, :]
    if window is not None:
        places = torch.arange(real.shape[1], device=real.device)
        visible = visible & ((places[:, None] - places).abs() < window)
    return torch.full_like(visible, HIDDEN, dtype=dtype).masked_fill_(visible, 0)
