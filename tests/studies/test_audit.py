import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from transformers import AutoModel, pipeline

import cisa_text
import tiny
from cisa_text.cli.main import main
from cisa_text.evaluation.diagnostics import calibration, shortcut_accuracies


def test_a_run_is_audited_on_the_rows_that_it_was_not_trained_on(run):
    rows = tiny.reviews()
    findings = cisa_text.audit(run.path, rows.assign(text=rows.text.str.replace(" ", "  ")), quiet=True)
    assert findings["dropped"] == {"a text that the run was trained on": 72}
    assert findings["scores"] == run.metrics["validation"] | run.metrics["test"]
    assert len(findings["invariances"]) == 3
    assert json.loads(Path("runs/audit-1/audit.json").read_text()) == findings


def test_edits_are_counted_and_ranked_by_how_far_they_move_the_prediction(run):
    rows = tiny.reviews().query("domain == 'toys'").reset_index(drop=True)
    edits = rows.text.where(rows.index >= 20, rows.text + " a")
    edits[:3] = rows.text[:3].str.replace(
        r"useful|useless", lambda word: {"useful": "useless"}.get(word[0], "useful"), regex=True
    )
    found = cisa_text.audit(run.path, rows.assign(counterfactual=edits), quiet=True)["edits"]
    assert (found["tried"], found["edited"], found["changed_predictions"]) == (40, 20, 3)
    assert {case["after"]["text"] for case in found["worst"][:3]} == set(edits[:3])


@pytest.mark.parametrize("family", ["roberta", "mpnet"])
def test_any_hugging_face_classifier_with_labels_by_number(family, capsys):
    model, rows = tiny.save_model("stock", family), tiny.reviews()
    rows.loc[0, "text"] = tiny.words(300)
    rows.assign(label=(rows.label == "yes").astype(int)).to_csv("rows.csv", index=False)
    assert main(["audit", model, "--data", "rows.csv", "--output", "audit"]) == 0
    assert "cannot prove" in capsys.readouterr().out

    toys = rows[rows.domain == "toys"]
    predicted = pd.DataFrame(pipeline("text-classification", model, device="cpu")(toys.text.tolist()))
    found = json.loads(Path("audit/audit.json").read_text())["calibration"]["toys"]
    assert found["confidence"] == pytest.approx(predicted.score.mean(), abs=1e-5)
    assert found["accuracy"] == np.mean((predicted.label == "LABEL_1").values == (toys.label == "yes"))


def test_what_cannot_be_audited(run, model):
    rows = tiny.reviews()
    AutoModel.from_pretrained(model).save_pretrained("bare")
    tiny.make_tokenizer().save_pretrained("bare")
    trained = rows.query("domain == 'books'")
    held = cisa_text.audit(run.path, trained, quiet=True)
    assert held["rows"] == 4 and held["invariances"] == []
    for what, message in [(model, "the model's are LABEL_0, LABEL_1"), ("bare", "no trained head")]:
        with pytest.raises(cisa_text.InputError, match=message):
            cisa_text.audit(what, rows)
    with pytest.raises(cisa_text.InputError, match="would be lost"):
        cisa_text.audit(run.path, rows, output=run.path)


def test_calibration_worked_out_on_paper():
    shares = np.array([[0.95, 0.05], [0.05, 0.95], [0.55, 0.45], [0.55, 0.45]])
    found = calibration(np.array([0, 0, 0, 0]), shares)
    assert found["expected_calibration_error"] == pytest.approx((0.45 + 0.45) / 2)
    assert (found["confidence"], found["accuracy"]) == pytest.approx((0.75, 0.75))


def test_a_cell_goes_with_the_shortcut_if_it_is_commoner_than_chance():
    reference = pd.DataFrame({"label": list("yyyyynnn"), "attribute": list("++++-+--")})
    accuracies = {("y", "+"): 1.0, ("n", "-"): 0.8, ("y", "-"): 0.3, ("n", "+"): 0.1}
    cells = [{"label": y, "attribute": a, "accuracy": value} for (y, a), value in accuracies.items()]
    assert shortcut_accuracies(reference, {"toys": {"cells": cells}})["toys"] == pytest.approx(
        {"with": 0.9, "against": 0.2}
    )
