"""The fast path: a batch runs as one stream of tokens, without padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from cisa_text.encoder.classifier import Classifier, Outputs
from cisa_text.encoder.families import FAMILIES
from cisa_text.encoder.onednn import use_onednn
from cisa_text.encoder.streams import open_stream
from cisa_text.encoder.streams.interface import STREAM_ATTENTION
from cisa_text.encoder.tokens import Tokens
from cisa_text.encoder.transfer import to_device


class PackedClassifier(Classifier):
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.family = FAMILIES[model.config.model_type]
        super().__init__(model, tokenizer, self.family.head(model))
        if self.family.layers is None:
            model.set_attn_implementation(STREAM_ATTENTION)
        model.base_model.get_submodule("embeddings").register_forward_hook(_to_autocast_dtype)
        use_onednn(model)

    @staticmethod
    def supports(model: PreTrainedModel) -> bool:
        return model.config.model_type in FAMILIES and not getattr(model.config, "is_decoder", False)

    def pool(self, texts: Sequence[Tokens]) -> Tensor:
        base, config = self.model.base_model, self.model.config
        heads, training = config.num_attention_heads, self.training or torch.is_grad_enabled()
        stream = open_stream(list(map(len, texts)), heads, config.hidden_size // heads, self.device, training)
        inputs = self._inputs(texts, stream.filler)
        if self.family.layers is None:
            states = base(**inputs, stream=stream).last_hidden_state.squeeze(0)
            return stream.means(states) if self.family.pools_by_mean(config) else stream.first_tokens(states)
        *layers, last = self.family.layers(base)
        states = base.get_submodule("embeddings")(**inputs).squeeze(0)
        for layer in layers:
            states = layer.all_tokens(states, stream)
        return last.first_tokens(states, stream)  # all that the head reads

    def head(self, pooled: Tensor) -> Outputs:
        phi = nn.Sequential(*self.head_layers[:-1])(pooled)
        return Outputs(phi, self.head_layers[-1](phi))

    def predict_in_bf16(self) -> None:
        """Rounds the encoder's matrices once, where autocast would at every call."""
        super().predict_in_bf16()
        for layer in set(self.modules()) - set(self.head_linears):
            if isinstance(layer, nn.Linear):
                layer.bfloat16()

    def _inputs(self, texts: Sequence[Tokens], filler: int) -> dict[str, Tensor]:
        positions = [self.family.positions(text[:, 0], self.model.config.pad_token_id) for text in texts]
        columns = np.column_stack([np.concatenate(texts), np.concatenate(positions)])
        rows = to_device(np.pad(columns, [(0, filler), (0, 0)]).T.astype(np.int64, order="C"), self.device)
        ids, segments, places = rows[:, None]
        has_segments = hasattr(self.model.config, "type_vocab_size")
        return {"input_ids": ids, "position_ids": places} | ({"token_type_ids": segments} if has_segments else {})


def _to_autocast_dtype(module: nn.Module, args: object, states: Tensor) -> Tensor:
    """Left in fp32, a CPU's residual stream would be converted before and after every linear layer."""
    return states.bfloat16() if torch.is_autocast_enabled(states.device.type) else states
