"""Choose a method's settings with Optuna, on training domains alone."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.settings import Settings
from cisa_text.studies.fits import Fits
from cisa_text.studies.fold import Fold

LEARNING_RATE_FACTOR = 4  # to either side of the default
RANDOM_TRIALS = 4  # before the search follows the scores


def tune(fits: Fits, fold: Fold, settings: dict[str, Any], trials: int) -> dict[str, Any]:
    """`settings`, with the best of `trials` values for what they leave open. The first trial is the defaults."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    inner = fold.within_training()
    default = fits.fit(inner, settings)
    best, chosen = inner.score(default.probabilities).value, settings
    ranges = dict(_ranges(fold.data(**settings).settings, default.settings))
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=fold.seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for _ in range(trials - 1):
        trial, score = study.ask(ranges), -1.0
        candidate = _with(settings, trial.params)
        with suppress(InputError):  # a trial that diverges is simply a poor one
            score = inner.score(fits.fit(inner, candidate).probabilities).value
        study.tell(trial, score)
        if score > best:
            best, chosen = score, candidate
    return chosen


def _ranges(given: Settings, default: Settings) -> Iterator[tuple[str, BaseDistribution]]:
    if not given.learning_rate and (rate := default.learning_rate):
        yield "learning_rate", FloatDistribution(rate / LEARNING_RATE_FACTOR, rate * LEARNING_RATE_FACTOR, log=True)
    registry = Registry(given.plugin)
    for method in given.method:
        for name, field in registry.find("method", method).Options.model_fields.items():
            if name not in given.options.get(method, {}) and (search := (field.json_schema_extra or {}).get("search")):
                low, high = search
                kind = IntDistribution if field.annotation is int else FloatDistribution
                yield f"{method}.{name}", kind(low, high, log=0 < 10 * low <= high)


def _with(settings: dict[str, Any], values: dict[str, float]) -> dict[str, Any]:
    changed = {**settings, "options": dict(settings["options"])}
    for key, value in values.items():
        method, _, name = key.rpartition(".")
        short = value if isinstance(value, int) else float(f"{value:.4g}")  # for a command that people can read
        if method:
            changed["options"][method] = changed["options"].get(method, {}) | {name: short}
        else:
            changed[name] = short
    return changed
