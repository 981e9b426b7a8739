"""When two spellings of a column, label or domain are the same name."""

import re
from collections.abc import Iterable
from unicodedata import normalize


def tidy(value: object) -> str:
    """Without stray spaces, and with 1.0 as 1: a column of whole numbers turns to floats all too easily."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(str(value).split()))


def fold(value: object) -> str:
    return tidy(normalize("NFKC", str(value))).casefold()  # an accent, or a wide digit, can be stored in two ways


def find(name: str, known: Iterable[str]) -> str | None:
    """The known spelling of `name`."""
    return next((candidate for candidate in known if fold(candidate) == fold(name)), None)


def in_order(names: Iterable[str]) -> list[str]:
    """The distinct names, with whole numbers in numeric order."""
    return sorted(set(names), key=lambda name: (0, int(name), name) if re.fullmatch(r"-?\d+", name) else (1, 0, name))
