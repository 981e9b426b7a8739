"""What each command does. Imports wait until they are needed, so that `--help` answers at once."""

from pathlib import Path
from typing import Any

import cisa_text


def train(**settings: Any) -> None:
    cisa_text.train(**settings)


def predict(run: str, data: list[str], output: str, **columns: Any) -> None:
    from cisa_text.data.writers import check_destination, write_csv

    check_destination(Path(output), data)
    table = cisa_text.load(run).predict_table(data, quiet=False, **columns)
    write_csv(table, Path(output))
    print(f"Wrote {len(table):,} rows to {output}.")


def evaluate(run: str, data: list[str], json: bool = False, **columns: Any) -> None:
    from cisa_text.report.terminal import Terminal, print_json

    scores = cisa_text.load(run).evaluate(data, **columns)
    if json:
        print_json(scores)
    else:
        Terminal().scores({"": scores})
