"""The layer that BERT and its relatives share, run on a stream with the stock model's own modules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from cisa_text.encoder.dropout import add_dropped
from cisa_text.encoder.lora import adapted_weight
from cisa_text.encoder.onednn import linear
from cisa_text.encoder.streams import Stream


@dataclass(frozen=True)
class Residual:
    """norm(states + dropout(dense(update)))"""

    dense: nn.Module
    dropout: nn.Dropout | None
    norm: nn.Module

    def __call__(self, states: Tensor, update: Tensor) -> Tensor:
        normed: Tensor = self.norm(add_dropped(states, self.dense(update), _share(self.dropout)))
        return normed


@dataclass(frozen=True)
class Layer:
    heads: int
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    attention_dropout: nn.Dropout
    after_attention: Residual
    expand: Callable[[Tensor], Tensor]  # the feed-forward network, up to its activation
    after_expanding: Residual

    def all_tokens(self, states: Tensor, stream: Stream) -> Tensor:
        qkv = _together([self.query, self.key, self.value], states).view(len(states), 3, self.heads, -1)
        return self._finish(states, stream.attend(qkv, _share(self.attention_dropout)))

    def first_tokens(self, states: Tensor, stream: Stream) -> Tensor:
        """With one query a text, no token needs a key or a value.

        q·(Kx + b) is (Kᵀq)·x + q·b, and Σ w·(Vx + b) is V(Σ w·x) + (Σ w)·b.
        """
        firsts, (texts, real) = stream.first_tokens(states), stream.padded(states)
        query = self.query(firsts).view(len(firsts), self.heads, -1)
        with torch.autocast(states.device.type, enabled=False):  # too little work to repay a cast or a new kernel
            texts, query = texts.float(), query.float() * query.shape[-1] ** -0.5
            (key, key_bias), (value, value_bias) = self._by_head(self.key), self._by_head(self.value)
            scores = torch.einsum("ths,hsw->thw", query, key) @ texts.mT + (query * key_bias).sum(-1, keepdim=True)
            weights = self.attention_dropout(scores.where(real[:, None], -torch.inf).softmax(-1))
            attended = torch.einsum("thw,hsw->ths", weights @ texts, value) + weights.sum(-1, keepdim=True) * value_bias
        return self._finish(firsts, attended)

    def _by_head(self, layer: nn.Linear) -> tuple[Tensor, ...]:
        return tuple(part.float().unflatten(0, (self.heads, -1)) for part in (adapted_weight(layer), layer.bias))

    def _finish(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self.after_attention(states, attended.flatten(1))
        return self.after_expanding(states, self.expand(states))


def _together(layers: Sequence[nn.Linear], states: Tensor) -> Tensor:
    """The layers' outputs side by side: as one product, unless the weights are adapted or larger than the outputs."""
    if len(states) < states.shape[1] or not all(isinstance(layer, nn.Linear) for layer in layers):
        return torch.cat([layer(states) for layer in layers], dim=1)
    return linear(states, torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers]))


def _share(dropout: nn.Dropout | None) -> float:
    return dropout.p if dropout and dropout.training else 0.0
