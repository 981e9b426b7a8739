"""What each command does. Imports wait until they are needed, so that `--help` answers at once."""

import sys
from collections.abc import Sequence
from typing import Any

import cisa_text
from cisa_text.causal import Structure
from cisa_text.errors import InputError
from cisa_text.options import validate
from cisa_text.settings import TwoBitSettings
lazy from cisa_text.hooks.registry import Registry
lazy from cisa_text.hooks.scaffold import write_plugin
lazy from cisa_text.report.edits import print_edits
lazy from cisa_text.report.inspection import print_inspection
lazy from cisa_text.report.plugins import print_plugins
lazy from cisa_text.report.terminal import Terminal, print_json
lazy from cisa_text.report.two_bit import print_two_bit
lazy from cisa_text.synthetic.environments import has_sufficient_representation, training_populations


def train(**settings: Any) -> None:
    cisa_text.train(**settings)


def predict(run: str, data: list[str], output: str, precision: str = "fp32", **columns: Any) -> None:
    rows = cisa_text.load(run, precision).predict_to_csv(data, output, quiet=False, **columns)
    print(f"Wrote {rows:,} rows to {output}.")


def evaluate(run: str, data: list[str], json: bool = False, precision: str = "fp32", **columns: Any) -> None:
    scores = cisa_text.load(run, precision).evaluate(data, **columns)
    if json:
        print_json(scores)
    else:
        Terminal().scores({"": scores})


def compare(**settings: Any) -> None:
    if not cisa_text.compare(**settings)["recommended"]:
        sys.exit(1)


def audit(**settings: Any) -> None:
    cisa_text.audit(**settings)


def two_bit(json: bool = False, **settings: Any) -> None:
    asked = validate(TwoBitSettings, settings)
    results = cisa_text.two_bit(**settings)
    if json:
        print_json(results)
    else:
        no_sufficient = [s for s in Structure if not has_sufficient_representation(training_populations(s, asked))]
        print_two_bit(results, asked == TwoBitSettings(method=asked.method, plugin=asked.plugin), no_sufficient)


def inspect(json: bool = False, **settings: Any) -> None:
    (print_json if json else print_inspection)(cisa_text.inspect(**settings))


def augment(show: int = 5, **settings: Any) -> None:
    print_edits(cisa_text.augment(**settings, quiet=False), show)
    if "output" in settings:
        print(f"Wrote the rows and their edits to {settings['output']}.")


def methods(plugin: Sequence[str] = ()) -> None:
    registry = Registry(plugin)
    print_plugins("METHODS", registry.all("method"))
    print_plugins("TEXT TRANSFORMATIONS", registry.all("transform"))
    for failure in registry.failures:
        print(failure, file=sys.stderr)


def new_plugin(name: str) -> None:
    folder = write_plugin(name)
    print(f"Wrote {folder}/. Next:\n  pip install -e ./{folder}\n  cisa-text check-plugin {name}")


def check_plugin(method: str, options: dict[str, dict[str, str]], plugin: Sequence[str] = ()) -> None:
    for other in options.keys() - {method}:
        raise InputError(f"There are options for {other!r}, and the method is {method!r}.")
    try:
        print(cisa_text.check_plugin(method, plugin, **options.get(method, {})))
    except cisa_text.PluginFault as fault:
        print(fault)
        sys.exit(1)
