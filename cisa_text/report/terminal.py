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

from cisa_text.evaluation.metrics import Scores

SCORE_HEADINGS = ("domain", "n", "accuracy", "balanced", "macro F1", "AUROC")


@dataclass(frozen=True)
class Terminal:
    quiet: bool = False

    def note(self, message: str) -> None:
        if not self.quiet:
            print(message, file=sys.stderr)

    def dropped(self, reasons: Mapping[str, int]) -> None:
        for reason, rows in reasons.items():
            self.note(f"Left out {rows:,} {'row' if rows == 1 else 'rows'} with {reason}.")

    def progress(self, description: str, total: int, unit: str) -> "tqdm[Any]":
        """A bar with the time left. In a log file it is redrawn rarely."""
        interval = 0.2 if sys.stderr.isatty() else 10
        return tqdm(
            desc=description,
            total=total,
            unit=unit,
            disable=self.quiet or not total,
            mininterval=interval,
            smoothing=0.05,
        )

    def scores(self, splits: Mapping[str, Mapping[str, Scores]]) -> None:
        rows = [[split, *score_cells(*entry)] for split, domains in splits.items() for entry in domains.items()]
        if not self.quiet:
            print_table(["split" if any(splits) else "", *SCORE_HEADINGS], rows, names=2)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], names: int) -> None:
    """The first `names` columns hold names, and the others numbers."""
    table = Table(box=box.SIMPLE_HEAD)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < names else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def score_cells(domain: str, scores: Scores) -> list[str]:
    values = (scores["accuracy"], scores["balanced_accuracy"], scores["macro_f1"], scores["auroc"])
    printable = "".join(character if character.isprintable() else "?" for character in domain)
    return [printable, f"{scores['n']:,}", *("n/a" if value is None else f"{value:.3f}" for value in values)]
