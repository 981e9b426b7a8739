"""Review dumps, recognised by their columns, and the helpfulness label that their votes give."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cisa_text.data.names import find
from cisa_text.errors import InputError
from cisa_text.settings import Reading


@dataclass(frozen=True)
class ReviewFormat:
    text: str
    rating: str
    votes: tuple[str, ...]  # the helpful votes and their total, in two columns or one
    has_total: bool = True
    domain: str = "domain"


FORMATS = (
    ReviewFormat("reviewText", "overall", ("helpful",)),  # McAuley 2014
    ReviewFormat("reviewText", "overall", ("vote",), has_total=False),  # McAuley 2018
    ReviewFormat("text", "rating", ("helpful_vote",), has_total=False),  # McAuley 2023
    ReviewFormat("text", "Score", ("HelpfulnessNumerator", "HelpfulnessDenominator")),  # Fine Foods
    ReviewFormat("review_text", "rating", ("helpful",), domain="product_type"),  # Blitzer
    ReviewFormat("review_body", "star_rating", ("helpful_votes", "total_votes"), domain="product_category"),  # US TSV
    ReviewFormat("text", "rating", ("helpful_votes", "total_votes")),
    ReviewFormat("reviewText", "overall", ()),  # McAuley 2018, where no review has two votes
)
TEXT_COLUMNS = tuple(dict.fromkeys(known.text for known in FORMATS))

# Named tags only: reviewers also write "<grin>" and "<5 minutes".
LINE_BREAK = re.compile(r"</?(?:br|p|li|div)(?:\s[^<>]*)?/?>", re.IGNORECASE)
MARKUP = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|ul|ol|img|input|video)(?:\s+[\w-]+=[^<>]*)?\s*/?>|\[\[VIDEOID:\w*\]\]", re.IGNORECASE
)
PRODUCT_LINK = re.compile(r"\[\[ASIN:\w+ ?([^\[\]]*)\]\]")
ENTITY = re.compile(r"&#?\w+;")


def recognise(columns: Sequence[str]) -> ReviewFormat | None:
    return next((known for known in FORMATS if all(find(name, columns) for name in (known.text, *known.votes))), None)


def clean(text: str) -> str:
    if "<" in text or "[[" in text:
        text = PRODUCT_LINK.sub(r"\1", MARKUP.sub("", LINE_BREAK.sub("\n", text)))
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def label_by_votes(cells: pd.Series, has_total: bool, rule: Reading, source: str) -> tuple[pd.Series, pd.Series]:
    """Each row's label, 1 for helpful, and why it has none. `cells` read '4 of 9' or '[4, 9]', or '4' with no total."""
    known = {}
    for row, cell in cells.drop_duplicates().items():
        try:
            known[cell] = _counts(cell, has_total)
        except ValueError:
            raise InputError(
                f"{source}, row {row}: {cell[:40]!r} is not a count of votes. Correct it, or give --label-column."
            ) from None
    helpful, total = np.array([known[cell] for cell in cells]).reshape(-1, 2).T
    if has_total:
        is_helpful = helpful / np.maximum(total, 1) > rule.helpful_share
        faults = np.select(
            [total < rule.min_votes, helpful > total],
            [f"fewer than {rule.min_votes} votes", "more helpful votes than votes"],
            "",
        )
    else:
        is_helpful, faults = helpful >= rule.helpful_votes, np.full(len(cells), "")
    return pd.Series(np.where(is_helpful, "1", "0"), cells.index, object), pd.Series(faults, cells.index, object)


def _counts(cell: str, has_total: bool) -> tuple[float, float]:
    if not has_total:
        parts = [cell, ""]
    else:
        parts = cell.split("of") if "of" in cell else re.findall(r"[^\s,\[\]()]+", cell) or ["", ""]
    helpful, total = (float(part.replace(",", "").strip() or 0) for part in parts)
    if not (helpful >= 0 and total >= 0):
        raise ValueError
    return helpful, total
