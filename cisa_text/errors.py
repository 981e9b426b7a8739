"""The error that users see without a traceback, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_LISTED = 20


class InputError(ValueError):
    """A mistake in the data or the settings. The message names the cause and the fix."""


def listing(names: Iterable[str]) -> str:
    """Names in a line short enough to read."""
    shown = [name if len(name) <= 40 else f"{name[:40]}…" for name in names]
    if len(shown) > MOST_LISTED:
        shown[MOST_LISTED:] = [f"and {len(shown) - MOST_LISTED:,} more"]
    return ", ".join(shown)


def choices(wrong: str, known: Iterable[str]) -> str:
    """The nearest match to a wrong name, then the names that exist."""
    names = list(known)
    nearest = "".join(f"Did you mean {name!r}? " for name in get_close_matches(wrong, names, n=1))
    return f"{nearest}Choose from: {listing(names)}."


def first_line(error: BaseException) -> str:
    """The gist of another library's error."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]
