"""The training loop."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor

from cisa_text.data.sampler import mixed_batches
from cisa_text.encoder.classifier import Classifier
from cisa_text.errors import InputError
from cisa_text.settings import Settings
from cisa_text.training.descent import Descent
from cisa_text.training.gradient import Gradient
from cisa_text.training.objective import Objective
from cisa_text.training.processes import agree_on_gradients, encode_together, take
from cisa_text.training.rows import Rows
from cisa_text.training.schedule import Schedule
from cisa_text.training.seeds import reseed
from cisa_text.training.selection import Selection

POINTS_ON_A_CURVE = 50


@dataclass
class Progress:
    step: int = 0  # how many are done, which also fixes the sampler's position and every random number
    texts: int = 0
    seconds: float = 0.0  # the steps and their data loading
    totals: dict[str, float] = field(default_factory=dict)  # of each term, in this epoch
    history: list[dict[str, Any]] = field(default_factory=list)  # an entry an epoch
    curves: list[dict[str, float]] = field(default_factory=list)  # each term's mean over a stretch of steps

    def record(self, terms: dict[str, float], steps: int) -> None:
        """Count a step, of `steps` in all."""
        earlier = self.step % -(-steps // POINTS_ON_A_CURVE)  # steps of the same stretch
        means = self.curves.pop() if earlier else {}
        self.step += 1
        means |= {name: (earlier * means.get(name, 0) + value) / (earlier + 1) for name, value in terms.items()}
        self.curves.append(means | {"step": self.step})
        self.totals |= {name: self.totals.get(name, 0) + value for name, value in terms.items()}

    @property
    def idle_terms(self) -> list[str]:
        return [name for name in self.history[0]["train"] if not any(e["train"].get(name) for e in self.history)]


class Training:
    def __init__(
        self,
        accelerator: Accelerator,
        classifier: Classifier,
        objective: Objective,
        train: Rows,
        validation: Rows,
        schedule: Schedule,
        settings: Settings,
    ) -> None:
        self._accelerator, self._classifier, self._objective = accelerator, classifier, objective
        self._train, self._validation, self._schedule, self._settings = train, validation, schedule, settings
        self._gradient = Gradient(accelerator, classifier.eval(), settings)
        self._descent = Descent(classifier, objective, schedule)
        self.selection = Selection(classifier, objective, validation)
        self.progress = Progress()

    def steps(self) -> Iterator[tuple[dict[str, float], dict[str, float] | None]]:
        """Yields each step's terms, and at an epoch's end its validation terms. The state is whole at each yield."""
        progress, schedule = self.progress, self._schedule
        batches = mixed_batches(self._train.domains.cpu().numpy(), self._settings.rows_a_step, self._settings.seed)
        for rows in islice(batches, progress.step, schedule.steps):
            began = time.perf_counter()
            terms = self._read(*self._step(torch.from_numpy(rows)))
            progress.record(terms, schedule.steps)
            progress.texts += len(rows)
            progress.seconds += time.perf_counter() - began
            ends_epoch = progress.step % schedule.steps_per_epoch == 0 or progress.step == schedule.steps
            yield terms, self._validate() if ends_epoch else None

    def state_dict(self) -> dict[str, Any]:
        return {"progress": asdict(self.progress), **{name: part.state_dict() for name, part in self._parts().items()}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.progress = Progress(**state["progress"])
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {"descent": self._descent, "objective": self._objective, "selection": self.selection}

    def _step(self, rows: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """Returns the terms and the gradient's norm. Nothing here waits for the device."""
        step, classify = self.progress.step, self._classifier.last_linear
        batch = self._train.batch(rows, epoch=step // self._schedule.steps_per_epoch)
        self._classifier.set_dropout(all(method.dropout for method in self._objective.methods))
        self._objective.train()
        terms = self._gradient.accumulate(
            take(self._train.inputs, batch.inputs),
            lambda outputs: self._objective.terms(batch.step(outputs, classify, step / self._schedule.steps)),
            step,
        )
        agree_on_gradients(self._accelerator, self._objective.parameters())
        norm = self._descent.clip()
        self._descent.step()
        return terms, norm

    def _read(self, terms: dict[str, Tensor], norm: Tensor) -> dict[str, float]:
        values = {name: term.item() for name, term in terms.items()}
        _require_finite(values | {"the gradient": norm.item()}, self.progress.step + 1)
        return values

    def _validate(self) -> dict[str, float]:
        progress, inputs = self.progress, self._validation.inputs
        reseed(self._settings.seed)
        if not isinstance(inputs, Tensor):
            inputs = encode_together(self._accelerator, self._classifier.encode, inputs)
        terms = self.selection.consider(
            self._classifier.classify(inputs), progress.step, progress.step / self._schedule.steps
        )
        _require_finite(terms, progress.step)
        steps = (progress.step - 1) % self._schedule.steps_per_epoch + 1
        means = {name: total / steps for name, total in progress.totals.items()}
        progress.history.append({"step": progress.step, "train": means, "validation": terms})
        progress.totals = {}
        return terms


def _require_finite(terms: dict[str, float], step: int) -> None:
    for name, value in terms.items():
        if not math.isfinite(value):
            raise InputError(f"Training diverged: {name} is {value} at step {step}. Try a lower --learning-rate.")
