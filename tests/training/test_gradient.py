from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import pipeline

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.encoder.classifier import Classifier
from steps import BUILT_IN
from training.gradients import gradients


@pytest.mark.parametrize("method", BUILT_IN)
def test_micro_batches_give_the_gradient_of_the_whole_batch(steady_model, method):
    whole = gradients(steady_model, method)
    torch.testing.assert_close(gradients(steady_model, method, micro_batch_size=4), whole, atol=1e-5, rtol=1e-5)


def test_a_replayed_chunk_has_the_dropout_of_its_first_pass(model, monkeypatch):
    passes, forward = [], Classifier.forward

    def noting(self, inputs, bf16=False):
        passes.append(forward(self, inputs, bf16))
        return passes[-1]

    monkeypatch.setattr(Classifier, "forward", noting)
    gradients(model, "erm", micro_batch_size=5)
    assert [len(outputs.phi) for outputs in passes[:6]] == [5] * 6 and (passes[0].phi == 0).any()
    torch.testing.assert_close(passes[:3], passes[3:6])


@pytest.mark.parametrize("family", ["bert", "modernbert", "mpnet"])
def test_lora_makes_a_low_rank_change_and_exports_a_plain_model(quick, family):
    model = tiny.save_model(Path("model"), family)
    run = cisa_text.train(tiny.reviews(), **quick | {"model": model, "learning_rate": 1e-2}, lora_rank=2)
    before, after = load_file("model/model.safetensors"), load_file(run.path / "model/model.safetensors")
    assert after.keys() == before.keys()
    ranks = {
        name: int(torch.linalg.matrix_rank(after[name] - old, atol=1e-5))
        for name, old in before.items()
        if old.dim() == 2
    }
    assert {rank for name, rank in ranks.items() if "layer" in name} == {2}
    assert {rank for name, rank in ranks.items() if "embeddings" in name} == {0}
    toys = tiny.reviews().query("domain == 'toys'")
    answers = pipeline("text-classification", str(run.path / "model"))(toys.text.tolist())
    assert (
        ([answer["label"] for answer in answers] == toys.label).mean() == run.metrics["test"]["toys"]["accuracy"] > 0.9
    )


def test_tensorboard_gets_each_term_at_each_step(quick):
    run = cisa_text.train(tiny.reviews(), **quick, method="marginal", max_steps=5, tracker="tensorboard")
    events = EventAccumulator(str(run.path / "logs/cisa-text")).Reload()
    (epoch,) = run.metrics["train"]["history"]
    for name, mean in epoch["train"].items():
        assert sum(event.value for event in events.Scalars(f"train/{name}")) / 5 == pytest.approx(mean, abs=1e-6)
    assert events.Scalars("validation/risk")[0].value == pytest.approx(epoch["validation"]["risk"])


@pytest.mark.parametrize(
    ("name", "message"), [("tensorbord", "Did you mean 'tensorboard'"), ("swanlab", "not installed")]
)
def test_a_tracker_that_would_log_nothing_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        cisa_text.train(tiny.reviews(), model="no/such-model", tracker=name)
