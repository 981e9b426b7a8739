"""The training loop."""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from accelerate import Accelerator
from accelerate.utils import set_seed
from torch import Tensor

from cisa_text.data.sampler import mixed_batches
from cisa_text.encoder.classifier import Classifier
from cisa_text.errors import InputError
from cisa_text.settings import Settings
from cisa_text.training.objective import Objective
from cisa_text.training.processes import Inputs, encode_together, forward_whole_batch, take
from cisa_text.training.rows import Rows
from cisa_text.training.schedule import Descent, Schedule
from cisa_text.training.selection import Selection


@dataclass(frozen=True)
class Fit:
    texts: int
    seconds: float  # the steps and their data loading
    selected_step: int
    validation_logits: Tensor  # of the selected weights
    history: list[dict[str, Any]]  # an entry an epoch

    @property
    def idle_terms(self) -> list[str]:
        return [name for name in self.history[0]["train"] if not any(epoch["train"][name] for epoch in self.history)]


def fit(
    accelerator: Accelerator,
    classifier: Classifier,
    objective: Objective,
    train: Rows,
    validation: Rows,
    schedule: Schedule,
    settings: Settings,
    on_step: Callable[[Mapping[str, float]], object],
) -> Fit:
    """Train, validate after each epoch, and leave the best weights in `classifier`."""
    forward = partial(accelerator.prepare(classifier), bf16=settings.precision == "bf16")
    descent = Descent(classifier, objective, schedule)
    selection = Selection(classifier, objective, validation)
    batches = enumerate(mixed_batches(train.domains.cpu().numpy(), settings.batch_size, settings.seed))
    set_seed((settings.seed + accelerator.process_index) % 2**32)  # each process drops out differently
    texts, seconds, history = 0, 0.0, []
    for start in range(0, schedule.steps, schedule.steps_per_epoch):
        end = min(start + schedule.steps_per_epoch, schedule.steps)
        classifier.train()
        objective.train()
        totals: Counter[str] = Counter()
        began = time.perf_counter()
        for step, batch in islice(batches, end - start):
            rows = batch.tolist()
            outputs = forward_whole_batch(accelerator, forward, take(train.inputs, rows))
            terms = objective.terms(train.step(rows, outputs, step / schedule.steps))
            accelerator.backward(sum(terms.values()))
            descent.step()
            values = _finite({name: term.item() for name, term in terms.items()}, step + 1)
            totals.update(values)
            texts += len(rows)
            on_step(values)
        seconds += time.perf_counter() - began
        outputs = classifier.classify(pooled_states(accelerator, classifier, validation.inputs))
        scores = _finite(selection.consider(outputs, end, end / schedule.steps), end)
        means = {name: total / (end - start) for name, total in totals.items()}
        history.append({"step": end, "train": means, "validation": scores})
    selection.restore()
    return Fit(texts, seconds, selection.step, selection.logits, history)


def pooled_states(accelerator: Accelerator, classifier: Classifier, inputs: Inputs) -> Tensor:
    return inputs if isinstance(inputs, Tensor) else encode_together(accelerator, classifier.encode, inputs)


def _finite(terms: dict[str, float], step: int) -> dict[str, float]:
    for name, value in terms.items():
        if not math.isfinite(value):
            raise InputError(f"Training diverged: {name} is {value} at step {step}. Try a lower --learning-rate.")
    return terms
