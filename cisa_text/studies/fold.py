"""The data with some domains held out, and how predictions for them are scored."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.leaks import kinship, related_sets
from cisa_text.errors import InputError
from cisa_text.evaluation.uncertainty import Estimate, estimate
from cisa_text.runs.data import Prepared, Read
from cisa_text.runs.resuming import fingerprints
from cisa_text.settings import Metric, Settings


class Fold:
    def __init__(self, read: Read[Settings], held_out: list[str], seed: int, metric: Metric) -> None:
        self.read, self.held_out, self.seed, self.metric = read, held_out, seed, metric
        self._data = read.split(read.settings.model_copy(update={"test_domains": held_out, "seed": seed}))
        self.splits, self.fingerprints = self._data.splits, fingerprints(self._data.splits)
        self.scored = "test" if held_out else "validation"
        self.rows = self.splits.parts[self.scored]
        self._labels = pd.Index(self.splits.classes).get_indexer(self.rows.label)
        self._sets = pd.factorize(related_sets(kinship(self.rows)))[0]
        if metric == "auroc" and not np.ptp(self._labels):
            raise InputError(
                f"{' and '.join(held_out)} holds one label, so it has no AUROC. "
                "Give --metric accuracy, or name the other domains in --test-domains."
            )

    def data(self, **settings: Any) -> Prepared[Settings]:
        return replace(self._data, settings=self._data.settings.model_copy(update=settings))

    def score(self, probabilities: NDArray[np.float64]) -> Estimate:
        """Copies of a text, and rows of one group, err together."""
        value, influence = estimate(self.metric, self._labels, probabilities, self.rows.attribute)
        return Estimate(value, np.bincount(self._sets, influence).astype(float))

    def within_training(self) -> Fold:
        """Without this fold's test rows. A third of the other domains stand in for them, if two remain to train on."""
        domains = np.random.default_rng(self.seed).permutation(self.splits.domains).tolist()
        rows = pd.concat([self.splits.train, self.splits.validation]).sort_index()
        mixed = [domain for domain in domains if rows.label[rows.domain == domain].nunique() > 1]
        return Fold(replace(self.read, examples=rows), mixed[: len(domains) // 3], self.seed, self.metric)
