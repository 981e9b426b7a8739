"""What the packed path must know of each model family. The forward pass stays the stock model's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn


def _from_zero(ids: NDArray[np.int32], pad_id: int) -> NDArray[np.integer]:
    return np.arange(len(ids))


def _after_pad_id(ids: NDArray[np.int32], pad_id: int) -> NDArray[np.integer]:
    counted = ids != pad_id
    positions: NDArray[np.integer] = pad_id + counted.cumsum() * counted
    return positions


@dataclass(frozen=True)
class Family:
    # The layers from the pooled state to the logits, given the model.
    head: Callable[[Any], list[nn.Module]]
    # Given the base model: its last attention, and the module after it from which tokens no longer mix.
    last_attention: Callable[[Any], tuple[nn.Module, nn.Module]] | None = None
    positions: Callable[[NDArray[np.int32], int], NDArray[np.integer]] = _from_zero
    # Given the config. Otherwise the pooled state is the first token's.
    pools_by_mean: Callable[[Any], bool] = lambda _: False


def _bert_last_attention(base: Any) -> tuple[nn.Module, nn.Module]:
    attention = base.encoder.layer[-1].attention
    return attention.self, attention.output


def _distilbert_last_attention(base: Any) -> tuple[nn.Module, nn.Module]:
    layer = base.transformer.layer[-1]
    return layer.attention, layer.sa_layer_norm


def _roberta_head(model: Any) -> list[nn.Module]:
    head = model.classifier
    return [head.dropout, head.dense, nn.Tanh(), head.dropout, head.out_proj]


_ROBERTA = Family(_roberta_head, _bert_last_attention, _after_pad_id)

FAMILIES = {
    "bert": Family(lambda m: [m.bert.pooler.dense, nn.Tanh(), m.dropout, m.classifier], _bert_last_attention),
    "distilbert": Family(lambda m: [m.pre_classifier, nn.ReLU(), m.dropout, m.classifier], _distilbert_last_attention),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "modernbert": Family(
        lambda m: [m.head, m.drop, m.classifier], pools_by_mean=lambda c: c.classifier_pooling == "mean"
    ),
}
