"""A plan with its model loaded: ready to train, and then to score."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from accelerate import Accelerator
from numpy.typing import NDArray
from torch import Tensor

from cisa_text.encoder.cache import FeatureCache
from cisa_text.encoder.classifier import Outputs, probabilities
from cisa_text.encoder.lora import add_adapters
from cisa_text.encoder.packed import PackedClassifier
from cisa_text.encoder.tokens import Tokens, tokenize
from cisa_text.encoder.vocabulary import narrow_vocabulary
from cisa_text.errors import InputError
from cisa_text.evaluation.diagnostics import phi_map, shortcut_accuracies
from cisa_text.evaluation.metrics import score_by_domain
from cisa_text.report.terminal import Terminal
from cisa_text.runs.edits import with_edits
from cisa_text.runs.encoders import Encoders
from cisa_text.runs.plan import Plan
from cisa_text.settings import Settings
from cisa_text.training.hardware import choose_precision
from cisa_text.training.loop import Training
from cisa_text.training.objective import Objective
from cisa_text.training.processes import encode_together
from cisa_text.training.rows import Rows
from cisa_text.training.schedule import plan_schedule
from cisa_text.training.seeds import reseed


class Experiment:
    def __init__(
        self, plan: Plan, asked: Settings, accelerator: Accelerator, terminal: Terminal, encoders: Encoders
    ) -> None:
        self._splits, self._accelerator, self.terminal, self._encoders = plan.splits, accelerator, terminal, encoders
        splits = plan.splits
        train_texts, train_edits = with_edits(splits.train, plan.transforms, asked, terminal)
        self._check_edits(asked, train_edits)
        validation_edits = with_edits(splits.validation, plan.transforms, asked, terminal)
        self.classifier = encoders.load(asked, splits.classes).to(accelerator.device)
        reseed(asked.seed, 0, 0)  # for the adapters and the methods' modules
        self.schedule = plan_schedule(asked, len(splits.train), self.classifier.pooled_size)
        self.settings = asked.model_copy(
            update={
                "epochs": self.schedule.epochs,
                "learning_rate": self.schedule.learning_rate,
                "max_length": self.classifier.tokenizer.model_max_length,
                "precision": "fp32" if asked.freeze_encoder else choose_precision(asked.precision, accelerator.device),
            }
        )
        # A longer memory would often hold a row twice, and pairing a row with itself biases a penalty.
        objective = Objective(plan.methods, self.classifier.phi_size, most_remembered=len(splits.train) // 2)
        train = self._rows("training", splits.train, train_texts, train_edits)
        validation = self._rows("validation", splits.validation, *validation_edits)
        self._make_whole = self._choose_trained_weights(train, validation)
        self.training = Training(
            accelerator,
            self.classifier,
            objective.to(accelerator.device),
            train,
            validation,
            self.schedule,
            self.settings,
        )

    @cached_property
    def outputs(self) -> dict[str, Outputs]:
        """Put the chosen weights in the classifier, and read the test rows, for the first and only time."""
        selection, splits = self.training.selection, self._splits
        selection.restore()
        self._make_whole()
        tests = {name: splits.parts[name] for name in ("test", "in_domain_test") if len(splits.parts[name])}
        return {
            **{name: self.classifier.classify(self._pooled(rows, "test")) for name, rows in tests.items()},
            "validation": Outputs(selection.phi, selection.logits),
        }

    def phi_map(self) -> dict[str, list[Any]]:
        rows = self._splits.parts | {"validation": self._splits.validation[:: self.training.selection.phi_stride]}
        # As many of each split, so that a large test domain does not hide the training domains.
        strides = {name: -(-len(rows[name]) // len(rows["validation"])) for name in self.outputs}
        phi = torch.cat([self.outputs[name].phi[::stride].cpu() for name, stride in strides.items()])
        return phi_map(pd.concat([rows[name][::stride] for name, stride in strides.items()]), phi.numpy())

    def score(self, resumed_from_step: int = 0) -> dict[str, Any]:
        splits, progress, selection = self._splits, self.training.progress, self.training.selection
        scores = {
            name: score_by_domain(splits.parts[name], splits.classes, probabilities(logits))
            for name, (_, logits) in self.outputs.items()
        }
        return {
            "test": {},
            **scores,
            "shortcut": shortcut_accuracies(splits.train, scores.get("test", scores["validation"])),
            "train": {
                "texts": progress.texts,
                "seconds": progress.seconds,
                "resumed_from_step": resumed_from_step,
                "steps": self.schedule.steps,
                "selected_step": selection.step,
                "history": progress.history,
                "curves": progress.curves,
            },
        }

    def _choose_trained_weights(self, train: Rows, validation: Rows) -> Callable[[], object]:
        """Returns what turns the classifier into a stock model again."""
        classifier = self.classifier
        if self.settings.lora_rank:
            return add_adapters(classifier, self.settings.lora_rank)
        if isinstance(train.inputs, Tensor) or isinstance(validation.inputs, Tensor):
            classifier.freeze_encoder()
        # Not with edits: a checkpoint's shapes must not depend on a word list.
        elif isinstance(classifier, PackedClassifier) and train.edits is None:
            return narrow_vocabulary(classifier, [*train.inputs, *validation.inputs])
        return lambda: None

    def _check_edits(self, settings: Settings, edits: NDArray[np.int64] | None) -> None:
        if edits is None:
            return
        names, share = " and ".join(settings.transform), (edits >= len(edits)).any(1).mean()
        if not share:
            raise InputError(
                f"{names} changed no training text. Choose another --transform, and try it with cisa-text augment."
            )
        self.terminal.note(f"{names} changed {share:.0%} of the training texts.")

    def _rows(self, name: str, examples: pd.DataFrame, texts: pd.DataFrame, edits: NDArray[np.int64] | None) -> Rows:
        inputs = self._pooled(texts, name) if self.settings.freeze_encoder else self._tokens(texts)
        labels, domains, attributes = torch.tensor(self._splits.codes(examples), device=self._accelerator.device)
        return Rows(inputs, labels, domains, attributes, None if edits is None else torch.from_numpy(edits))

    def _tokens(self, texts: pd.DataFrame) -> list[Tokens]:
        return tokenize(self.classifier.tokenizer, texts.text.tolist(), texts.pair.tolist())

    @cached_property
    def _encode(self) -> Callable[..., Tensor]:
        return FeatureCache(self.classifier).encode if self.settings.freeze_encoder else self.classifier.encode

    def _pooled(self, texts: pd.DataFrame, name: str) -> Tensor:
        return self._encoders.pooled(texts, partial(self._encode_together, name))

    def _encode_together(self, name: str, texts: pd.DataFrame) -> Tensor:
        own_rows = -(-len(texts) // self._accelerator.num_processes)
        with self.terminal.progress(f"Encoding {name} rows", own_rows, "text") as bar:
            return encode_together(self._accelerator, partial(self._encode, advance=bar.update), self._tokens(texts))
