"""Keep the weights that do best on the validation rows."""

import math
from typing import Any

import torch
from torch import Tensor

from cisa_text.encoder.classifier import Classifier, Outputs
from cisa_text.training.descent import copy_into
from cisa_text.training.objective import Objective
from cisa_text.training.rows import Rows

# Penalties compare every pair of rows, so a large validation set is measured in parts.
MOST_ROWS_AT_ONCE = 2048
MOST_ROWS_OF_PHI = 1000  # kept for the report


class Selection:
    """Ranks checkpoints by the validation risk plus each method's violation of its invariance."""

    _STATE = ("_lowest", "step", "_weights", "logits", "phi")

    def __init__(self, classifier: Classifier, objective: Objective, validation: Rows) -> None:
        self._classifier, self._objective, self._validation = classifier, objective, validation
        self._lowest, self.step = math.inf, 0
        self._weights: list[Tensor] = []
        self.logits = torch.empty(0)  # of the validation rows
        self.phi, self.phi_stride = torch.empty(0), math.ceil(len(validation.labels) / MOST_ROWS_OF_PHI)

    @torch.no_grad()
    def consider(self, outputs: Outputs, step: int, progress: float) -> dict[str, float]:
        """Keep the current weights if `outputs` are the best so far, and return the parts of their score."""
        self._objective.eval()
        rows = torch.arange(len(self._validation.labels))
        count = math.ceil(len(rows) / MOST_ROWS_AT_ONCE)
        parts = []
        for start in range(count):
            batch = self._validation.batch(rows[start::count])
            own = Outputs(*(values[batch.inputs] for values in outputs))
            parts.append(self._objective.selection_terms(batch.step(own, self._classifier.last_linear, progress)))
        terms = {name: sum(float(part[name]) for part in parts) / count for name in parts[0]}
        eligible = progress == 1 or all(progress >= method.earliest_checkpoint for method in self._objective.methods)
        if eligible and (total := sum(terms.values())) < self._lowest:
            self._lowest, self.step, self.logits = total, step, outputs.logits[rows]
            self.phi = outputs.phi[rows[:: self.phi_stride]]
            self._weights = [parameter.to("cpu", copy=True) for parameter in self._classifier.trained_parameters()]
        return terms

    def restore(self) -> None:
        copy_into(self._classifier.trained_parameters(), self._weights)

    def state_dict(self) -> dict[str, Any]:
        return {key.lstrip("_"): getattr(self, key) for key in self._STATE}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for key in self._STATE:
            setattr(self, key, state[key.lstrip("_")])
