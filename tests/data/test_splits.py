import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from cisa_text import InputError
from cisa_text.data.splits import split_by_domain

EXAMPLES = tiny.examples(tiny.reviews(100))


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
    extra = [(f" {EXAMPLES.text[row].upper()}", "yes", domain) for row, domain in copies]
    examples = pd.concat(
        [EXAMPLES, tiny.examples(pd.DataFrame(extra, columns=["text", "label", "domain"]))], ignore_index=True
    )
    splits = split_by_domain(examples, ["toys"], 0.3, seed)
    sides = [splits.train, splits.validation, splits.test]
    texts = [set(side.text.str.strip().str.lower()) for side in sides]
    assert sum(map(len, texts)) == len(set.union(*texts))
    assert sum(map(len, sides)) + splits.dropped.total() == len(examples)


def test_pairs_that_share_only_their_first_text_are_not_copies():
    examples = EXAMPLES.assign(text="same", pair=EXAMPLES.text)
    assert split_by_domain(examples, ["toys"], 0.1, 0).dropped == {}


def test_a_class_with_one_row_stays_in_training():
    examples = EXAMPLES.assign(label=["rare", *EXAMPLES.label[1:]])
    assert "rare" in set(split_by_domain(examples, [], 0.9, 0).train.label)


def test_numbers_as_labels_are_in_numeric_order():
    assert split_by_domain(EXAMPLES.assign(label=["10", "2", "-1"] * 100), [], 0.1, 0).classes == ["-1", "2", "10"]


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        (EXAMPLES.assign(label=[*EXAMPLES.label[:-1], "maybe"]), "labels that training lacks: maybe"),
        (EXAMPLES.assign(text=list(EXAMPLES.text[:100]) * 3), "Every text or group of toys"),
        (EXAMPLES.assign(group="one"), "Every text or group of toys"),
        (EXAMPLES.assign(group=EXAMPLES.domain), "--group-column"),
        (EXAMPLES.assign(split="test"), "--split-column"),
    ],
)
def test_splits_that_cannot_work_are_refused(examples, message):
    with pytest.raises(InputError, match=message):
        split_by_domain(examples, ["toys"], 0.1, 0)


@given(st.lists(st.integers(0, 400), min_size=300, max_size=300), st.integers(0, 9))
def test_a_group_never_lies_on_two_sides(groups, seed):
    examples = EXAMPLES.assign(group=[f"p{group}" if row % 2 else "" for row, group in enumerate(groups)])
    splits = split_by_domain(examples, ["toys"], 0.3, seed)
    sides = [set(side.group) - {""} for side in splits.parts.values()]
    assert sum(map(len, sides)) == len(set.union(*sides))
    assert sum(map(len, splits.parts.values())) + splits.dropped.total() == len(examples)


def test_a_copy_joins_two_groups_and_a_huge_group_stays_in_training():
    groups = ["huge"] * 60 + [str(row // 2) for row in range(240)]
    examples = EXAMPLES.assign(group=groups, text=EXAMPLES.text[[*range(60), *range(61, 300), 60]].to_numpy())
    examples.loc[[62, 64, 66], "text"] = examples.text[[63, 61, 65]].to_numpy()
    for seed in range(20):
        splits = split_by_domain(examples, [], 0.3, seed)
        assert "huge" not in set(splits.validation.group)
        assert len({row in splits.train.index for row in (60, 61, 64, 65, 66, 67)}) == 1


def test_the_users_own_split_is_kept():
    examples = EXAMPLES.assign(split=(["train"] * 6 + ["validation"] * 2 + ["test"] * 2) * 30)
    examples.loc[[6, 8], "text"] = examples.text[0]
    alone, held_out = (split_by_domain(examples, domains, 0.5, 0) for domains in ([], ["toys"]))
    assert {name: len(rows) for name, rows in alone.parts.items()} == {
        "train": 180,
        "validation": 59,
        "in_domain_test": 0,
        "test": 59,
    }
    assert {name: len(rows) for name, rows in held_out.parts.items()} == {
        "train": 120,
        "validation": 39,
        "in_domain_test": 39,
        "test": 100,
    }
    assert alone.dropped == {f"a {split} text that also occurs in training": 1 for split in ("validation", "test")}
