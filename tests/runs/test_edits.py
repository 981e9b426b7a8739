from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.cli.main import main
from cisa_text.encoder.classifier import Outputs
from cisa_text.settings import resolve_settings
from cisa_text.training.rows import Rows
from steps import draw, make_step, prepared

SWAP = {"transform": "swap", "options": {"swap": {"words": [["sunny", "gloomy"]]}}}
# Only the mood says anything about the label.
MOODY = tiny.with_mood(tiny.reviews(120).assign(text=[tiny.words(2, seed) for seed in range(360)]))


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(("method", "settings"), [("counterfactual", {}), ("augment", SWAP)])
def test_training_on_edits_removes_the_edited_words_effect(quick, method, settings, frozen):
    def effect(**settings):
        run = cisa_text.train(MOODY, **quick | {"epochs": 12 if frozen else 3}, freeze_encoder=frozen, **settings)
        texts, edits = (run.predict(MOODY[column]).probability_yes for column in ("text", "counterfactual"))
        return abs((texts - edits)[MOODY.mood].mean())

    assert effect(method=method, **settings) < effect() / 3


def test_consistency_is_the_squared_change_in_the_log_odds_or_in_standardised_phi():
    step = make_step([0, 1, 1], [0, 0, 1], edited_phi=draw(3, 3, seed=2), edited_logits=draw(3, 2, seed=3))
    expected = (step.logits.diff() - step.edited_logits.diff()).square().mean()
    assert prepared("counterfactual", step).distance(step) == pytest.approx(expected.item())
    spread = np.var(torch.cat([step.phi, step.edited_phi]).numpy(), axis=0).sum()
    expected = (step.phi - step.edited_phi).square().sum(1).mean() / spread
    assert prepared("counterfactual", step, on="phi").distance(step) == pytest.approx(expected.item())


def test_both_methods_find_the_invariant_two_bit_predictor():
    found = [result["test_accuracy"] for result in cisa_text.two_bit(method="counterfactual,augment")]
    assert found == pytest.approx([0.75, 0.75, 0.7, 0.7, 0.75, 0.75])


def test_each_row_meets_its_own_edits_in_turn_and_an_unchanged_text_is_encoded_once():
    zeros = torch.zeros(3, dtype=torch.long)
    rows = Rows(torch.arange(7.0)[:, None], zeros, zeros, zeros, edits=torch.tensor([[3, 5], [1, 1], [4, 6]]))
    for epoch, expected in enumerate([[4, 1, 3], [6, 1, 5]]):
        batch = rows.batch(torch.tensor([2, 1, 0]), epoch)
        step = batch.step(Outputs(*[rows.inputs[batch.inputs]] * 2), None, 0)
        assert (step.phi[:, 0].tolist(), step.edited.phi[:, 0].tolist(), len(batch.inputs)) == ([2, 1, 0], expected, 5)


def test_a_run_with_an_attribute_reports_its_cells(quick, capsys):
    run = cisa_text.train(MOODY, **quick | {"epochs": 2}, attribute_column="mood")
    toys = MOODY[MOODY.domain == "toys"]
    toys = toys[~toys.text.isin(MOODY.text[MOODY.domain != "toys"])]
    right = (run.predict(toys.text).prediction == toys.label).groupby([toys.label, toys.mood.astype(str)]).mean()
    scores = run.metrics["test"]["toys"]
    assert {(cell["label"], cell["attribute"]): cell["accuracy"] for cell in scores["cells"]} == pytest.approx(
        right.to_dict()
    )
    assert scores["worst_cell_accuracy"] == right.min() and "worst" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "augment"}, "changed no training text"),
        ({"method": "augment", "transform": "column"}, "--counterfactual-column"),
        ({"method": "augment", "transform": "rewrite"}, "--rewrite.model is needed"),
        ({"method": "augment", "transform": "swop"}, "Did you mean 'swap'"),
        ({"transform": "sentiment"}, "No method of this run uses"),
    ],
)
def test_edits_that_cannot_work_are_refused_before_the_model_loads(settings, message):
    with pytest.raises(InputError, match=message):
        cisa_text.train(MOODY[["text", "label", "domain"]], model="no/such-model", **settings)


def test_a_sentiment_label_is_refused_by_train_and_augment():
    reviews = tiny.reviews().assign(text=lambda rows: rows.text.str.replace("useful", "great"))
    with pytest.raises(InputError, match="seems to be the sentiment"):
        cisa_text.train(reviews, model="no/such-model", method="counterfactual")
    with pytest.raises(InputError, match="seems to be the sentiment"):
        cisa_text.augment(reviews)


def test_augment_marks_the_changes_and_saves_every_row(capsys):
    pd.DataFrame({"id": ["007", "8", "9"], "text": ["A [b]great pan", "", "It is red"]}).to_csv("new.csv", index=False)
    assert main(["augment", "--data", "new.csv", "--output", "edits.csv"]) == 0
    printed = capsys.readouterr().out
    assert "A [b][-great-]{+terrible+} pan" in printed and "Changed 1 of 3 texts (33.3%)" in printed
    assert Path("edits.csv").read_text().splitlines()[1:] == [
        "007,A [b]great pan,A [b]terrible pan",
        "8,,",
        "9,It is red,It is red",
    ]


@pytest.mark.parametrize(
    "recipe", sorted((Path(__file__).parents[2] / "recipes").glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_recipe_runs(recipe, quick):
    reviews = tiny.reviews(10).assign(text=lambda rows: rows.text + " truly great", rating=[1, 4, 5] * 10)
    run = cisa_text.train(reviews, config=recipe, **quick, max_steps=1, max_length=32)
    assert run.settings.method == resolve_settings(recipe, {}).method
