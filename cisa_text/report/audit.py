"""An audit, printed and as a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cisa_text.report import charts, sections
from cisa_text.report.edits import marked
from cisa_text.report.page import Section, page
from cisa_text.report.terminal import Terminal, print_table, printable

SIGNIFICANCE = 0.05
CAVEAT = "These tests can refute an invariance. They cannot prove one, or tell which causal structure the data has."
EDITS_PRINTED = 3


def print_audit(findings: Mapping[str, Any]) -> None:
    Terminal().scores({"": findings["scores"]})
    for section in filter(None, [_calibration(findings), _invariances(findings), _worst_edits(findings)]):
        headings, *rows = section.table
        print_table(headings, rows[:EDITS_PRINTED] if headings[0] == "edit" else rows, section.names)
    print(*map(printable, _conclusion(findings)), sep="\n")


def audit_page(findings: Mapping[str, Any]) -> str:
    parts = [
        _invariances(findings),
        sections.scores_by_domain({"audited": findings["scores"]}, f"On {findings['rows']:,} rows."),
        sections.shortcut(findings["shortcut"]),
        sections.groups(findings["scores"]),
        _calibration(findings),
        sections.representation(findings["phi"]),
        _worst_edits(findings),
    ]
    return page(f"Audit of {Path(findings['model']).name}", _conclusion(findings), parts)


def _conclusion(findings: Mapping[str, Any]) -> list[str]:
    tests, edits = findings["invariances"], findings["edits"]
    refuted = [test["invariance"] for test in tests if test["p_value"] <= SIGNIFICANCE]
    if not tests:
        lines = ["The rows are of one domain, so no invariance could be tested."]
    else:
        lines = [f"Refuted at the 5% level: {'; '.join(refuted)}." if refuted else "No invariance is refuted.", CAVEAT]
    if edits and edits["edited"]:
        share = edits["changed_predictions"] / edits["edited"]
        lines.append(
            f"The {edits['transform']} edit changes the prediction for {share:.0%} of {edits['edited']:,} edited texts."
        )
    elif edits:
        lines.append(f"The {edits['transform']} edit changed no text. Choose another --transform.")
    scores = sections.headline(findings["scores"], "domain")
    return [*lines, scores, *sections.shortcut_in_words(findings["shortcut"]), *findings["notes"]]


def _invariances(findings: Mapping[str, Any]) -> Section | None:
    rows = [
        [test["invariance"], test["structure"], f"{test['effect']:.1%}", f"{test['p_value']:.3f}"]
        for test in findings["invariances"]
    ]
    text = (
        "φ is the representation, E the domain and Y the label. The effect is the share of the remaining variance "
        "that the domain explains, beyond chance. With many rows, even a slight effect has a small p."
    )
    headings = ["invariance", "expected if the data is", "effect", "p"]
    return Section("The three invariances", text, table=[headings, *rows], names=2) if rows else None


def _calibration(findings: Mapping[str, Any]) -> Section:
    domains = findings["calibration"]
    curves = {
        domain: ([one["confidence"] for one in own["bins"]], [one["accuracy"] for one in own["bins"]])
        for domain, own in domains.items()
    }
    rows = [
        [domain, *(f"{own[name]:.3f}" for name in ("confidence", "accuracy", "expected_calibration_error"))]
        for domain, own in domains.items()
    ]
    return Section(
        "Calibration by domain",
        "Below the grey line, the model is surer than it has reason to be.",
        charts.accuracies(curves, "confidence", diagonal=True),
        [["domain", "confidence", "accuracy", "calibration error"], *rows],
    )


def _worst_edits(findings: Mapping[str, Any]) -> Section | None:
    rows = [
        [
            marked(*(side["text"] for side in case.values())).plain,
            *(f"{side['prediction']} {side['probability']:.2f}" for side in case.values()),
        ]
        for case in (findings["edits"] or {}).get("worst", [])
    ]
    text = "Each keeps the label. They are marked as [-removed-]{+added+}."
    return (
        Section("The edits that move the prediction most", text, table=[["edit", "before", "after"], *rows])
        if rows
        else None
    )
