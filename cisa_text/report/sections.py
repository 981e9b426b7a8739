"""The parts that several reports share."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from cisa_text.evaluation.metrics import Scores
from cisa_text.report import charts
from cisa_text.report.page import Section
from cisa_text.report.terminal import GROUP_HEADINGS, SCORE_HEADINGS, group_cells, score_cells

STANDARD_ERRORS = 1.96  # in half a 95% interval
MOST_DOMAINS_DRAWN = 30

Splits = Mapping[str, Mapping[str, Scores]]


def scores_by_domain(splits: Splits, text: str) -> Section:
    drawn = {
        split.replace("_", " "): dict(_worst_first(scores)[:MOST_DOMAINS_DRAWN])
        for split, scores in splits.items()
        if scores
    }
    rows = [[split, *score_cells(*entry)] for split, scores in splits.items() for entry in scores.items()]
    return Section(
        "Scores by domain",
        f"{text} The 95% intervals count the noise of the rows, and not that of the seed.",
        charts.intervals(drawn, "balanced accuracy"),
        [["rows", *SCORE_HEADINGS], *rows],
        names=2,
    )


def groups(scores: Mapping[str, Scores]) -> Section | None:
    rows = [group_cells(domain, cell) for domain, own in scores.items() for cell in own.get("cells", [])]
    return Section("Accuracy by label and attribute", table=[GROUP_HEADINGS, *rows], names=3) if rows else None


def shortcut(accuracies: Mapping[str, Mapping[str, float]]) -> Section | None:
    if not accuracies:
        return None
    series = {name: ([0, 1], [own["against"], own["with"]]) for name, own in accuracies.items()}
    return Section(
        "Accuracy against the strength of the shortcut",
        "The (label, attribute) groups, mixed in other shares. On the right, the attribute always goes with its usual "
        "label, and on the left it never does. A slope means that the model leans on the attribute, or that "
        "some groups are harder in themselves.",
        charts.accuracies(series, "share of rows that go with the shortcut"),
    )


def shortcut_in_words(accuracies: Mapping[str, Mapping[str, float]]) -> list[str]:
    if not accuracies:
        return []
    usual, reverse = (fmean(own[side] for own in accuracies.values()) for side in ("with", "against"))
    return [
        f"Accuracy is {usual:.3f} where the attribute goes with its usual label, and {reverse:.3f} where it does not."
    ]


def representation(phi: Mapping[str, Sequence[Any]]) -> Section:
    text = "A sample of rows on the first two principal components of φ, the input of the classifier's last layer."
    return Section("The representation", text, charts.points(phi))


def headline(scores: Mapping[str, Scores], where: str) -> str:
    (domain, (lowest, margin)), *others = _worst_first(scores)
    if not others:
        return f"Balanced accuracy is {lowest:.3f} ± {margin:.3f} on the {where} {domain}."
    mean = fmean(own["balanced_accuracy"] for own in scores.values())
    return f"Balanced accuracy is {mean:.3f} over {len(scores)} {where}s. The worst is {domain}, at {lowest:.3f}."


def _worst_first(scores: Mapping[str, Scores]) -> list[tuple[str, tuple[float, float]]]:
    """Each domain's balanced accuracy and its margin. With no mistake in n rows, the rate may still be 3 / n."""
    return [
        (domain, (own["balanced_accuracy"], max(error, min(1, 3 / own["n"]))))
        for domain, own in sorted(scores.items(), key=lambda entry: entry[1]["balanced_accuracy"])
        for error in [STANDARD_ERRORS * own["standard_errors"]["balanced_accuracy"]]
    ]
