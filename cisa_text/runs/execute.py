"""Carry out a plan: load the model, fit it, score it and save the run."""

import json
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, set_seed
from torch import Tensor

from cisa_text.encoder.cache import FeatureCache
from cisa_text.encoder.classifier import probabilities
from cisa_text.encoder.loading import load_pretrained, save_model
from cisa_text.encoder.tokens import Tokens, tokenize
from cisa_text.errors import InputError, listing
from cisa_text.evaluation.metrics import score_by_domain
from cisa_text.report.model_card import model_card
from cisa_text.report.terminal import Terminal
from cisa_text.runs import folder
from cisa_text.runs.methods import misfits
from cisa_text.runs.plan import Plan
from cisa_text.runs.run import Run
from cisa_text.training.hardware import choose_precision, reusing_memory, start_accelerator, using_threads
from cisa_text.training.loop import fit
from cisa_text.training.objective import Objective
from cisa_text.training.processes import encode_together
from cisa_text.training.rows import Rows
from cisa_text.training.schedule import plan_schedule


def execute(plan: Plan, quiet: bool) -> Run:
    accelerator = start_accelerator()
    if min(plan.settings.batch_size, len(plan.splits.train)) < accelerator.num_processes:
        raise InputError(f"A batch has fewer rows than the {accelerator.num_processes} processes. Raise --batch-size.")
    writes = accelerator.is_main_process
    terminal = Terminal(quiet or not writes)
    with (
        folder.claim(plan.settings.output, plan.settings.overwrite) if writes else nullcontext(Path()) as path,
        using_threads(plan.settings.threads),
        reusing_memory(),
    ):
        _describe(plan, terminal)
        execution = _Execution(plan, accelerator, terminal)
        metrics = execution.fit_and_score()
        scores = {split: metrics[split] for split in ("validation", "test")}
        terminal.scores(scores)
        if writes:
            with folder.publishing(path) as scratch:
                save_model(
                    execution.classifier,
                    scratch / folder.MODEL,
                    model_card(execution.settings, plan.splits.classes, scores),
                )
                (scratch / folder.CONFIG).write_text(execution.settings.to_yaml(), encoding="utf-8")
                (scratch / folder.METRICS).write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
    terminal.note(f"Saved the run in {path}.")
    accelerator.free_memory()
    return Run(broadcast_object_list([path.absolute()])[0], execution.settings, metrics)


def _describe(plan: Plan, terminal: Terminal) -> None:
    splits = plan.splits
    if plan.settings.data is None:
        terminal.note("No --data: this is the demo, on generated reviews in which sentiment is a planted shortcut.")
    terminal.dropped(plan.dropped)
    terminal.note(
        f"{len(splits.train):,} training and {len(splits.validation):,} validation rows "
        f"from {listing(splits.domains)}. Labels: {listing(splits.classes)}."
    )
    if splits.test.empty:
        terminal.note("No --test-domains: the scores will say nothing about new domains.")
    for line in misfits(plan.methods, plan.settings.structure):
        terminal.note(line)


class _Execution:
    def __init__(self, plan: Plan, accelerator: Accelerator, terminal: Terminal) -> None:
        self.plan, self.accelerator, self.terminal = plan, accelerator, terminal
        asked = plan.settings
        set_seed(asked.seed)
        self.classifier = load_pretrained(asked.model, plan.splits.classes, asked.max_length).to(accelerator.device)
        self.schedule = plan_schedule(asked, len(plan.splits.train), self.classifier.pooled_size)
        self.settings = asked.model_copy(
            update={
                "epochs": self.schedule.epochs,
                "learning_rate": self.schedule.learning_rate,
                "max_length": self.classifier.tokenizer.model_max_length,
                "precision": "fp32" if asked.freeze_encoder else choose_precision(asked.precision, accelerator.device),
            }
        )
        self.encode = self.classifier.encode
        if asked.freeze_encoder:
            self.classifier.freeze_encoder()
            self.encode = FeatureCache(self.classifier).encode

    def fit_and_score(self) -> dict[str, Any]:
        splits, settings = self.plan.splits, self.settings
        train, validation = self._rows(splits.train, "training"), self._rows(splits.validation, "validation")
        # A longer memory would often hold a row twice, and pairing a row with itself biases a penalty.
        objective = Objective(self.plan.methods, self.classifier.phi_size, most_remembered=len(splits.train) // 2)
        objective.to(self.accelerator.device)
        self.terminal.note(
            f"Training {settings.model} with {' and '.join(settings.method)} "
            f"on {self.accelerator.device.type}, in {settings.precision}."
        )
        with self.terminal.progress("Training", self.schedule.steps, "step") as bar:

            def on_step(terms: Mapping[str, float]) -> None:
                bar.set_postfix(terms, refresh=False)
                bar.update()

            result = fit(
                self.accelerator, self.classifier, objective, train, validation, self.schedule, settings, on_step
            )
        for name in result.idle_terms:
            self.terminal.note(f"{name} was zero at every step, so it had no effect. Check its weight and groups.")
        test_logits = self.classifier.classify(self._pooled(splits.test, "test")).logits
        return {
            "test": score_by_domain(splits.test, splits.classes, probabilities(test_logits)),
            "validation": score_by_domain(splits.validation, splits.classes, probabilities(result.validation_logits)),
            "train": {
                "texts": result.texts,
                "seconds": result.seconds,
                "resumed_from_step": 0,
                "steps": self.schedule.steps,
                "selected_step": result.selected_step,
                "history": result.history,
            },
            "dropped": dict(self.plan.dropped),
        }

    def _rows(self, examples: pd.DataFrame, name: str) -> Rows:
        inputs = self._pooled(examples, name) if self.settings.freeze_encoder else self._tokens(examples)
        return Rows(inputs, *torch.tensor(self.plan.splits.codes(examples), device=self.accelerator.device))

    def _tokens(self, examples: pd.DataFrame) -> list[Tokens]:
        return tokenize(self.classifier.tokenizer, examples.text.tolist(), examples.pair.tolist())

    def _pooled(self, examples: pd.DataFrame, name: str) -> Tensor:
        own_rows = -(-len(examples) // self.accelerator.num_processes)
        with self.terminal.progress(f"Encoding {name} rows", own_rows, "text") as bar:
            return encode_together(self.accelerator, partial(self.encode, advance=bar.update), self._tokens(examples))
