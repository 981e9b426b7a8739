import json
from pathlib import Path

import pytest

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.data.columns import resolve_columns
from cisa_text.data.examples import read_examples
from cisa_text.data.raw_reviews import clean
from cisa_text.data.tables import open_tables
from cisa_text.settings import Reading

SAMPLES = tiny.REAL_DATA / "formats"
# Text, stars, helpful votes and all votes. Three of four is not more than 75%.
REVIEWS = [("Tom &amp; Jo<br />liked it", 5, 4, 5), ("Big", 1, 3, 4), ("Small", 2, 1, 2)]


def lines(template, header=""):
    return header + "".join(template.format(*review) + "\n" for review in REVIEWS)


FILES = {
    "toys.json": lines('{{"reviewText": "{}", "overall": {}.0, "helpful": [{}, {}]}}'),
    "toys.csv": lines('{},{},"[{}, {}]"', "reviewText,overall,helpful\n"),
    "Toys.csv": lines("{},{},{},{}", "\ufeffText,Score,HelpfulnessNumerator,HelpfulnessDenominator\n"),
    "us.tsv": lines(
        '"Wow\tToys\t{}\t{}\t{}\t{}',
        "review_headline\tproduct_category\treview_body\tstar_rating\thelpful_votes\ttotal_votes\n",
    ),
    "all.review": lines(
        "<review>\n<product_type>\ntoys\n</product_type>\n<product_type>\nother\n</product_type>\n<review_text>\n{}\n"
        "</review_text>\n<rating>\n{}.0\n</rating>\n<helpful>\n{} of {}\n</helpful>\n</review>"
    ),
}


def read(path, **settings):
    tables = open_tables(path, reading := Reading(**settings))
    examples, dropped = read_examples(tables, resolve_columns(tables, reading))
    return examples.assign(domain=examples.domain.str.lower()), dropped


@pytest.mark.parametrize("name", FILES)
def test_votes_give_the_label_and_the_rating_the_attribute(name):
    Path(name).write_text(FILES[name], encoding="utf-8")
    examples, dropped = read(name)
    rows = examples[["text", "label", "domain", "attribute"]].to_numpy().tolist()
    assert rows == [["Tom & Jo\nliked it", "1", "toys", "5"], ["Big", "0", "toys", "1"]]
    assert dropped == {"fewer than 3 votes": 1}
    assert read(name, min_votes=2, helpful_share=0.5)[0].label.tolist() == ["1", "1", "0"]


@pytest.mark.parametrize(("text", "votes"), [("reviewText", "vote"), ("text", "helpful_vote")])
def test_without_a_total_two_votes_make_a_review_helpful(text, votes):
    records = [{text: "a"}, {text: "b", votes: 1}, {text: "c", votes: "2"}, {text: "d", votes: "1,341"}, {votes: 5}]
    Path("toys.jsonl").write_text("\n".join(map(json.dumps, records)))
    examples, dropped = read("toys.jsonl")
    assert (examples.label.tolist(), dropped) == (["0", "0", "1", "1"], {"no text": 1})
    assert read("toys.jsonl", helpful_votes=3)[0].label.tolist() == ["0", "0", "0", "1"]


def test_another_label_column_takes_the_place_of_the_votes():
    Path("toys.json").write_text(FILES["toys.json"])
    examples, _ = read("toys.json", label_column="overall")
    assert (examples.label.tolist(), set(examples.attribute)) == (["5", "1", "2"], {""})


def test_stray_bytes_are_replaced_and_bad_votes_are_named():
    Path("all.review").write_bytes(FILES["all.review"].encode().replace(b"Big", b"B\xe9g\x1a"))
    assert read("all.review")[0].text[1] == "B\ufffdg\ufffd"
    Path("all.review").write_text(FILES["all.review"].replace("3 of 4", "most"))
    with pytest.raises(InputError, match="row 2: 'most'"):
        read("all.review")


def test_only_markup_is_cleaned():
    assert clean('<a href="x">See</a> [[ASIN:B01 this one]] &#34;too&quot;') == 'See this one "too"'
    assert clean(kept := "<grin> a <b and c> d, this&nothing, AT&T; <3") == kept


def test_a_run_on_raw_reviews_records_its_rule_and_predicts_on_them(model):
    rows = [{"reviewText": f"w{n} &amp; w1", "overall": 1 + n % 5, "helpful": [n % 4, 3]} for n in range(40)]
    Path("toys.json").write_text("\n".join(map(json.dumps, rows)))
    run = cisa_text.train("toys.json", model=model, max_steps=1, helpful_share=0.5)
    assert (cisa_text.load(run.path).settings.helpful_share, run.settings.attribute_column) == (0.5, "rating")
    assert run.predict_table("toys.json").reviewText.tolist() == [row["reviewText"] for row in rows]
    assert sum(cell["n"] for cell in run.evaluate("toys.json")["toys"]["cells"] if cell["label"] == "1") == 20


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the public samples, which may not be redistributed")
@pytest.mark.parametrize(
    ("name", "rows", "labelled", "helpful"),
    [
        ("mcauley2014_Patio.json", 250, 27, 10),
        ("finefood_Reviews.csv", 250, 53, 25),
        ("blitzer_acl_kitchen_positive.review", 150, 79, 65),
        ("blitzer_v2_baby_unlabeled.review", 150, 51, 40),
        ("mcauley2018_All_Beauty.json", 250, 250, 37),
        ("mcauley2023_Software.jsonl", 250, 250, 107),
    ],
)
def test_the_public_samples_give_their_known_counts(name, rows, labelled, helpful):
    examples, dropped = read(SAMPLES / name)
    assert (len(examples) + dropped.total(), len(examples) + dropped["no text"]) == (rows, labelled)
    assert (examples.label == "1").sum() == helpful
