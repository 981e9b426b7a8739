"""A comparison, printed and as a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cisa_text.report import charts, sections
from cisa_text.report.page import Section, page
from cisa_text.report.terminal import print_table, printable


def print_comparison(findings: Mapping[str, Any]) -> None:
    headings, *rows = _table(findings)
    print_table(headings, rows, names=1)
    print(*map(printable, _conclusion(findings)), sep="\n")
    if findings["command"]:
        print(f"  {findings['command']}")


def comparison_page(findings: Mapping[str, Any]) -> str:
    everyone, metric = findings["methods"] | findings["baselines"], _metric(findings)
    differences = {
        kind: points
        for kind in ("methods", "baselines")
        if (
            points := {
                name: (own["difference"], own["margin"]) for name, own in findings[kind].items() if "margin" in own
            }
        )
    }
    domains = list(dict.fromkeys(run["domain"] for run in findings["runs"]))
    by_domain = {
        name: {
            domain: (own["domains"][domain]["score"], own["domains"][domain]["margin"])
            for domain in domains[: sections.MOST_DOMAINS_DRAWN]
        }
        for name, own in findings["methods"].items()
    }
    noise = "the test rows and the seeds" if findings["seeds"] > 1 else "the test rows alone"
    parts = [
        Section(
            "Each method against erm",
            f"Each of {len(domains)} domains was held out in turn. The differences are paired, on the same rows and "
            f"seeds. The methods' intervals hold together at 95%, for these domains, and count the noise of {noise}.",
            charts.intervals(differences, f"mean {metric}, less that of erm", zero=True) if differences else "",
            _table(findings),
        ),
        Section(
            "Scores by held-out domain",
            "With 95% intervals. These are not paired, so two may overlap where the difference is clear.",
            charts.intervals(by_domain, metric) if by_domain else "",
            [
                ["domain", *everyone],
                *(
                    [domain, *(f"{own['domains'][domain]['score']:.3f}" for own in everyone.values())]
                    for domain in domains
                ),
            ],
        ),
        sections.shortcut(findings["shortcut"]),
    ]
    return page(f"Which method for {Path(findings['model']).name}?", _conclusion(findings), parts, findings["command"])


def _conclusion(findings: Mapping[str, Any]) -> list[str]:
    return [*findings["verdict"], *[f"To train {findings['recommended']} on every domain:"] * bool(findings["command"])]


def _table(findings: Mapping[str, Any]) -> list[list[str]]:
    rows = [
        [name, f"{own['mean']:.3f}", f"{own['worst']:.3f}", own["worst_domain"], difference]
        for name, own in (findings["methods"] | findings["baselines"]).items()
        for difference in [f"{own['difference']:+.3f} ± {own['margin']:.3f}" if "margin" in own else ""]
    ]
    return [["", f"mean {_metric(findings)}", "worst", "on", "against erm"], *rows]


def _metric(findings: Mapping[str, Any]) -> str:
    return str(findings["metric"]).replace("_", " ").replace("auroc", "AUROC")
