"""Pooled states on disk, so that a frozen encoder reads each text once."""

import hashlib
import json
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from cisa_text.encoder.classifier import Classifier
from cisa_text.encoder.tokens import Tokens
from cisa_text.store import Store

TEXTS_BETWEEN_SAVES = 512
# Settings that name the model or its classes, and have no effect on the pooled state.
NOT_IN_KEY = {"_name_or_path", "architectures", "id2label", "label2id", "problem_type", "transformers_version"}


class FeatureCache:
    """One store for each set of encoder weights. A row's key is its tokens: the text, as tokenized and cut."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._store = Store("features", _fingerprint(classifier), TEXTS_BETWEEN_SAVES)

    def encode(self, texts: Sequence[Tokens], advance: Callable[[int], object] | None = None) -> Tensor:
        """What `Classifier.encode` returns, computing only what the cache lacks."""

        def compute(indices: list[int]) -> list[bytes]:
            return [row.tobytes() for row in self._classifier.encode([texts[index] for index in indices]).numpy()]

        pooled = np.empty((len(texts), self._classifier.pooled_size), np.float32)
        for index, value in self._store.fetch([text.tobytes() for text in texts], compute):
            pooled[index] = np.frombuffer(value, np.float32)
            if advance:
                advance(1)
        return torch.from_numpy(pooled)


def _fingerprint(classifier: Classifier) -> str:
    config = {name: value for name, value in classifier.model.config.to_dict().items() if name not in NOT_IN_KEY}
    parts = json.dumps([config, classifier.encoder_digest()], sort_keys=True, default=str)
    return hashlib.sha256(parts.encode()).hexdigest()
