from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from transformers import pipeline

import cisa_text
import tiny
from cisa_text import InputError

TEXTS = ["useful w1", "w2", f"useless {tiny.words(35)}", tiny.words(500)]


@pytest.mark.parametrize("family", [*tiny.PACKED, "mpnet"])
@pytest.mark.parametrize("pairs", [None, ["w3", "", tiny.words(70), "w4 w5"]])
def test_a_plain_pipeline_gives_our_probabilities(quick, family, pairs):
    reviews = tiny.reviews().assign(text_pair="w1") if pairs else tiny.reviews()
    model = tiny.save_model(Path("model"), family)
    cisa_text.train(reviews, **quick | {"model": model}, max_steps=3, max_length=32, output="run")
    inputs = [{"text": text, "text_pair": pair} for text, pair in zip(TEXTS, pairs, strict=True)] if pairs else TEXTS

    answers = pipeline("text-classification", "run/model", truncation=True, top_k=None)(inputs)

    expected = pd.DataFrame([{f"probability_{one['label']}": one["score"] for one in answer} for answer in answers])
    found = cisa_text.load("run").predict(TEXTS, pairs)
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-5)


def test_predictions_line_up_with_their_texts(run):
    texts = pd.Series(["useless w1 w2 w3 w4", " ", None, "useful w1 w2 w3 w4"], index=[9, 2, 2, 0])
    predicted = run.predict(texts)
    assert list(predicted.columns) == ["prediction", "probability_no", "probability_yes"]
    assert predicted.prediction.fillna("").to_dict() == {9: "no", 2: "", 0: "yes"}
    assert len(run.predict("one text")) == 1
    assert len(run.predict([])) == 0


def test_threads_can_share_a_run(run):
    batches = [[tiny.words(count + size) for count in range(size)] for size in range(1, 17)]
    with ThreadPoolExecutor(4) as threads:
        for found, batch in zip(list(threads.map(run.predict, batches)), batches, strict=True):
            pd.testing.assert_frame_equal(found, run.predict(batch))


def test_evaluate_repeats_the_reported_scores(run):
    reviews = tiny.reviews()
    assert run.evaluate(reviews)["toys"] == run.metrics["test"]["toys"]
    renamed = pd.DataFrame({"body": reviews.text, "label": reviews.label.str.upper()})
    assert run.evaluate(renamed, text_column="body")["all"]["n"] == 120


def test_evaluate_refuses_labels_that_the_model_lacks(run):
    with pytest.raises(InputError, match=r"maybe.*no, yes"):
        run.evaluate(tiny.reviews().assign(label="maybe"))


@pytest.mark.parametrize("family", [*tiny.PACKED, "mpnet"])
def test_bf16_predictions_are_close_and_never_the_default(quick, family):
    model = tiny.save_model(Path("model"), family)
    run = cisa_text.train(tiny.reviews(), **quick | {"model": model, "precision": "bf16"}, max_steps=3, output="run")
    exact, rounded = (cisa_text.load("run", name).predict(TEXTS).probability_yes for name in ("fp32", "bf16"))
    assert run.predict(TEXTS).probability_yes.equals(exact)
    assert 0 < (exact - rounded).abs().max() < 0.02


def test_an_unknown_precision_is_refused(run):
    with pytest.raises(InputError, match=r"precision.*bf16"):
        cisa_text.load(run.path, precision="int4")


@pytest.mark.parametrize(
    "texts", [[["a", "b"]], [("a", "b")], [b"a"], b"a", {"text": "a"}, np.array([["a"]])], ids=repr
)
def test_what_is_no_text_is_refused(run, texts):
    with pytest.raises(InputError, match="Row 1 of the texts is of type"):
        run.predict(texts)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_lone_missing_text_gets_a_missing_prediction(run, missing):
    assert run.predict(missing).isna().to_numpy().tolist() == [[True] * 3]
