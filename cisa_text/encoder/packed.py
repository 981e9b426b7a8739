"""The fast path: a batch runs through the stock model as one stream of tokens."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from cisa_text.encoder.attention import STREAM_ATTENTION, LoneText
from cisa_text.encoder.classifier import Classifier, Outputs
from cisa_text.encoder.families import FAMILIES
from cisa_text.encoder.flash import FlashStream
from cisa_text.encoder.kernels import use_fast_layers
from cisa_text.encoder.stream import Stream, filler_length
from cisa_text.encoder.tokens import Tokens, to_device


class PackedClassifier(Classifier):
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.family = FAMILIES[model.config.model_type]
        super().__init__(model, tokenizer, self.family.head(model))
        model.set_attn_implementation(STREAM_ATTENTION)
        model.base_model.get_submodule("embeddings").register_forward_hook(_to_autocast_dtype)
        use_fast_layers(model, linear=True)

    @staticmethod
    def supports(model: PreTrainedModel) -> bool:
        return model.config.model_type in FAMILIES and not getattr(model.config, "is_decoder", False)

    def pool(self, texts: Sequence[Tokens]) -> Tensor:
        lengths = [len(text) for text in texts]
        stream, filler = self._stream(lengths)
        starts = stream.starts[: len(texts)]

        def last_states(first_tokens_only_in: nn.Module | None = None) -> Tensor:
            inputs = self._inputs(texts, filler)
            outputs = self.model.base_model(**inputs, stream=stream, first_tokens_only_in=first_tokens_only_in)
            return torch.squeeze(outputs.last_hidden_state, 0)

        if self.family.pools_by_mean(self.model.config):
            return torch.stack([text.float().mean(0) for text in last_states().split([*lengths, filler])[:-1]])
        if self.family.last_attention is None:
            return last_states()[starts]
        # The head reads only each text's first token, so the last layer computes no other.
        attention, after = self.family.last_attention(self.model.base_model)
        with after.register_forward_pre_hook(lambda _, args: tuple(states[:, starts] for states in args)):
            return last_states(first_tokens_only_in=attention)

    def head(self, pooled: Tensor) -> Outputs:
        phi = nn.Sequential(*self.head_layers[:-1])(pooled)
        return Outputs(phi, self.head_layers[-1](phi))

    def predict_in_bf16(self) -> None:
        """Rounds the encoder's matrices once, where autocast would at every call."""
        super().predict_in_bf16()
        for layer in set(self.modules()) - set(self.head_linears):
            if isinstance(layer, nn.Linear):
                layer.bfloat16()

    def _stream(self, lengths: Sequence[int]) -> tuple[Stream | FlashStream | LoneText, int]:
        """And the length of its filler."""
        if len(lengths) == 1 and not (torch.is_grad_enabled() or self.training or torch.is_autocast_enabled("cpu")):
            return LoneText(lengths[0], self.device), 0
        heads, filler = self.model.config.num_attention_heads, filler_length(sum(lengths))
        if FlashStream.supports(self.device, self.model.config.hidden_size // heads):
            return FlashStream([*lengths, filler], self.device), filler
        return Stream([*lengths, filler], heads, self.device), filler

    def _inputs(self, texts: Sequence[Tokens], filler: int) -> dict[str, Tensor]:
        positions = [self.family.positions(text[:, 0], self.model.config.pad_token_id) for text in texts]
        columns = np.column_stack([np.concatenate(texts), np.concatenate(positions)])
        rows = to_device(np.pad(columns, [(0, filler), (0, 0)]).T.astype(np.int64, order="C"), self.device)
        return dict(zip(("input_ids", "token_type_ids", "position_ids"), rows[:, None], strict=True))


def _to_autocast_dtype(module: nn.Module, args: object, states: Tensor) -> Tensor:
    """Left in fp32, the residual stream would be converted before and after every linear layer."""
    return states.bfloat16() if torch.is_autocast_enabled(states.device.type) else states
