import os
import signal
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import cisa_text
import tiny
from cisa_text import InputError
from cisa_text.methods import Method
from cisa_text.runs.folder import WRITTEN

REVIEWS = tiny.with_mood(tiny.reviews())


class Mishap(Method):
    """Something happens once, at seven tenths of a run: in the middle of an epoch."""

    name = "mishap"
    happen = None

    def terms(self, step):
        if Mishap.happen and step.progress >= 0.7:
            happen, Mishap.happen = Mishap.happen, None
            return {"loss": torch.tensor(happen() or 0.0)}
        return {"loss": torch.tensor(0.0)}


def crash():
    raise RuntimeError("crashed")


@pytest.fixture
def train(quick):
    def train(happen=None, data=REVIEWS, method=(), **settings):
        Mishap.happen = happen
        return cisa_text.train(data, **quick | {"epochs": 4, "output": "run"} | settings, method=[Mishap(), *method])

    return train


def assert_same_run(first, second):
    torch.testing.assert_close(
        *(load_file(run.path / "model/model.safetensors") for run in (first, second)), atol=0, rtol=0
    )
    for run in (first, second):
        del run.metrics["train"]["seconds"], run.metrics["train"]["resumed_from_step"]
    assert first.metrics == second.metrics


@pytest.mark.parametrize(
    "settings",
    [
        {"method": ["marginal", "irm"]},
        {"method": ["groupdro"], "micro_batch_size": 5},
        {"method": ["counterfactual", "vrex"], "precision": "bf16"},
        {"method": ["augment"], "freeze_encoder": True},
        {"lora_rank": 2},
    ],
    ids=str,
)
def test_a_resumed_run_is_the_unbroken_one_bit_for_bit(train, settings):
    with pytest.raises(RuntimeError, match="crashed"):
        train(crash, save_steps=3, **settings)
    resumed = train(resume=True, **settings)
    assert resumed.metrics["train"]["resumed_from_step"] == 12
    assert {path.name for path in resumed.path.iterdir()} == set(WRITTEN)
    assert_same_run(resumed, train(output="unbroken", **settings))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_request_to_stop_saves_first(train, number):
    with pytest.raises(KeyboardInterrupt, match="Saved step 15"):
        train(lambda: os.kill(os.getpid(), number))
    with pytest.raises(InputError, match="--resume"):
        train()
    assert train(resume=True).metrics["train"]["resumed_from_step"] == 15


def test_a_non_finite_loss_or_a_full_disk_leaves_the_last_checkpoint(train, monkeypatch):
    def full_disk(tensors, path, metadata):
        Path(path).write_text("half")
        raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match=r"mishap\.loss is nan at step 15"):
        train(lambda: float("nan"), save_steps=4)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"No space.*--resume"):
        patch.setattr("cisa_text.training.state.save_file", full_disk)
        train(resume=True, save_steps=1)
    assert train(resume=True).metrics["train"]["resumed_from_step"] == 12


@pytest.mark.parametrize("finished", [False, True])
def test_changed_settings_or_data_are_refused_by_name(train, finished):
    with pytest.raises(RuntimeError, match="crashed"):
        train(crash, save_steps=4, method=["vrex"])
    if finished:
        train(resume=True, method=["vrex"])
    for changes, message in [
        ({"seed": 1}, "--seed was 0 and is now 1"),
        ({"options": {"vrex": {"weight": 1}}}, r"--vrex\.weight was 10\.0 and is now 1\.0"),
        ({"data": REVIEWS[:-1]}, "data has changed, in its test rows"),
    ]:
        with pytest.raises(InputError, match=message):
            train(resume=True, method=["vrex"], **changes)


def test_resume_starts_afresh_without_a_checkpoint_and_does_nothing_to_a_finished_run(model, monkeypatch):
    REVIEWS.to_csv("reviews.csv")
    first = cisa_text.train("reviews.csv", model=model, max_steps=2, method="vrex", output="run", resume=True)
    monkeypatch.setattr("cisa_text.runs.execute.Experiment", lambda *_: pytest.fail("the model was loaded"))
    assert cisa_text.train(output="run", resume=True).metrics == first.metrics


def test_a_damaged_checkpoint_is_named_and_overwrite_starts_again(train):
    with pytest.raises(RuntimeError, match="crashed"):
        train(crash, save_steps=4)
    Path("run/checkpoint/state.safetensors").write_text("half")
    with pytest.raises(InputError, match="is damaged"):
        train(resume=True)
    assert train(overwrite=True).metrics["train"]["resumed_from_step"] == 0


def test_a_changed_model_is_refused_and_the_checkpoint_stays(train):
    model = tiny.save_model(Path("model"))
    with pytest.raises(RuntimeError, match="crashed"):
        train(crash, save_steps=4, model=model)
    tiny.save_model(Path("model"), seed=1)
    with pytest.raises(InputError, match=r"model .* has changed"):
        train(resume=True, model=model)
    tiny.save_model(Path("model"))
    assert train(resume=True, model=model).metrics["train"]["resumed_from_step"] == 12
