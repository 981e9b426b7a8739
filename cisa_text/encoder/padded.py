"""The general path: any other encoder runs as it is, on chunks of texts of similar length."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from cisa_text.encoder.classifier import Classifier, Outputs
from cisa_text.encoder.tokens import Tokens, tokenize
from cisa_text.encoder.transfer import to_device
from cisa_text.errors import InputError

# The padding that a chunk may hold: about what one more pass through the model costs.
CPU_SPARE_TOKENS = 64
GPU_SPARE_TOKENS = 2048


class PaddedClassifier(Classifier):
    """Knows nothing of the model's code. Hooks on the head's Linear layers read and replace their inputs."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        super().__init__(model, tokenizer, head=[])
        self._short, longer = tokenize(tokenizer, ["a a a", "a " * 12])
        self.eval()
        with torch.no_grad():
            self.head_layers = self._find_head()
            # A few models, such as FNet and ConvBERT, let padding change the result. They get none.
            alone, padded = self._pool_chunk([self._short]), self._pool_chunk([self._short, longer])
            self._ignores_padding = torch.allclose(alone[0], padded[0], atol=1e-4)

    def pool(self, texts: Sequence[Tokens]) -> Tensor:
        chunks = list(self._chunks(texts))
        pooled = torch.cat([self._pool_chunk([texts[index] for index in chunk]) for chunk in chunks])
        return pooled[to_device(np.concatenate(chunks).argsort(), self.device)]

    def head(self, pooled: Tensor) -> Outputs:
        # The head has no entrance of its own, so `pooled` takes the place of a short text's state.
        dense, last = self.head_linears[0], self.last_linear
        phi: list[Tensor] = []
        with (
            dense.register_forward_pre_hook(lambda *_: (pooled,)),
            last.register_forward_pre_hook(lambda _, args: phi.append(args[0])),
        ):
            logits = self._run([self._short])
        return Outputs(phi[0], logits)

    def _chunks(self, texts: Sequence[Tokens]) -> Iterator[list[int]]:
        allowed = (CPU_SPARE_TOKENS if self.device.type == "cpu" else GPU_SPARE_TOKENS) * self._ignores_padding
        chunk: list[int] = []
        for index in sorted(range(len(texts)), key=lambda index: -len(texts[index])):
            if chunk and sum(len(texts[chunk[0]]) - len(texts[other]) for other in [*chunk, index]) > allowed:
                yield chunk
                chunk = []
            chunk.append(index)
        yield chunk

    def _pool_chunk(self, texts: Sequence[Tokens]) -> Tensor:
        pooled: list[Tensor] = []
        with self.head_linears[0].register_forward_pre_hook(lambda _, args: pooled.append(args[0])):
            self._run(texts)
        return pooled[0]

    def _run(self, texts: Sequence[Tokens]) -> Tensor:
        tensors = [torch.from_numpy(text).long() for text in texts]
        side = self.tokenizer.padding_side
        ids, segments = to_device(pad_sequence(tensors, True, -1, side), self.device).unbind(-1)
        inputs = {"input_ids": ids.where(ids >= 0, self.tokenizer.pad_token_id), "attention_mask": (ids >= 0).long()}
        if "token_type_ids" in self.tokenizer.model_input_names:
            inputs["token_type_ids"] = segments.clamp(min=0)
        logits: Tensor = self.model(**inputs).logits
        return logits

    def _find_head(self) -> list[nn.Module]:
        """The last layers with weights, as far back as they take one row a text."""
        head: list[nn.Module] = []

        def note(layer: nn.Module, args: tuple[Tensor, ...]) -> None:
            per_text = bool(args) and isinstance(args[0], Tensor) and args[0].dim() == 2 and len(args[0]) == 1
            head[:] = [*head, layer] if per_text and (head or isinstance(layer, nn.Linear)) else []

        with ExitStack() as hooks:
            for layer in self.model.modules():
                if list(layer.parameters(recurse=False)):
                    hooks.enter_context(layer.register_forward_pre_hook(note))
            self._run([self._short])
        if not head:
            raise InputError(
                f"{self.model.name_or_path} has no head that reads one state a text. Choose an encoder with --model."
            )
        return head
