"""What each command does. Imports wait until they are needed, so that `--help` answers at once."""

from pathlib import Path
from typing import Any

import cisa_text
from cisa_text.causal import Structure
from cisa_text.settings import TwoBitSettings, validate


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


def two_bit(json: bool = False, **settings: Any) -> None:
    from cisa_text.report.terminal import print_json
    from cisa_text.report.two_bit import print_two_bit
    from cisa_text.synthetic.environments import has_sufficient_representation, training_populations

    asked = validate(TwoBitSettings, settings)
    results = cisa_text.two_bit(**settings)
    if json:
        print_json(results)
    else:
        no_sufficient = [s for s in Structure if not has_sufficient_representation(training_populations(s, asked))]
        print_two_bit(results, asked == TwoBitSettings(method=asked.method), no_sufficient)
