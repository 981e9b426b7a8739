import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from cisa_text import InputError
from cisa_text.data.splits import split_by_domain

EXAMPLES = tiny.reviews(100).assign(pair="", attribute="")


def test_validation_takes_its_share_of_each_training_domain_and_label():
    splits = split_by_domain(EXAMPLES, ["Toys"], 0.2, seed=0)
    assert splits.validation.value_counts(["domain", "label"]).to_dict() == {
        (domain, label): 10 for domain in ("books", "garden") for label in ("no", "yes")
    }
    assert splits.test.equals(EXAMPLES[EXAMPLES.domain == "toys"])
    assert sorted([*splits.train.index, *splits.validation.index, *splits.test.index]) == list(EXAMPLES.index)
    assert (splits.classes, splits.domains) == (["no", "yes"], ["books", "garden"])


@given(st.lists(st.tuples(st.integers(0, 249), st.sampled_from(["books", "garden", "toys"]))), st.integers(0, 9))
def test_copies_of_a_text_never_lie_on_two_sides(copies, seed):
    extra = [(f" {EXAMPLES.text[row].upper()}", "yes", domain, "") for row, domain in copies]
    examples = pd.concat([EXAMPLES, pd.DataFrame(extra, columns=EXAMPLES.columns)], ignore_index=True)
    splits = split_by_domain(examples, ["toys"], 0.3, seed)
    sides = [splits.train, splits.validation, splits.test]
    texts = [set(side.text.str.strip().str.lower()) for side in sides]
    assert sum(map(len, texts)) == len(set.union(*texts))
    assert sum(map(len, sides)) + splits.leaked == len(examples)


def test_pairs_that_share_only_their_first_text_are_not_copies():
    examples = EXAMPLES.assign(text="same", pair=EXAMPLES.text)
    assert split_by_domain(examples, ["toys"], 0.1, 0).leaked == 0


def test_a_class_with_one_row_stays_in_training():
    examples = EXAMPLES.assign(label=["rare", *EXAMPLES.label[1:]])
    assert "rare" in set(split_by_domain(examples, [], 0.9, 0).train.label)


def test_numbers_as_labels_are_in_numeric_order():
    assert split_by_domain(EXAMPLES.assign(label=["10", "2", "-1"] * 100), [], 0.1, 0).classes == ["-1", "2", "10"]


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        (EXAMPLES.assign(label=[*EXAMPLES.label[:-1], "maybe"]), "labels that training lacks: maybe"),
        (EXAMPLES.assign(text=list(EXAMPLES.text[:100]) * 3), "Every text of toys"),
        (EXAMPLES.assign(label=EXAMPLES.index.astype(str)), "--label-column"),
    ],
)
def test_splits_that_cannot_work_are_refused(examples, message):
    with pytest.raises(InputError, match=message):
        split_by_domain(examples, ["toys"], 0.1, 0)
