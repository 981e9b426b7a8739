"""Pooled states on disk, so that a frozen encoder reads each text once."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
import torch
from huggingface_hub import cached_assets_path
from torch import Tensor

from cisa_text.encoder.classifier import Classifier
from cisa_text.encoder.tokens import Tokens

TEXTS_BETWEEN_SAVES = 1024
# Settings that name the model or its classes, and have no effect on the pooled state.
NOT_IN_KEY = {"_name_or_path", "architectures", "id2label", "label2id", "problem_type", "transformers_version"}


class FeatureCache:
    """One SQLite file for each set of encoder weights. A row's key is its tokens: the text, as tokenized and cut."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self.path = cached_assets_path("cisa-text", subfolder="features") / f"{_fingerprint(classifier)}.sqlite"

    def encode(self, texts: Sequence[Tokens], advance: Callable[[int], object] | None = None) -> Tensor:
        """What `Classifier.encode` returns, computing only what the cache lacks."""
        pooled = np.empty((len(texts), self._classifier.pooled_size), np.float32)
        keys = [hashlib.sha256(text.tobytes()).digest() for text in texts]
        with closing(sqlite3.connect(self.path, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS features (tokens BLOB PRIMARY KEY, pooled BLOB)")
            missing = []
            for index, key in enumerate(keys):
                if found := database.execute("SELECT pooled FROM features WHERE tokens = ?", [key]).fetchone():
                    pooled[index] = np.frombuffer(found[0], np.float32)
                else:
                    missing.append(index)
            if advance:
                advance(len(texts) - len(missing))
            for start in range(0, len(missing), TEXTS_BETWEEN_SAVES):
                part = missing[start : start + TEXTS_BETWEEN_SAVES]
                pooled[part] = self._classifier.encode([texts[index] for index in part], advance).numpy()
                with database:
                    rows = [(keys[index], pooled[index].tobytes()) for index in part]
                    database.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)
        return torch.from_numpy(pooled)


def _fingerprint(classifier: Classifier) -> str:
    config = {name: value for name, value in classifier.model.config.to_dict().items() if name not in NOT_IN_KEY}
    digest = hashlib.sha256(json.dumps(config, sort_keys=True, default=str).encode())
    head = set(classifier.head_parameters())
    for parameter in classifier.parameters():
        if parameter not in head:
            digest.update(parameter.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:32]
