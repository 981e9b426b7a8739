"""Where a run gets its classifier and its pooled texts."""

from collections.abc import Callable, Sequence

import pandas as pd
import torch
from torch import Tensor

from cisa_text.encoder.classifier import Classifier
from cisa_text.encoder.loading import load_pretrained
from cisa_text.settings import Settings
from cisa_text.training.descent import copy_into
from cisa_text.training.seeds import reseed


class Encoders:
    """Anew for each run."""

    def load(self, settings: Settings, classes: Sequence[str]) -> Classifier:
        reseed(settings.seed)
        return load_pretrained(settings.model, classes, settings.max_length)

    def pooled(self, texts: pd.DataFrame, encode: Callable[[pd.DataFrame], Tensor]) -> Tensor:
        return encode(texts)


class SharedEncoder(Encoders):
    """One frozen encoder for many runs, which then differ in the head alone. Each text is pooled once."""

    def __init__(self) -> None:
        self._loaded_for: tuple[object, ...] = ()
        self._rows: dict[tuple[str, str], Tensor] = {}

    def load(self, settings: Settings, classes: Sequence[str]) -> Classifier:
        if self._loaded_for != (settings.seed, *classes):  # all that a new head depends on
            self._classifier = super().load(settings, classes)
            self._new_head = [parameter.detach().clone() for parameter in self._classifier.head_parameters()]
            self._loaded_for = (settings.seed, *classes)
        copy_into(self._classifier.head_parameters(), self._new_head)
        self._classifier.zero_grad()
        return self._classifier

    def pooled(self, texts: pd.DataFrame, encode: Callable[[pd.DataFrame], Tensor]) -> Tensor:
        keys = list(zip(texts.text.tolist(), texts.pair.tolist(), strict=True))
        if new := [key for key in dict.fromkeys(keys) if key not in self._rows]:
            self._rows.update(zip(new, encode(pd.DataFrame(new, columns=["text", "pair"])), strict=True))
        return torch.stack([self._rows[key] for key in keys])
