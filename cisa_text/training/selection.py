"""Keep the weights that do best on the validation rows."""

import math

import torch
from torch import Tensor

from cisa_text.encoder.classifier import Classifier, Outputs
from cisa_text.training.objective import Objective
from cisa_text.training.rows import Rows

# Penalties compare every pair of rows, so a large validation set is measured in parts.
MOST_ROWS_AT_ONCE = 2048


class Selection:
    """Ranks checkpoints by the validation risk plus each method's violation of its invariance."""

    def __init__(self, classifier: Classifier, objective: Objective, validation: Rows) -> None:
        self._objective, self._validation = objective, validation
        self._trained = [parameter for parameter in classifier.parameters() if parameter.requires_grad]
        self._weights: list[Tensor] = []
        self._lowest = math.inf
        self.step = 0
        self.logits = torch.empty(0)

    @torch.no_grad()
    def consider(self, outputs: Outputs, step: int, progress: float) -> dict[str, float]:
        """Keep the current weights if `outputs` are the best so far, and return the parts of their score."""
        self._objective.eval()
        count = math.ceil(len(outputs.logits) / MOST_ROWS_AT_ONCE)
        parts = [
            self._objective.selection_terms(
                self._validation.step(rows, Outputs(outputs.phi[rows], outputs.logits[rows]), progress)
            )
            for rows in (slice(start, None, count) for start in range(count))
        ]
        terms = {name: sum(float(part[name]) for part in parts) / count for name in parts[0]}
        eligible = all(progress >= method.earliest_checkpoint for method in self._objective.methods)
        if eligible and (total := sum(terms.values())) < self._lowest:
            self._lowest, self.step, self.logits = total, step, outputs.logits
            self._weights = [parameter.to("cpu", copy=True) for parameter in self._trained]
        return terms

    @torch.no_grad()
    def restore(self) -> None:
        for parameter, best in zip(self._trained, self._weights, strict=True):
            parameter.copy_(best)
