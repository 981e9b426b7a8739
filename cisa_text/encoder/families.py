"""What the packed path must know of each model family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from cisa_text.encoder.layers import Layer, Residual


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
    # Given the base model, if its layers are BERT's. Otherwise its own forward pass runs.
    layers: Callable[[Any], list[Layer]] | None = None
    positions: Callable[[NDArray[np.int32], int], NDArray[np.integer]] = _from_zero
    # Given the config. Otherwise the pooled state is the first token's.
    pools_by_mean: Callable[[Any], bool] = lambda _: False


def _bert_layers(base: Any) -> list[Layer]:
    def parts(layer: Any) -> Layer:
        own = layer.attention.self
        first, second = (Residual(m.dense, m.dropout, m.LayerNorm) for m in (layer.attention.output, layer.output))
        return Layer(
            own.num_attention_heads, own.query, own.key, own.value, own.dropout, first, layer.intermediate, second
        )

    return list(map(parts, base.encoder.layer))


def _distilbert_layers(base: Any) -> list[Layer]:
    def parts(layer: Any) -> Layer:
        own, ffn = layer.attention, layer.ffn
        first = Residual(own.out_lin, None, layer.sa_layer_norm)
        second = Residual(ffn.lin2, ffn.dropout, layer.output_layer_norm)
        expand = nn.Sequential(ffn.lin1, ffn.activation)
        return Layer(own.n_heads, own.q_lin, own.k_lin, own.v_lin, own.dropout, first, expand, second)

    return list(map(parts, base.transformer.layer))


def _roberta_head(model: Any) -> list[nn.Module]:
    head = model.classifier
    return [head.dropout, head.dense, nn.Tanh(), head.dropout, head.out_proj]


_ROBERTA = Family(_roberta_head, _bert_layers, _after_pad_id)

FAMILIES = {
    "bert": Family(lambda m: [m.bert.pooler.dense, nn.Tanh(), m.dropout, m.classifier], _bert_layers),
    "distilbert": Family(lambda m: [m.pre_classifier, nn.ReLU(), m.dropout, m.classifier], _distilbert_layers),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "modernbert": Family(
        lambda m: [m.head, m.drop, m.classifier], pools_by_mean=lambda c: c.classifier_pooling == "mean"
    ),
}
