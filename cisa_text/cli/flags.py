"""Flags, generated from the typed settings."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Collection, Sequence
from typing import Any, NoReturn

from cisa_text.errors import InputError, choices
from cisa_text.options import TAKE_SEVERAL_WORDS, Checked, flag


class Parser(ArgumentParser):
    """Reports a mistake like any other, and passes on only the flags that were given."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, argument_default=SUPPRESS, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")

    def refuse(self, word: str) -> NoReturn:
        if not word.startswith("-"):
            self.error(f"Unexpected {word!r}: a list is written a,b, and a value with spaces goes in quotes")
        known = [name for name in self._option_string_actions if name.startswith("--")]
        raise InputError(f"There is no flag {word}. {choices(word, known)}")


def add_flags(
    parser: ArgumentParser, settings: type[Checked], only: Collection[str] = (), show_defaults: bool = True
) -> None:
    """Values stay strings here: the settings convert and check them."""
    for name, field in settings.model_fields.items():
        if only and name not in only:
            continue
        default = ",".join(map(str, field.default)) if isinstance(field.default, list) else field.default
        about = field.description or ""
        if not show_defaults and name != "plugin":
            about = about.partition(" (default")[0] + " (default: the run's)"
        elif default:
            about += f" (default: {default})"
        if name in TAKE_SEVERAL_WORDS:
            parser.add_argument(flag(name), nargs="+", action="extend", metavar="FILE", help=about)
        elif field.annotation is bool:
            parser.add_argument(flag(name), action=BooleanOptionalAction, help=about)
        elif name != "options":
            parser.add_argument(flag(name), metavar=name.rpartition("_")[2].upper(), help=about)


def method_options(parser: Parser, words: Sequence[str]) -> dict[str, dict[str, str]]:
    """`--marginal.weight 2` as {"marginal": {"weight": "2"}}."""
    options: dict[str, dict[str, str]] = {}
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        method, dot, option = name.removeprefix("--").partition(".")
        if not (name.startswith("--") and dot):
            parser.refuse(name)
        if not equals and (value := next(remaining, "--")).startswith("--"):
            parser.error(f"{name} needs a value")
        options.setdefault(method, {})[option.replace("-", "_")] = value
    return options
