"""The runs of a study. Each leaves its predictions and no model, and is never done twice."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cisa_text.atomic import write_whole
from cisa_text.encoder.classifier import probabilities
from cisa_text.report.terminal import Terminal
from cisa_text.runs.encoders import Encoders, SharedEncoder
from cisa_text.runs.experiment import Experiment
from cisa_text.runs.plan import Plan, plan_on
from cisa_text.runs.resuming import MAY_CHANGE
from cisa_text.settings import Settings
from cisa_text.studies.fold import Fold
from cisa_text.training.hardware import start_accelerator


@dataclass(frozen=True)
class Fit:
    settings: Settings  # resolved
    selected_step: int
    probabilities: NDArray[np.float64]  # of the fold's rows


class Fits:
    def __init__(
        self, folder: Path, frozen: bool, terminal: Terminal, on_done: Callable[[], object] = lambda: None
    ) -> None:
        self._folder, self._terminal, self._on_done = folder, terminal, on_done
        self._encoders = SharedEncoder() if frozen else Encoders()

    def fit(self, fold: Fold, settings: dict[str, Any]) -> Fit:
        try:
            plan = plan_on(fold.data(**settings))
            path = self._folder / f"{_key(plan, fold.fingerprints)}.json"
            if not path.exists():
                record = json.dumps(self._train(plan, fold.scored))
                self._folder.mkdir(exist_ok=True)
                write_whole(path, record.encode())
        finally:
            self._on_done()
        saved = json.loads(path.read_bytes())
        return Fit(Settings(**saved["settings"]), saved["selected_step"], np.array(saved["probabilities"]))

    def _train(self, plan: Plan, scored: str) -> dict[str, Any]:
        experiment = Experiment(plan, plan.settings, start_accelerator(), self._terminal, self._encoders)
        with self._terminal.progress("Training", experiment.schedule.steps, "step") as bar:
            for _ in experiment.training.steps():
                bar.update()
        return {
            "settings": experiment.settings.model_dump(mode="json"),
            "selected_step": experiment.training.selection.step,
            "probabilities": probabilities(experiment.outputs[scored].logits).tolist(),
        }


def _key(plan: Plan, fingerprints: dict[str, str]) -> str:
    """Changes with all that a result depends on, so that an edited plugin or model is never met with old results."""
    settings = plan.settings.model_dump(mode="json", exclude=MAY_CHANGE)
    files = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(set(_files(plan)))]
    return hashlib.sha256(json.dumps([version("cisa-text"), settings, fingerprints, files]).encode()).hexdigest()[:24]


def _files(plan: Plan) -> Iterator[Path]:
    yield from (Path(inspect.getfile(type(part))) for part in (*plan.methods, *plan.transforms))
    yield from filter(Path.is_file, Path(plan.settings.model).glob("*"))
