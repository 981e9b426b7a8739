"""A comparison under way: every contender, on every fold."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.errors import first_line
from cisa_text.evaluation.diagnostics import shortcut_accuracies
from cisa_text.evaluation.metrics import score_by_domain
from cisa_text.evaluation.uncertainty import Estimate
from cisa_text.studies import baselines
from cisa_text.studies.fits import Fits
from cisa_text.studies.fold import Fold
from cisa_text.studies.tuning import tune
from cisa_text.studies.verdict import REFERENCE, conclude, summarize


class Comparison:
    def __init__(self, fits: Fits, contenders: dict[str, dict[str, Any]], trials: int) -> None:
        """`contenders` holds the settings in which each method's runs differ."""
        self._fits, self._contenders, self._trials = fits, contenders, trials
        self._scores: dict[str, dict[str, list[Estimate]]] = defaultdict(lambda: defaultdict(list))
        self._tuned: dict[tuple[str, ...], dict[str, Any]] = {}
        self._runs: list[dict[str, Any]] = []

    def add(self, fold: Fold) -> None:
        (domain,) = fold.held_out
        for name in self._contenders:
            self._record(name, fold, partial(self._fit, name, fold))
        for name in baselines.BASELINES:
            if earlier := self._scores[name][domain]:  # the seed changes nothing
                earlier.append(earlier[0])
            else:
                self._record(name, fold, partial(lambda name: (baselines.predict(name, fold), {}), name))

    def settings(self, name: str, fold: Fold) -> dict[str, Any]:
        """Tuned once for each held-out domain, with the first seed."""
        if self._trials and (key := (name, *fold.held_out)) not in self._tuned:
            self._tuned[key] = tune(self._fits, fold, self._contenders[name], self._trials)
        return self._tuned.get((name, *fold.held_out), self._contenders[name])

    def findings(self, seeds: int) -> dict[str, Any]:
        failed = {run["method"]: run["error"] for run in self._runs if "error" in run}
        whole = {name: scores for name, scores in self._scores.items() if name not in failed}
        comparisons = max(1, len(self._contenders) - 1)
        summaries = {
            name: summarize(scores, None if name == REFERENCE else whole.get(REFERENCE), comparisons)
            for name, scores in whole.items()
        }
        methods = {name: own for name, own in summaries.items() if name in self._contenders}
        rules = {name: own for name, own in summaries.items() if name not in methods}
        recommended, verdict = conclude(methods, rules, seeds)
        cells = [{"method": run["method"], **run["shortcut"]} for run in self._runs if run.get("shortcut")]
        return {
            "verdict": verdict + [f"{name} is left out, because a run failed: {why}" for name, why in failed.items()],
            "recommended": recommended,
            "methods": methods,
            "baselines": rules,
            "shortcut": pd.DataFrame(cells).groupby("method", sort=False).mean().to_dict("index") if cells else {},
            "runs": self._runs,
        }

    def _fit(self, name: str, fold: Fold) -> tuple[NDArray[np.float64], dict[str, Any]]:
        fit = self._fits.fit(fold, self.settings(name, fold))
        chosen = fit.settings.model_dump(mode="json", include={"learning_rate", "options"})
        return fit.probabilities, {**chosen, "selected_step": fit.selected_step}

    def _record(self, name: str, fold: Fold, run: Callable[[], tuple[NDArray[np.float64], dict[str, Any]]]) -> None:
        (domain,) = fold.held_out
        try:
            probabilities, details = run()
        except Exception as error:  # a plugin may raise anything
            if not self._runs:  # erm on the first fold: the fault is in the model or the settings, and all would fail
                raise
            details = {"error": first_line(error)}
        else:
            score, scores = fold.score(probabilities), score_by_domain(fold.rows, fold.splits.classes, probabilities)
            self._scores[name][domain].append(score)
            shortcut = shortcut_accuracies(fold.splits.train, scores).get(domain)
            details |= {"score": score.value, "scores": scores[domain], "shortcut": shortcut}
        self._runs.append({"method": name, "domain": domain, "seed": fold.seed, **details})
