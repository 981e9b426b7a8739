"""`cisa-text`."""

import gc
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cisa_text.cli import commands
from cisa_text.cli.flags import Parser, add_flags, method_options
from cisa_text.errors import InputError
from cisa_text.settings import (
    IN_AN_AUDIT,
    NOT_IN_A_COMPARISON,
    ONLY_IN_TRAINING,
    Columns,
    CompareSettings,
    DataSettings,
    Predicting,
    Reading,
    Settings,
    TwoBitSettings,
)

# These take plugins' options, whose flags the parser cannot know.
TAKE_OPTIONS = ("train", "compare", "audit", "augment", "check-plugin")


def main(arguments: Sequence[str] | None = None) -> int:
    # Importing torch and transformers makes a million objects, which are not worth searching again and again.
    gc.set_threshold(10_000)
    try:
        _run(arguments)
    except (InputError, OSError) as error:
        print(f"cisa-text: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print(f"cisa-text: interrupted. {interrupt}".strip(), file=sys.stderr)
        return 130
    return 0


def _run(arguments: Sequence[str] | None) -> None:
    parser, subparsers = _parsers()
    parsed, extra = parser.parse_known_args(arguments)
    values = vars(parsed)
    command = values.pop("command")
    if command in TAKE_OPTIONS:
        values["options"] = method_options(subparsers[command], extra)
    elif extra:
        subparsers[command].refuse(extra[0])
    getattr(commands, command.replace("-", "_"))(**values)


def _parsers() -> tuple[Parser, dict[str, Parser]]:
    parser = Parser(prog="cisa-text", description="Text classifiers that keep working in new domains.")
    parser.add_argument("--version", action="version", version=version("cisa-text"))
    subparsers = parser.add_subparsers(dest="command", required=True)

    def add(name: str, about: str) -> Parser:
        own = "A plugin's own options are written --NAME.OPTION VALUE. cisa-text methods lists them."
        return subparsers.add_parser(name, help=about, description=about, epilog=own if name in TAKE_OPTIONS else None)

    train = add("train", "train a classifier and score it on held-out domains")
    add_flags(train, Settings)

    predict = add("predict", "add a run's predictions to a file")
    evaluate = add("evaluate", "score a run on a labelled file")
    compare = add("compare", "hold out each domain in turn, and say which method to ship")
    audit = add("audit", "test what a trained classifier leans on")
    audit.add_argument("model", metavar="MODEL", help="a run folder, or a Hugging Face classifier")
    for command in (predict, evaluate):
        command.add_argument("run", metavar="RUN", help="a run folder")
        add_flags(command, Predicting)
    for command in (predict, evaluate, audit):
        command.add_argument(
            "--data", nargs="+", action="extend", required=True, metavar="FILE", help="the rows to read"
        )
    add_flags(predict, Columns, show_defaults=False)
    for command in (evaluate, audit):
        add_flags(command, Reading, Reading.model_fields.keys() - ONLY_IN_TRAINING, show_defaults=False)
    predict.add_argument("--output", required=True, metavar="FILE.csv", help="where to write the rows")
    add_flags(audit, Settings, IN_AN_AUDIT - {"data", "output"})
    add_flags(compare, CompareSettings)
    add_flags(compare, Settings, Settings.model_fields.keys() - NOT_IN_A_COMPARISON - {"output", "test_domains"})
    compare.add_argument("--test-domains", metavar="DOMAINS", help="hold out only these, in turn (default: each)")
    for command in (compare, audit):
        command.add_argument("--output", metavar="FOLDER", help="for the report (default: a new one under runs/)")

    inspect = add("inspect", "show what training would see, without a model")
    add_flags(inspect, DataSettings)

    augment = add("augment", "preview the edits of a text transformation, or save them")
    add_flags(augment, Settings, {*Columns.model_fields, "data", "counterfactual_column", "transform", "seed"})
    augment.add_argument("--show", type=int, metavar="N", help="how many edits to print (default: 5)")
    augment.add_argument("--output", metavar="FILE.csv", help="write the rows, with a counterfactual column")

    two_bit = add("two-bit", "show exactly which method works under which causal structure")
    add_flags(two_bit, TwoBitSettings)

    methods = add("methods", "list the methods and text transformations, with their options")
    add("new-plugin", "write a package with a working method").add_argument("name", metavar="NAME")
    check_plugin = add("check-plugin", "look for the faults that break a method silently")
    check_plugin.add_argument("method", metavar="METHOD")

    for command in (methods, check_plugin):
        add_flags(command, Columns, {"plugin"})
    for command in (train, compare, audit):
        command.add_argument("--quiet", action="store_true", help="print only errors")
    for command in (train, compare, inspect, augment):
        command.add_argument("--config", metavar="FILE", help="YAML settings, which flags override")
    for command in (evaluate, inspect, two_bit):
        command.add_argument("--json", action="store_true", help="print JSON instead of tables")
    return parser, subparsers.choices
