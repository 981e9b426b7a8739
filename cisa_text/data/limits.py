"""Limits, set above real use. Past one, a column was almost certainly mistaken for another."""

from collections.abc import Iterable

from cisa_text.errors import InputError
from cisa_text.options import flag

MOST_CHARACTERS = 1_000_000
MOST_VALUES = {"label": 1000, "domain": 10_000, "attribute": 1000}
FEW_VALUES = 20  # up to this many, a value may have as few rows as it likes


def check_length(texts: Iterable[tuple[object, str]], source: str) -> None:
    for row, text in texts:
        if len(text) > MOST_CHARACTERS:
            raise InputError(
                f"{source}, row {row}: a text of {len(text):,} characters is over the limit of {MOST_CHARACTERS:,}. "
                "Shorten it, or look for a quote that is never closed."
            )


def check_values(role: str, column: str | None, values: int, rows: int | None = None) -> None:
    """Refuse ids and free text: too many values, or, once all `rows` are known, fewer than two rows a value."""
    if values > MOST_VALUES[role]:
        fault = f"has more than {MOST_VALUES[role]:,} different values, which is the limit"
    elif rows is not None and values > max(FEW_VALUES, rows // 2):
        fault = f"has {values:,} different values in {rows:,} rows, like an id or free text"
    else:
        return
    fix = ", or --attribute-threshold a number" if role == "attribute" else ""
    raise InputError(f"The {role} column {column!r} {fault}. Give {flag(role)}-column a column of categories{fix}.")
