"""Notes and progress on standard error, results on standard output."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from tqdm.auto import tqdm

lazy from cisa_text.evaluation.metrics import Cell, Scores

SCORE_HEADINGS = ("domain", "n", "accuracy", "balanced", "macro F1", "AUROC")
GROUP_HEADINGS = ("domain", "label", "attribute", "n", "accuracy")
MOST_CELLS_SHOWN = 40


@dataclass(frozen=True)
class Terminal:
    quiet: bool = False
    nested: bool = False  # within a longer job: no notes, and only the bars of slow work

    def note(self, message: str) -> None:
        if not (self.quiet or self.nested):
            print(printable(message), file=sys.stderr)

    def dropped(self, reasons: Mapping[str, int]) -> None:
        for line in left_out(reasons):
            self.note(line)

    def progress(self, description: str, total: int, unit: str, done: int = 0) -> tqdm[Any]:
        """A bar with the time left. In a log file it is redrawn rarely."""
        interval = 0.2 if sys.stderr.isatty() else 10
        return tqdm(
            desc=description,
            total=total,
            initial=done,
            unit=unit,
            disable=self.quiet or not total,
            mininterval=interval,
            smoothing=0.05,
            leave=not self.nested,
            delay=max(3, interval) * self.nested,
        )

    def scores(self, splits: Mapping[str, Mapping[str, Scores]]) -> None:
        if self.quiet:
            return
        entries = [(split, domain, scores) for split, domains in splits.items() for domain, scores in domains.items()]
        headings = ["split" if any(splits) else "", *SCORE_HEADINGS]
        print_table(headings, [[split, *score_cells(domain, scores)] for split, domain, scores in entries], names=2)
        cells = [
            [*group_cells(domain, cell), "worst" * is_worst]
            for split, domain, scores in entries
            if split in ("test", "")
            for cell in scores.get("cells", [])
            for is_worst in [cell["accuracy"] == scores["worst_cell_accuracy"]]
        ]
        if cells:
            shown = cells if len(cells) <= MOST_CELLS_SHOWN else [cell for cell in cells if cell[-1]]
            print_table([*GROUP_HEADINGS, ""], shown, names=3)


def left_out(reasons: Mapping[str, int]) -> list[str]:
    return [f"Left out {rows:,} {'row' if rows == 1 else 'rows'} with {reason}." for reason, rows in reasons.items()]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], names: int) -> None:
    """The first `names` columns hold names, and the others numbers."""
    table = Table(box=box.SIMPLE_HEAD)
    for index, heading in enumerate(headings):
        table.add_column(printable(heading), justify="left" if index < names else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def printable(text: str) -> str:
    """A terminal would obey the control characters in a user's text."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def group_cells(domain: str, cell: Cell) -> list[str]:
    return [domain, cell["label"], cell["attribute"], f"{cell['n']:,}", f"{cell['accuracy']:.3f}"]


def score_cells(domain: str, scores: Scores) -> list[str]:
    values = (scores["accuracy"], scores["balanced_accuracy"], scores["macro_f1"], scores["auroc"])
    return [printable(domain), f"{scores['n']:,}", *("n/a" if value is None else f"{value:.3f}" for value in values)]
