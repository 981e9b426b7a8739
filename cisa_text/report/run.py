"""A run's report.html."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cisa_text.data.splits import SCORED
from cisa_text.report import charts, sections
from cisa_text.report.page import Section, page
from cisa_text.settings import Settings


def run_page(settings: Settings, metrics: Mapping[str, Any], phi: Mapping[str, Sequence[Any]]) -> str:
    conclusion = [sections.headline(metrics["validation"], "training domain")]
    if metrics["test"]:
        conclusion.insert(
            0, sections.headline(metrics["test"], "held-out domain" if settings.test_domains else "test set")
        )
    conclusion += sections.shortcut_in_words(metrics["shortcut"])
    if not settings.test_domains:
        conclusion.append("No domain was held out, so these scores say nothing about new domains.")
    if settings.data is None:
        conclusion.append("This is the demo, on generated reviews in which sentiment is a planted shortcut.")
    parts = [
        sections.scores_by_domain(
            {split: metrics.get(split, {}) for split in reversed(SCORED)},
            "Validation rows chose the checkpoint. Test rows were scored once, afterwards.",
        ),
        sections.shortcut(metrics["shortcut"]),
        sections.groups(metrics["test"]),
        _curves(metrics["train"]),
        sections.representation(phi),
    ]
    return page(f"{Path(settings.model).name} with {' and '.join(settings.method)}", conclusion, parts)


def _curves(train: Mapping[str, Any]) -> Section:
    validation = [{"step": epoch["step"], **epoch["validation"]} for epoch in train["history"]]
    terms: dict[str, dict[str, charts.Line]] = {}
    for kind, points in [("training", train["curves"]), ("validation", validation)]:
        for term in dict.fromkeys(term for point in points for term in point if term != "step"):
            steps, values = zip(*((point["step"], point[term]) for point in points if term in point), strict=True)
            terms.setdefault(term, {})[kind] = steps, values
    text = f"Each term of the loss. The checkpoint is that of step {train['selected_step']:,} of {train['steps']:,}."
    return Section("Training", text, charts.panels(terms))
