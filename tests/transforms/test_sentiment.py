import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from cisa_text import InputError
from cisa_text.transforms.sentiment import SentimentFlip


def flip(text):
    return SentimentFlip().edit_texts([text], seed="")[0]


@pytest.mark.parametrize(
    ("text", "flipped"),
    [
        ("I loved it, and she loves it.", "I hated it, and she hates it."),
        ("GREAT pan. Great lid, great size.", "TERRIBLE pan. Terrible lid, terrible size."),
        ("An amazing book and a beautiful cover.", "A pathetic book and an ugly cover."),
        ("A boring film. AN UGLY SET.", "A fascinating film. A BEAUTIFUL SET."),
        ("A bad idea, a poor fit.", "A good idea, an excellent fit."),
        ("It is not good.", "It is definitely good."),
        ("I didn’t enjoy it", "I really did enjoy it"),
        ("Not bad. Great price.", "Definitely bad. Terrible price."),
        ("I would  highly\trecommend it", "I would  not\trecommend it"),
        ("Nice colour but terrible, flimsy straps.", "Nice colour and great, sturdy straps."),
        (
            "Not only great: see www.best.com/great or best@great.com",
            "Not only terrible: see www.best.com/great or best@great.com",
        ),
        ("It weighs 3.50 kg ($4), 好.\r\n", "It weighs 3.50 kg ($4), 好.\r\n"),
        ("", ""),
    ],
)
def test_the_flip(text, flipped):
    assert flip(text) == flipped


@given(st.lists(st.text(' \t\n.,;!?()"$é好😀', min_size=1), min_size=3, max_size=3))
def test_every_other_character_stays(gaps):
    template = "{}} superb {}} lovely {}}".replace("}}", "}").format(*gaps)
    assert flip(template) == template.replace("superb", "dreadful").replace("lovely", "nasty")


def planted(agreement):
    rng = random.Random(0)
    positive = [rng.random() < 0.5 for _ in range(400)]
    texts = [f"It is {'great' if is_positive else 'awful'}." for is_positive in positive]
    return texts, [str(is_positive == (rng.random() < agreement)) for is_positive in positive]


def test_the_guard_tells_a_sentiment_label_from_a_strong_shortcut():
    with pytest.raises(InputError, match="label seems to be the sentiment"):
        SentimentFlip().check(*planted(1))
    assert SentimentFlip(guard=False).check(*planted(1)) is None
    assert SentimentFlip().check(*planted(0.85)) is None


@pytest.mark.skipif(not tiny.REAL_DATA.exists(), reason="needs the public reviews, which may not be redistributed")
def test_the_guard_on_real_reviews():
    def check(name):
        rows = pd.read_parquet(tiny.REAL_DATA / f"{name}.parquet")
        return SentimentFlip().check(rows.text.tolist(), rows.label.tolist())

    assert check("helpfulness/flip-kitchen") is None
    with pytest.raises(InputError, match="sentiment"):
        check("other/sentiment-16-domains")
