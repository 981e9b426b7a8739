"""Carry out a plan: claim the folder, fit the model, score it and save the run."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from cisa_text.data.leaks import digests
from cisa_text.data.splits import SCORED, Splits
from cisa_text.encoder.loading import save_model
from cisa_text.errors import InputError, listing
from cisa_text.heap import reusing_memory
from cisa_text.hooks import Observer
from cisa_text.report.model_card import model_card
from cisa_text.report.run import run_page
from cisa_text.report.terminal import Terminal
from cisa_text.runs import folder
from cisa_text.runs.checkpoints import Checkpoints, load_checkpoint
from cisa_text.runs.encoders import Encoders
from cisa_text.runs.experiment import Experiment
from cisa_text.runs.plan import Plan
from cisa_text.runs.resuming import continued, fingerprints, require_same_data, require_same_encoder, stored_config
from cisa_text.runs.run import Run, load
from cisa_text.settings import Settings
from cisa_text.training.hardware import start_accelerator, using_threads
from cisa_text.training.interrupts import deferred_interrupts
from cisa_text.training.trackers import Trackers


class Start(NamedTuple):
    """What the process that writes finds in the folder, and tells the others."""

    path: Path
    settings: Settings
    state: dict[str, Any] | None = None
    finished: tuple[Settings, dict[str, Any]] | None = None


def execute(plan: Plan, quiet: bool) -> Run:
    accelerator, trackers = start_accelerator(), Trackers(plan.settings.tracker)
    if min(plan.settings.rows_a_step, len(plan.splits.train)) < accelerator.num_processes:
        raise InputError(f"A batch has fewer rows than the {accelerator.num_processes} processes. Raise --batch-size.")
    writes, data = accelerator.is_main_process, fingerprints(plan.splits)
    terminal = Terminal(quiet or not writes)
    with ExitStack() as stack:
        start: Start = broadcast_object_list([_claim(plan.settings, data, stack) if writes else None])[0]
        if start.finished:
            terminal.note(f"The run in {start.path} is already finished.")
            return Run(start.path.absolute(), *start.finished)
        stack.enter_context(using_threads(plan.settings.threads))
        stack.enter_context(reusing_memory())
        _describe(plan, terminal)
        experiment = Experiment(plan, start.settings, accelerator, terminal, Encoders())
        settings, path = experiment.settings, start.path
        encoder = experiment.classifier.encoder_digest()
        if start.state:
            require_same_encoder(start.state["encoder"], encoder, settings.model)
            experiment.training.load_state_dict(start.state["training"])
            start.state.clear()
        resumed_from = experiment.training.progress.step
        checkpoints, observers = None, []
        if writes:
            checkpoints, observers = Checkpoints(path, data, encoder), [trackers, *(kind() for kind in plan.observers)]
            stack.enter_context(checkpoints.keeping(settings, afresh=not resumed_from))
        for observer in observers:
            observer.started(settings, path)
        _train(experiment, accelerator, checkpoints, observers, stack.enter_context(deferred_interrupts()))
        metrics: dict[str, Any] = experiment.score(resumed_from) | {"dropped": dict(plan.dropped), "data": data}
        terminal.scores({split: metrics.get(split, {}) for split in SCORED})
        if writes:
            _publish(experiment, plan.splits, metrics, path)
    for observer in observers:
        observer.finished(metrics)
    terminal.note(f"Saved the run in {path}. Its report is {path / folder.REPORT}.")
    accelerator.wait_for_everyone()
    return Run(path.absolute(), settings, metrics)


def _claim(settings: Settings, data: dict[str, str], stack: ExitStack) -> Start:
    path = stack.enter_context(folder.claim(settings.output, settings.overwrite, settings.resume))
    if not (settings.resume and (config := stored_config(path))):
        return Start(path, settings)
    settings = continued(settings, config)
    if folder.is_unfinished(path):
        return Start(path, settings, state=load_checkpoint(path, data))
    run = load(path)
    require_same_data(run.metrics["data"], data)
    return Start(path, settings, finished=(run.settings, run.metrics))


def _describe(plan: Plan, terminal: Terminal) -> None:
    splits = plan.splits
    for note in plan.notes:
        terminal.note(note)
    terminal.dropped(plan.dropped)
    terminal.note(
        f"{len(splits.train):,} training and {len(splits.validation):,} validation rows "
        f"from {listing(splits.domains)}. Labels: {listing(splits.classes)}."
    )
    if not plan.settings.test_domains:
        terminal.note("No --test-domains: the scores will say nothing about new domains.")


def _train(
    experiment: Experiment,
    accelerator: Accelerator,
    checkpoints: Checkpoints | None,
    observers: Sequence[Observer],
    interrupts: Sequence[float],
) -> None:
    training, settings, terminal = experiment.training, experiment.settings, experiment.terminal
    progress = training.progress
    terminal.note(
        f"{f'Resuming from step {progress.step}:' if progress.step else 'Training'} {settings.model} "
        f"with {' and '.join(settings.method)} on {accelerator.device.type}, in {settings.precision}."
    )
    with terminal.progress("Training", experiment.schedule.steps, "step", done=progress.step) as bar:
        for terms, validation in training.steps():
            bar.set_postfix(terms, refresh=False)
            bar.update()
            for observer in observers:
                observer.stepped(progress.step, terms)
                if validation:
                    observer.validated(progress.step, validation)
            if interrupts:
                accelerator.set_trigger()
            stopping = accelerator.check_trigger()  # every process stops at the same step
            if checkpoints and (stopping or checkpoints.is_due(progress.step, settings.save_steps)):
                checkpoints.save(training.state_dict())
            if stopping:
                accelerator.wait_for_everyone()  # the launcher ends the others as soon as one exits
                raise KeyboardInterrupt(f"Saved step {progress.step}. Run again with --resume and the same --output.")
    for name in progress.idle_terms:
        terminal.note(f"{name} was zero at every step, so it had no effect. Check its weight and groups.")


def _publish(experiment: Experiment, splits: Splits, metrics: dict[str, Any], path: Path) -> None:
    settings, phi = experiment.settings, experiment.phi_map()
    card = model_card(settings, splits.classes, {split: metrics.get(split, {}) for split in SCORED})
    with folder.publishing(path) as scratch:
        save_model(experiment.classifier, scratch / folder.MODEL, card)
        np.save(scratch / folder.TRAINED_ON, np.unique(digests(splits.train)))
        texts = {
            folder.CONFIG: settings.to_yaml(),
            folder.METRICS: json.dumps(metrics, indent=2) + "\n",
            folder.PHI: json.dumps(phi) + "\n",
            folder.REPORT: run_page(settings, metrics, phi),
        }
        for name, text in texts.items():
            (scratch / name).write_text(text, encoding="utf-8")
