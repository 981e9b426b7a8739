"""Generated reviews with a planted sentiment shortcut: the two-bit environments, put into words."""

import random
from itertools import product

import pandas as pd

from cisa_text.causal import Structure
from cisa_text.settings import Environments
from cisa_text.synthetic.environments import population
from cisa_text.synthetic.phrases import CHATTER, FACTS, PEOPLE, SENTIMENTS, SIGN_OFFS, VERDICTS

TRAINING_DOMAINS, TEST_DOMAIN = ("books", "garden", "kitchen", "toys"), "electronics"
LABELS, SENTIMENT_NAMES = ("unhelpful", "helpful"), ("negative", "positive")


def generate_reviews(
    structure: Structure | str = Structure.CONFOUNDED_OUTCOME,
    rows_per_domain: int = 2000,
    seed: int = 0,
    purely_spurious: bool = True,
) -> pd.DataFrame:
    """Reviews in which x1 is whether they hold facts, and x2 their sentiment, which misleads in the test domain.

    `counterfactual` is the same review with the other sentiment. Unless that is `purely_spurious`, a positive review
    also ends in a line that gives its label away: a part that depends on both, which no invariant φ may use.
    """
    rng, paper = random.Random(seed), Environments()
    shifts = zip((*paper.beta, paper.test_beta), (*paper.gamma, paper.test_gamma), strict=True)
    rows = []
    for domain, (beta, gamma) in zip((*TRAINING_DOMAINS, TEST_DOMAIN), shifts, strict=True):
        shares = population(Structure(structure), paper.alpha, beta, gamma).ravel().tolist()
        for factual, positive, label in rng.choices(list(product((0, 1), repeat=3)), shares, k=rows_per_domain):
            texts = _write(rng, factual, sign_off=None if purely_spurious else SIGN_OFFS[label])
            rows.append((texts[positive], LABELS[label], domain, SENTIMENT_NAMES[positive], texts[1 - positive]))
    return pd.DataFrame(rows, columns=["text", "label", "domain", "sentiment", "counterfactual"])


def _write(rng: random.Random, factual: int, sign_off: str | None) -> tuple[str, str]:
    """One review with either sentiment: negative, then positive."""
    templates = rng.sample(FACTS if factual else CHATTER, 2)
    sentences = [template.format(n=rng.randint(2, 40), person=rng.choice(PEOPLE)) for template in templates]
    sentences.insert(rng.randint(0, len(sentences)), rng.choice(VERDICTS))
    praise, blame = (" ".join(sentences).format(word=word) for word in rng.choice(SENTIMENTS))
    return blame, f"{praise} {sign_off}" if sign_off else praise
