"""Generated reviews with a planted sentiment shortcut."""

import random

import pandas as pd

from cisa_text.synthetic.phrases import CHATTER, FACTS, PEOPLE, SENTIMENTS, VERDICTS

DEMO_TEST_DOMAIN = "electronics"
# For each domain: how often its readers are generous, and how often a review's sentiment goes against their mood.
DEMO_DOMAINS = {
    "books": (0.9, 0.1),
    "garden": (0.1, 0.2),
    "kitchen": (0.7, 0.15),
    "toys": (0.3, 0.05),
    DEMO_TEST_DOMAIN: (0.5, 0.9),
}
# How often readers vote on a review's content. Otherwise they vote by their mood.
VOTES_ON_CONTENT = 0.4


def demo_reviews(rows_per_domain: int = 1000, seed: int = 0) -> pd.DataFrame:
    """A confounded outcome: the readers' mood drives both the sentiment and the votes.

    Sentiment is the better clue in training and misleads in the test domain. Content alone scores 0.70 everywhere.
    """
    rng = random.Random(seed)
    rows = []
    for domain, (generous, contrary) in DEMO_DOMAINS.items():
        for _ in range(rows_per_domain):
            mood, factual = rng.random() < generous, rng.random() < 0.5
            positive = mood != (rng.random() < contrary)
            helpful = factual if rng.random() < VOTES_ON_CONTENT else mood
            rows.append((_write(rng, factual, positive), "helpful" if helpful else "unhelpful", domain))
    return pd.DataFrame(rows, columns=["text", "label", "domain"])


def _write(rng: random.Random, factual: bool, positive: bool) -> str:
    templates = rng.sample(FACTS if factual else CHATTER, 2)
    sentences = [template.format(n=rng.randint(2, 40), person=rng.choice(PEOPLE)) for template in templates]
    verdict = rng.choice(VERDICTS).format(word=rng.choice(SENTIMENTS)[0 if positive else 1])
    sentences.insert(rng.randint(0, len(sentences)), verdict)
    return " ".join(sentences)
