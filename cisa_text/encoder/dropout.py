"""Dropout for a CPU, where torch's own is slow."""

from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

FEWEST_DRAWS = 2**22


def dropout_mask(like: Tensor, drop: float) -> Tensor:
    """Zeros, in a share `drop`, and 1 / (1 − drop) elsewhere.

    It is a window, at a random place, on a long row of independent draws. So no step draws or stores a mask.
    """
    row = _draws(max(FEWEST_DRAWS, 2 << like.numel().bit_length()), drop, like.dtype)
    start = int(torch.randint(len(row) - like.numel(), ()))
    return row[start : start + like.numel()].view(like.shape)


@lru_cache(maxsize=8)
def _draws(count: int, drop: float, dtype: torch.dtype) -> Tensor:
    """Always the same, so that torch's seed alone governs the masks."""
    kept = torch.rand(count, generator=torch.Generator().manual_seed(0)) >= drop
    return kept.to(dtype).div_(1 - drop or 1)


class WindowDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and self.training and self.p):
            return super().forward(input)
        return input * dropout_mask(input, self.p)


def add_dropped(states: Tensor, update: Tensor, drop: float) -> Tensor:
    """states + dropout(update), in one pass on a CPU."""
    if update.is_cpu and drop:
        return states.addcmul(update, dropout_mask(update, drop))
    return states + F.dropout(update, drop)


def use_window_dropout(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Dropout:
            module.__class__ = WindowDropout
