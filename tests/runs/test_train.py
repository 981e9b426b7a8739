import json
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from safetensors.torch import load_file

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.data.splits import split_by_domain


def weights(run):
    return load_file(run.path / "model/model.safetensors")


def assert_same_weights(first, second):
    torch.testing.assert_close(weights(first), weights(second), atol=0, rtol=0)


PARTS = ["config.yaml", "metrics.json", "model", "phi.json", "report.html", "trained-on.npy"]


def test_a_run_learns_and_leaves_its_folder(run):
    metrics = json.loads((run.path / "metrics.json").read_text())
    assert sorted(path.name for path in run.path.iterdir()) == PARTS
    perfect = {"n": 40, "accuracy": 1, "balanced_accuracy": 1, "macro_f1": 1, "auroc": 1}
    assert metrics["test"] == {
        "toys": perfect | {"standard_errors": {"accuracy": 0, "balanced_accuracy": 0, "auroc": 0}}
    }
    assert {domain: scores["n"] for domain, scores in metrics["validation"].items()} == {"books": 4, "garden": 4}
    assert (metrics["train"]["texts"], metrics["train"]["resumed_from_step"]) == (8 * 5 * 16, 0)
    assert "| test | toys | 40 | 1.000 |" in (run.path / "model/README.md").read_text()


def test_config_yaml_holds_the_resolved_settings_and_repeats_the_run(model, monkeypatch):
    tiny.reviews().to_parquet("reviews.parquet")
    first = cisa_text.train("reviews.parquet", model=model, method="marginal", max_steps=7)
    saved = yaml.safe_load((first.path / "config.yaml").read_text())
    assert None not in [saved[name] for name in ("epochs", "learning_rate", "max_length")]
    assert saved["precision"] != "auto" and "weight" in saved["options"]["marginal"]

    monkeypatch.chdir(first.path)
    again = cisa_text.train(config="config.yaml")

    assert again.path != first.path
    assert_same_weights(first, again)


def test_a_run_on_a_table_is_not_repeated_on_the_demo(quick):
    run = cisa_text.train(tiny.reviews(), **quick, max_steps=1)
    with pytest.raises(InputError, match="table in memory"):
        cisa_text.train(config=run.path / "config.yaml")


def test_the_test_domain_has_no_say_in_the_weights(run, quick):
    reviews = tiny.reviews()
    reviews.loc[reviews.domain == "toys", "label"] = ["no", "yes"] * 20
    changed = cisa_text.train(reviews[:-6], **quick, max_length=32)
    assert changed.metrics["test"]["toys"]["accuracy"] == 0
    assert_same_weights(run, changed)


def test_the_export_is_the_best_checkpoint_and_not_the_last(quick):
    noise = tiny.reviews().assign(text=[tiny.words(8, seed) for seed in range(120)])
    run = cisa_text.train(noise, **quick | {"epochs": 20}, validation_share=0.4)
    risks = {epoch["step"]: epoch["validation"]["risk"] for epoch in run.metrics["train"]["history"]}
    assert run.metrics["train"]["selected_step"] == min(risks, key=risks.get) < max(risks)

    validation = split_by_domain(tiny.examples(noise), ["toys"], 0.4, seed=0).validation
    predicted = run.predict(validation.text)
    right = predicted.probability_yes.where(validation.label == "yes", predicted.probability_no)
    assert -np.log(right).mean() == pytest.approx(min(risks.values()), abs=1e-5)
    assert run.evaluate(validation) == run.metrics["validation"]


@pytest.mark.parametrize("family", ["bert", "mpnet"])
def test_a_frozen_run_trains_both_layers_of_the_head_and_nothing_else(quick, family):
    model = tiny.save_model(Path("model"), family)
    run = cisa_text.train(tiny.reviews(), **quick | {"model": model}, freeze_encoder=True, method="marginal")
    before = load_file("model/model.safetensors")
    changed = {name.rpartition(".")[0] for name, value in weights(run).items() if not value.equal(before[name])}
    assert (
        changed
        == {"bert": {"bert.pooler.dense", "classifier"}, "mpnet": {"classifier.dense", "classifier.out_proj"}}[family]
    )
    assert run.evaluate(tiny.reviews())["toys"]["auroc"] == pytest.approx(run.metrics["test"]["toys"]["auroc"])


def test_bf16_training_learns_and_exports_fp32(quick):
    run = cisa_text.train(tiny.reviews(), **quick | {"precision": "bf16"})
    assert run.metrics["test"]["toys"]["accuracy"] == 1
    assert {tensor.dtype for tensor in weights(run).values()} == {torch.float32}


def test_pairs_and_three_classes(quick):
    reviews = tiny.reviews(60).assign(label=[0, 1, 2] * 60)
    pairs = reviews.assign(text_pair=reviews.label.map({0: "sunny", 1: "gloomy", 2: "a"}))
    run = cisa_text.train(pairs, **quick | {"epochs": 15})
    assert run.predict(["w1 w2 w3 w4 w5"] * 3, ["a", "sunny", "gloomy"]).prediction.tolist() == ["2", "0", "1"]
    with pytest.raises(InputError, match="reads pairs"):
        run.predict(["w1"])


def test_divergence_stops_the_run_and_leaves_nothing(quick):
    with pytest.raises(InputError, match="diverged"):
        cisa_text.train(tiny.reviews(), **quick | {"learning_rate": 1e30}, output="run")
    assert not Path("run").exists()
