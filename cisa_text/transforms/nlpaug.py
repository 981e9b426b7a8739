"""nlpaug's augmenters, with the text's own spacing and punctuation kept."""

import inspect
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
lazy from nlpaug.augmenter import char, word

from cisa_text.errors import choices, first_line
from cisa_text.transforms import InputError, Transform, hookimpl, option
from cisa_text.transforms.lossless import rejoin, split


class Nlpaug(Transform):
    """Runs a character or word augmenter of nlpaug, such as KeyboardAug, SpellingAug or RandomWordAug."""

    name = "nlpaug"
    is_random = is_slow = True

    class Options(Transform.Options):
        augmenter: str = option("KeyboardAug", "the class's name")
        arguments: dict[str, Any] = option({}, "what its constructor is given, in YAML or Python")

    def version(self) -> str:
        return version("nlpaug")

    def edit(self, text: str, rng: random.Random) -> str:
        with _seeded(rng.getrandbits(32)), self._blame():
            (edited,) = self._augmenter.augment(text)
        return rejoin(text, edited.split())

    @cached_property
    def _augmenter(self) -> Any:
        known = {
            name: kind for module in (char, word) for name, kind in vars(module).items() if re.search("Aug$", name)
        }
        name = self.options.augmenter
        if name not in known:
            raise InputError(f"nlpaug has no augmenter {name!r}. {choices(name, known)}")
        # Its own tokenizer writes "didn ' t" and "$ 3. 50", which would mark every edited row.
        ours = {"tokenizer": split, "reverse_tokenizer": " ".join} | (
            {"aug_max": None} if name == "ReservedAug" else {}
        )
        accepted = inspect.signature(known[name]).parameters
        return known[name](**{key: value for key, value in ours.items() if key in accepted} | self.options.arguments)

    @contextmanager
    def _blame(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"nlpaug's {self.options.augmenter} failed: {first_line(error)}. Check its arguments."
            ) from error


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """nlpaug draws from the global generators."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@hookimpl
def register_transforms() -> list[type[Transform]]:
    return [Nlpaug]
