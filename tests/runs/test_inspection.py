import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import contingency, pearsonr

import cisa_text
import tiny
from cisa_text.cli.main import main

REVIEWS = tiny.reviews(domains=["books", "Home, Garden", "toys"])[:-2].assign(
    stars=lambda rows: ((rows.label == "yes") ^ (rows.domain == "toys")) * 2 + rows.index % 3
)


def test_it_counts_what_training_sees_and_ends_with_a_command_that_runs(model, capsys):
    extra = pd.DataFrame({"text": ["", REVIEWS.text[0]], "label": "yes", "domain": ["books", "toys"]})
    pd.concat([REVIEWS[:-1].drop([41, 42, 43]), extra]).to_csv("my reviews.csv")
    assert main(["inspect", "--data", "my reviews.csv", "--attribute-column", "stars"]) == 0
    command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert main([*command[1:], "--model", model, "--max-steps", "1"]) == 0
    assert list(cisa_text.load("runs/run-1").metrics["test"]) == ["Home, Garden"]

    found = cisa_text.inspect("my reviews.csv", test_domains="toys")
    assert found["dropped"] == {"no text": 1, "a test text that also occurs in training": 1}
    assert (found["rows_read"], found["duplicates"], found["rows"]["test"]) == (116, 1, 37)
    assert found["domains"]["books"]["labels"] == {"no": 20, "yes": 20}


def test_the_attributes_link_is_its_correlation_or_cramers_v():
    def links(rows, **settings):
        found = cisa_text.inspect(rows, attribute_column="stars", **settings)
        return {name: domain["attribute_link"] for name, domain in found["domains"].items()}

    by_domain = dict(list(REVIEWS.groupby("domain")))
    assert links(REVIEWS) == pytest.approx(
        {name: pearsonr(rows.stars, rows.label == "yes")[0] for name, rows in by_domain.items()}
    )
    assert links(REVIEWS, attribute_threshold=2)["books"] > 0 > links(REVIEWS, attribute_threshold=2)["toys"]
    named = {name: contingency.association(pd.crosstab(rows.stars, rows.label)) for name, rows in by_domain.items()}
    assert links(REVIEWS.assign(stars="s" + REVIEWS.stars.astype(str))) == pytest.approx(named)


def test_it_estimates_the_truncation():
    rows = pd.DataFrame(
        {"text": [f"{n} " + "word " * (7 if n % 4 else 27) for n in range(40)], "label": [0] * 20 + [1] * 20}
    )
    tokens = cisa_text.inspect(rows, max_length=20)["tokens"]
    assert (tokens["median"], tokens["share_of_texts_cut"], tokens["share_of_tokens_lost"]) == (10, 0.25, 10 / 60)


def test_it_takes_a_single_domain_and_imports_no_torch():
    REVIEWS[["text", "label"]].to_csv("one.csv")
    command = [
        sys.executable,
        "-X",
        "importtime",
        Path(sys.executable).with_name("cisa-text"),
        "inspect",
        "--data",
        "one.csv",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.endswith("cisa-text train --data one.csv\n")
    assert "torch" not in result.stderr.split()


@pytest.mark.parametrize("stray", ["n/a", "inf", "#DIV/0!"])
def test_a_stray_word_among_numbers_keeps_the_links_sign(stray):
    rows = tiny.reviews().assign(stars=["1", "5"] * 60)
    rows.loc[0, "stars"] = stray
    assert cisa_text.inspect(rows, attribute_column="stars")["domains"]["books"]["attribute_link"] == pytest.approx(-1)


def test_one_name_in_two_unicode_forms_is_one_domain():
    rows = tiny.reviews(domains=("café", "cafe\u0301", "tv", "\uff54\uff56"))
    assert [own["rows"] for own in cisa_text.inspect(rows)["domains"].values()] == [80, 80]
