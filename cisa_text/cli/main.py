"""`cisa-text`."""

import sys
from collections.abc import Sequence
from importlib.metadata import version

from cisa_text.cli import commands
from cisa_text.cli.flags import Parser, add_flags, method_options
from cisa_text.errors import InputError
from cisa_text.settings import Columns, Settings, TwoBitSettings


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        _run(arguments)
    except (InputError, OSError) as error:
        print(f"cisa-text: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("cisa-text: interrupted.", file=sys.stderr)
        return 130
    return 0


def _run(arguments: Sequence[str] | None) -> None:
    parser, subparsers = _parsers()
    parsed, extra = parser.parse_known_args(arguments)
    values = vars(parsed)
    command = values.pop("command")
    if command == "train":
        values["options"] = method_options(subparsers[command], extra)
    elif extra:
        subparsers[command].refuse(extra[0])
    getattr(commands, command.replace("-", "_"))(**values)


def _parsers() -> tuple[Parser, dict[str, Parser]]:
    parser = Parser(prog="cisa-text", description="Text classifiers that keep working in new domains.")
    parser.add_argument("--version", action="version", version=version("cisa-text"))
    subparsers = parser.add_subparsers(dest="command", required=True)

    train = subparsers.add_parser(
        "train",
        help="train a classifier and score it on held-out domains",
        epilog="A method's own options are written --METHOD.OPTION VALUE, as in --marginal.weight 2.",
    )
    train.add_argument("--config", metavar="FILE", help="YAML settings, which flags override")
    add_flags(train, Settings)
    train.add_argument("--quiet", action="store_true", help="print only errors")

    predict = subparsers.add_parser("predict", help="add a run's predictions to a file")
    evaluate = subparsers.add_parser("evaluate", help="score a run on a labelled file")
    for command in (predict, evaluate):
        command.add_argument("run", metavar="RUN", help="a run folder")
        command.add_argument(
            "--data", nargs="+", action="extend", required=True, metavar="FILE", help="the rows to read"
        )
        add_flags(command, Columns, show_defaults=False)
    predict.add_argument("--output", required=True, metavar="FILE.csv", help="where to write the rows")

    two_bit = subparsers.add_parser("two-bit", help="show exactly which method works under which causal structure")
    add_flags(two_bit, TwoBitSettings)
    for command in (evaluate, two_bit):
        command.add_argument("--json", action="store_true", help="print JSON instead of tables")
    return parser, subparsers.choices
