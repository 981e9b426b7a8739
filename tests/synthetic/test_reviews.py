import pytest

from cisa_text.synthetic.phrases import SENTIMENTS
from cisa_text.synthetic.reviews import DEMO_TEST_DOMAIN, demo_reviews


def test_content_predicts_alike_everywhere_and_sentiment_reverses():
    reviews = demo_reviews(5000)
    helpful, held_out = reviews.label == "helpful", reviews.domain == DEMO_TEST_DOMAIN
    content = reviews.text.str.contains(r"\d") == helpful
    sentiment = reviews.text.str.contains("|".join(positive for positive, _ in SENTIMENTS)) == helpful
    assert content.groupby(reviews.domain).mean().tolist() == pytest.approx([0.7] * 5, abs=0.02)
    # 0.4 · 1/2 + 0.6 · P(the sentiment follows the mood)
    assert sentiment[~held_out].mean() == pytest.approx(0.2 + 0.6 * 0.875, abs=0.02)
    assert sentiment[held_out].mean() == pytest.approx(0.2 + 0.6 * 0.1, abs=0.02)
