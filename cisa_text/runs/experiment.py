"""A plan with its model loaded: ready to train, and then to score."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from numpy.typing import NDArray
from torch import Tensor

from cisa_text.encoder.cache import FeatureCache
from cisa_text.encoder.classifier import probabilities
from cisa_text.encoder.loading import load_pretrained
from cisa_text.encoder.lora import add_adapters
from cisa_text.encoder.tokens import Tokens, tokenize
from cisa_text.errors import InputError
from cisa_text.evaluation.metrics import score_by_domain
from cisa_text.report.terminal import Terminal
from cisa_text.runs.edits import with_edits
from cisa_text.runs.plan import Plan
from cisa_text.settings import Settings
from cisa_text.training.hardware import choose_precision
from cisa_text.training.loop import Training
from cisa_text.training.objective import Objective
from cisa_text.training.processes import encode_together
from cisa_text.training.rows import Rows
from cisa_text.training.schedule import plan_schedule


class Experiment:
    def __init__(self, plan: Plan, asked: Settings, accelerator: Accelerator, terminal: Terminal) -> None:
        self._splits, self._accelerator, self.terminal = plan.splits, accelerator, terminal
        splits = plan.splits
        train_texts, train_edits = with_edits(splits.train, plan.transforms, asked, terminal)
        self._check_edits(asked, train_edits)
        validation_edits = with_edits(splits.validation, plan.transforms, asked, terminal)
        set_seed(asked.seed)
        self.classifier = load_pretrained(asked.model, splits.classes, asked.max_length).to(accelerator.device)
        self.schedule = plan_schedule(asked, len(splits.train), self.classifier.pooled_size)
        self.settings = asked.model_copy(
            update={
                "epochs": self.schedule.epochs,
                "learning_rate": self.schedule.learning_rate,
                "max_length": self.classifier.tokenizer.model_max_length,
                "precision": "fp32" if asked.freeze_encoder else choose_precision(asked.precision, accelerator.device),
            }
        )
        self._merge_adapters = add_adapters(self.classifier, asked.lora_rank) if asked.lora_rank else lambda: None
        self._encode: Callable[..., Tensor] = self.classifier.encode
        if asked.freeze_encoder:
            self.classifier.freeze_encoder()
            self._encode = FeatureCache(self.classifier).encode
        # A longer memory would often hold a row twice, and pairing a row with itself biases a penalty.
        objective = Objective(plan.methods, self.classifier.phi_size, most_remembered=len(splits.train) // 2)
        train = self._rows("training", splits.train, train_texts, train_edits)
        validation = self._rows("validation", splits.validation, *validation_edits)
        self.training = Training(
            accelerator,
            self.classifier,
            objective.to(accelerator.device),
            train,
            validation,
            self.schedule,
            self.settings,
        )

    def score(self, resumed_from_step: int) -> dict[str, Any]:
        """Put the chosen weights in the classifier, and score the test rows, for the first and only time."""
        splits, progress, selection = self._splits, self.training.progress, self.training.selection
        selection.restore()
        self._merge_adapters()
        logits = {"test": self._logits(splits.test), "validation": selection.logits}
        if len(splits.in_domain_test):
            logits["in_domain_test"] = self._logits(splits.in_domain_test)
        return {
            **{
                name: score_by_domain(splits.parts[name], splits.classes, probabilities(logits[name]))
                for name in logits
            },
            "train": {
                "texts": progress.texts,
                "seconds": progress.seconds,
                "resumed_from_step": resumed_from_step,
                "steps": self.schedule.steps,
                "selected_step": selection.step,
                "history": progress.history,
            },
        }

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

    def _logits(self, examples: pd.DataFrame) -> Tensor:
        return self.classifier.classify(self._pooled(examples, "test")).logits

    def _tokens(self, texts: pd.DataFrame) -> list[Tokens]:
        return tokenize(self.classifier.tokenizer, texts.text.tolist(), texts.pair.tolist())

    def _pooled(self, texts: pd.DataFrame, name: str) -> Tensor:
        own_rows = -(-len(texts) // self._accelerator.num_processes)
        with self.terminal.progress(f"Encoding {name} rows", own_rows, "text") as bar:
            return encode_together(self._accelerator, partial(self._encode, advance=bar.update), self._tokens(texts))
