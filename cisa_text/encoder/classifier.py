"""A Hugging Face classifier in two halves: tokens → pooled state, and pooled state → φ and logits."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from cisa_text.encoder.dropout import use_window_dropout
from cisa_text.encoder.tokens import Tokens, token_budget_batches, tokenize

# Enough for full-speed matrix products; on a CPU, few enough for the activations to stay in cache.
CPU_TOKENS_AT_ONCE = 2000
GPU_TOKENS_AT_ONCE = 32_000


class Outputs(NamedTuple):
    phi: Tensor  # the input of the last Linear
    logits: Tensor


def probabilities(logits: Tensor) -> NDArray[np.float64]:
    """In float64, where confident predictions do not round to a tie."""
    return logits.cpu().double().softmax(1).numpy()


class Classifier(nn.Module, ABC):
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, head: Sequence[nn.Module]) -> None:
        super().__init__()
        self.model = model
        self.tokenizer = tokenizer
        self.head_layers = list(head)  # a plain list: the model already owns these
        self._encodes_in_bf16 = False
        use_window_dropout(model)

    @abstractmethod
    def pool(self, texts: Sequence[Tokens]) -> Tensor:
        """One row a text: the state that enters the model's own dense layer."""

    @abstractmethod
    def head(self, pooled: Tensor) -> Outputs:
        """The dense layer and the last Linear."""

    def forward(self, inputs: Sequence[Tokens] | Tensor, bf16: bool = False) -> Outputs:
        """Classify texts, or their pooled states. The head always runs in fp32."""
        if not isinstance(inputs, Tensor):
            with torch.autocast(self.device.type, torch.bfloat16, enabled=bf16):
                inputs = self.pool(inputs)
        return self.head(inputs.to(self.device, torch.float32))

    @torch.no_grad()
    def encode(self, texts: Sequence[Tokens], advance: Callable[[int], object] | None = None) -> Tensor:
        """Pool any number of texts, without dropout. `advance` hears how many each batch held."""
        self.set_dropout(False)
        pooled = torch.empty(len(texts), self.pooled_size)
        budget = CPU_TOKENS_AT_ONCE if self.device.type == "cpu" else GPU_TOKENS_AT_ONCE
        for batch in token_budget_batches(texts, budget):
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self._encodes_in_bf16):
                pooled[batch] = self.pool([texts[index] for index in batch]).float().cpu()
            if advance:
                advance(len(batch))
        return pooled

    @torch.no_grad()
    def classify(self, pooled: Tensor) -> Outputs:
        """The head, without dropout."""
        self.set_dropout(False)
        return self.forward(pooled)

    def read(self, texts: Sequence[str], pairs: Sequence[str], advance: Callable[[int], object] | None) -> Outputs:
        return self.classify(self.encode(tokenize(self.tokenizer, texts, pairs), advance))

    def set_dropout(self, on: bool) -> None:
        if self.training != on:
            self.train(on)  # which visits every module

    def predict_in_bf16(self) -> None:
        """From now on. The classifier is then no longer fit to train or to save."""
        self._encodes_in_bf16 = True

    def head_parameters(self) -> list[nn.Parameter]:
        return list(nn.ModuleList(self.head_layers).parameters())

    def encoder_digest(self) -> str:
        """Of the weights that a pretrained model brings: not the head's, nor any adapter's."""
        digest, head = hashlib.sha256(), set(self.head_parameters())
        for name, parameter in self.named_parameters():
            if parameter not in head and ".lora_" not in name:
                digest.update(parameter.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def trained_parameters(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    def freeze_encoder(self) -> None:
        self.requires_grad_(False)
        nn.ModuleList(self.head_layers).requires_grad_(True)

    @property
    def head_linears(self) -> list[nn.Linear]:
        return [layer for layer in nn.ModuleList(self.head_layers).modules() if isinstance(layer, nn.Linear)]

    @property
    def last_linear(self) -> nn.Linear:
        return self.head_linears[-1]

    @property
    def pooled_size(self) -> int:
        return self.head_linears[0].in_features

    @property
    def phi_size(self) -> int:
        return self.last_linear.in_features

    @property
    def device(self) -> torch.device:
        return self.model.device
