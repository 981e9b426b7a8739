import pytest

from cisa_text.causal import Structure
from cisa_text.synthetic import generate_reviews, invariant_accuracy
from cisa_text.synthetic.phrases import SIGN_OFFS
from cisa_text.synthetic.reviews import TEST_DOMAIN


@pytest.mark.parametrize(
    ("structure", "best", "shortcut"), list(zip(Structure, [0.75, 0.7, 0.75], [0.1, 0.26, 0.1], strict=True))
)
def test_facts_predict_alike_everywhere_and_sentiment_reverses(structure, best, shortcut):
    reviews = generate_reviews(structure, 5000)
    helpful, held_out = reviews.label == "helpful", reviews.domain == TEST_DOMAIN
    facts, sentiment = reviews.text.str.contains(r"\d") == helpful, (reviews.sentiment == "positive") == helpful
    assert invariant_accuracy(structure) == best
    assert facts.groupby(reviews.domain).mean().tolist() == pytest.approx([best] * 5, abs=0.02)
    assert sentiment[held_out].mean() == pytest.approx(shortcut, abs=0.02)
    assert sentiment[~held_out].mean() > best


def test_a_counterfactual_differs_in_one_word():
    reviews = generate_reviews(rows_per_domain=50)
    for text, counterfactual in zip(reviews.text, reviews.counterfactual, strict=True):
        assert sum(a != b for a, b in zip(text.split(), counterfactual.split(), strict=True)) == 1


def test_sentiment_that_is_not_purely_spurious_reveals_the_label():
    reviews = generate_reviews(rows_per_domain=50, purely_spurious=False)
    positive = reviews.text.where(reviews.sentiment == "positive", reviews.counterfactual)
    negative = reviews.text.where(reviews.sentiment == "negative", reviews.counterfactual)
    assert positive.str.endswith(SIGN_OFFS[1]).equals(reviews.label == "helpful")
    assert not negative.str.endswith(SIGN_OFFS).any()
