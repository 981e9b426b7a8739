"""The model-written opposites in sentiment.txt, whose first lines give its format."""

import re
from collections.abc import Iterator
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

from cisa_text.transforms.phrases import Phrases, words_of

WEIGHTS = {"strong": 2.0, "plain": 1.0, "weak": 0.3, "negation": 0.3, "neutral": 0.0}
FORMS = re.compile(r"\{(.*?)\}")


class Entry(NamedTuple):
    polarity: float  # above zero is praise
    opposite: str
    negates: bool


@cache
def lexicon() -> Phrases[Entry]:
    entries: dict[tuple[str, ...], Entry] = {}
    for line in files(__package__).joinpath("sentiment.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            for form in _forms(line):
                praise, blame = ([phrase.strip() for phrase in side.split(",")] for side in form.split("|"))
                for sign, phrases, opposite in [(1, praise, blame[0]), (-1, blame, praise[0])]:
                    for phrase in phrases:
                        if not phrase.startswith("("):
                            entry = Entry(sign * WEIGHTS[section], opposite.strip("()"), section == "negation")
                            entries.setdefault(words_of(phrase), entry)
    return Phrases(entries)


def _forms(line: str) -> Iterator[str]:
    def ending(number: int, endings: re.Match[str]) -> str:
        return endings[1].split("/")[number]

    first = FORMS.search(line)
    for number in range(len(first[1].split("/")) if first else 1):
        yield FORMS.sub(partial(ending, number), line)
