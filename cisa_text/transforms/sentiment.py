"""The sentiment flip: praise becomes blame in a positive text, and blame becomes praise in a negative one."""

import re
from collections.abc import Iterator, Sequence
from random import Random

import pandas as pd

from cisa_text.transforms import InputError, Transform, hookimpl, option
from cisa_text.transforms.lexicon import Entry, lexicon
from cisa_text.transforms.phrases import Found, replace, with_capitals_of

# What may stand between a negation and the word that it negates: a few words of the same clause.
WITHIN_REACH = re.compile(r"(?:\s+(?!but\b|and\b)[\w']+){0,3}\s+")
# Unhappy reviewers praise much on the way ("a great idea, but"), and happy ones seldom blame.
BLAME_WEIGHT = 1.4
# On texts of clear sentiment, a sentiment label agrees with it more often than this, and a shortcut less often.
MOST_AGREEMENT = 0.92
CLEAR_SHARE, FEWEST_CLEAR_TEXTS, MOST_CHECKED_TEXTS = 0.3, 5, 4000


class SentimentFlip(Transform):
    """Turns an English text's overall sentiment, by a model-written list of opposites."""

    name = "sentiment"

    class Options(Transform.Options):
        guard: bool = option(True, "refuse data whose label is the sentiment")

    def edit(self, text: str, rng: Random) -> str:
        opinions = list(_opinions(text))
        # Only the prevailing side turns. Turning both would leave a mixed review as mixed as before.
        prevailing = sum(min(p, BLAME_WEIGHT * p) for p in (opinion.value.polarity for opinion in opinions)) or -1
        return replace(
            text,
            [
                Found(start, end, with_capitals_of(text[start:end], entry.opposite))
                for start, end, entry in opinions
                if entry.polarity * prevailing > 0
            ],
        )

    def check(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        if self.options.guard and (share := agreement(texts, labels)) > MOST_AGREEMENT:
            raise InputError(
                f"The label seems to be the sentiment itself: the two agree on {share:.0%} of the texts whose "
                "sentiment is clear. Flipping the sentiment would make the labels wrong. Choose another --transform "
                "or --method, or give --sentiment.guard false if sentiment is only a shortcut here."
            )


def clarity(text: str) -> float:
    """Between −1 and 1. Near either end, the text holds many opinions, and all on one side."""
    polarities = [opinion.value.polarity for opinion in _opinions(text)]
    return sum(polarities) / (sum(map(abs, polarities)) + 3)


def agreement(texts: Sequence[str], labels: Sequence[str]) -> float:
    """How well the label tells the most positive texts from the most negative, where the word list seldom errs."""
    rows = pd.DataFrame({"text": texts, "label": labels}).sample(min(len(texts), MOST_CHECKED_TEXTS), random_state=0)
    scores = rows.text.map(clarity).astype(float)
    sides = [side[side >= side.quantile(1 - CLEAR_SHARE)].index for side in (scores[scores > 0], -scores[scores < 0])]
    if min(map(len, sides)) < FEWEST_CLEAR_TEXTS:
        return 0.5
    shares = pd.concat([rows.label[side].value_counts(normalize=True) for side in sides], axis=1)
    return float(shares.max(axis=1).sum() / 2)


def _opinions(text: str) -> Iterator[Found[Entry]]:
    """The phrases that carry sentiment. A negated word has the opposite sign, and turns by losing its negation."""
    found = list(lexicon().find(text))
    while found:
        phrase = found.pop(0)
        negated = found[0] if found and phrase.value.negates and not found[0].value.negates else None
        if negated and abs(negated.value.polarity) >= 1 and WITHIN_REACH.fullmatch(text, phrase.end, negated.start):
            del found[0]
            phrase = phrase._replace(value=phrase.value._replace(polarity=-negated.value.polarity))
        yield phrase


@hookimpl
def register_transforms() -> list[type[Transform]]:
    return [SentimentFlip]
