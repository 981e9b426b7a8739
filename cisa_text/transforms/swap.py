"""The user's own list of words to exchange."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from cisa_text.options import Location, split_names
from cisa_text.transforms import InputError, Transform, hookimpl, option
from cisa_text.transforms.phrases import Found, Phrases, replace, with_capitals_of, words_of


class Swap(Transform):
    """Each phrase of a line becomes the next, and the last the first. Of two lines with a phrase, the first counts.

    A phrase in lower case matches any spelling. One with capitals matches only itself, or itself in capitals.
    """

    name = "swap"

    class Options(Transform.Options):
        file: Location | None = option(None, "a text file with a line such as he,she for each swap")
        words: list[list[str]] = option([], "the same in YAML or Python, as [[he, she], [Paris, Rome, Oslo]]")

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        lines = [*self.options.words, *(_read(Path(self.options.file)) if self.options.file else [])]
        if not lines:
            raise InputError("swap has no words. Give --swap.file a file with a line such as he,she for each swap.")
        # config.yaml holds the words themselves, so it repeats the run whatever becomes of the file.
        self.options = self.options.model_copy(update={"file": None, "words": lines})
        swaps: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        for line in lines:
            if len(line) < 2 or not all(map(words_of, line)):
                raise InputError(f"The swap {','.join(line)!r} needs two phrases or more, with commas between them.")
            for old, new in zip(line, [*line[1:], line[0]], strict=True):
                swaps.setdefault(words_of(old), []).append((old, new))
        self._phrases = Phrases(swaps)

    def edit(self, text: str, rng: Random) -> str:
        return replace(text, self._replacements(text))

    def _replacements(self, text: str) -> Iterator[Found[str]]:
        for start, end, swaps in self._phrases.find(text):
            found = " ".join(text[start:end].split())
            for old, new in swaps:
                if old.islower() or found in (old, old.upper()):
                    yield Found(start, end, new if found == old else with_capitals_of(text[start:end], new))
                    break


def _read(path: Path) -> list[list[str]]:
    try:
        lines = path.expanduser().read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check --swap.file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    return [names for line in lines if not line.startswith("#") and (names := split_names(re.sub(r"[;\t]", ",", line)))]


@hookimpl
def register_transforms() -> list[type[Transform]]:
    return [Swap]
