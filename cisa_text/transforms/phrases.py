"""Finding listed phrases in a text, and replacing them so that every other character stays as it was."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

UNSPACED = r"\u3040-\u30ff\u4e00-\u9fff"  # scripts that put no space between words
# An address is one token, so that no word inside it is ever replaced.
TOKEN = re.compile(rf"(?:https?://|www\.)\S+|[^\W{UNSPACED}]+(?:@[\w.-]+|['’`][tT]\b)?|\S")
ARTICLE = re.compile(r"(?<![\w'’-])(an?)(\s+)$", re.IGNORECASE)
VOWEL_SOUND = re.compile(r"(?!us[aeu]|uti|uni[^mn]|e[uw]|one\b|once)[aeiou]|hon(?:est|ou?r)|hour|heir", re.IGNORECASE)


class Found[T](NamedTuple):
    start: int
    end: int
    value: T


def words_of(text: str) -> tuple[str, ...]:
    return tuple(map(_folded, TOKEN.findall(text)))


def _folded(token: str) -> str:
    return token.lower().replace("’", "'").replace("`", "'")


class Phrases[T]:
    """Matches whole words in any letter case, and prefers the longest phrase."""

    def __init__(self, values: Mapping[tuple[str, ...], T]) -> None:
        self._values = values
        self._longest = {words[0]: len(words) for words in sorted(values, key=len)}

    def find(self, text: str) -> Iterator[Found[T]]:
        tokens = list(TOKEN.finditer(text))
        words, free = tuple(_folded(token[0]) for token in tokens), 0
        for first, word in enumerate(words):
            if first < free or word not in self._longest:
                continue
            for end in range(min(first + self._longest[word], len(words)), first, -1):
                if words[first:end] in self._values:
                    free = end
                    yield Found(tokens[first].start(), tokens[end - 1].end(), self._values[words[first:end]])
                    break


def with_capitals_of(old: str, new: str) -> str:
    """`new`, spelt like `old`. Words that both begin or end with are kept as they stand, and so are their spaces."""
    if (first := re.match(r"(\S+)\s+", old)) and new.startswith(f"{_folded(first[1])} "):
        return first[0] + with_capitals_of(old[first.end() :], new.partition(" ")[2])
    if (last := re.search(r"\s+(\S+)$", old)) and new.endswith(f" {_folded(last[1])}"):
        return with_capitals_of(old[: last.start()], new.rpartition(" ")[0]) + last[0]
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new[:1].upper() + new[1:] if old[0].isupper() else new


def replace(text: str, replacements: Iterable[Found[str]]) -> str:
    """The replacements are in order. An a or an before one is made to agree with it."""
    parts, done = [], 0
    for start, end, new in replacements:
        before = text[done:start]
        vowel = bool(VOWEL_SOUND.match(new))
        if vowel != bool(VOWEL_SOUND.match(text, start)) and (article := ARTICLE.search(before, len(before) - 8)):
            n = "N" if article[1].isupper() and new.isupper() else "n"
            before = before[: article.start() + 1] + n * vowel + article[2]
        parts += [before, new]
        done = end
    return "".join([*parts, text[done:]])
