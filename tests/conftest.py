import os

os.environ["HF_HUB_OFFLINE"] = "1"  # read once, when huggingface_hub is imported

import pytest
import torch
from hypothesis import settings

import cisa_text
import tiny

torch.set_num_threads(1)  # the tests share the cores between processes
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test has its own working directory and feature cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "assets"), raising=False)


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return tiny.save_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def quick(model):
    """Settings under which the tiny model learns `tiny.reviews` in a second."""
    return {
        "model": model,
        "test_domains": "toys",
        "epochs": 8,
        "batch_size": 16,
        "learning_rate": 3e-3,
        "precision": "fp32",
    }


@pytest.fixture(scope="session")
def run(tmp_path_factory, quick):
    folder = tmp_path_factory.mktemp("trained")
    tiny.reviews().to_csv(folder / "reviews.csv", index=False)
    return cisa_text.train(folder / "reviews.csv", **quick, max_length=32, output=folder / "run")


@pytest.fixture(scope="session")
def steady_model(tmp_path_factory):
    """Without dropout."""
    return tiny.save_model(tmp_path_factory.mktemp("steady"), hidden_dropout_prob=0, attention_probs_dropout_prob=0)


@pytest.fixture(autouse=True)
def undrawn_charts(request, monkeypatch):
    """Drawing takes longer than training a tiny model, so only the tests of the reports do it."""
    if request.path.parent.name != "report":
        for chart in ("intervals", "accuracies", "panels", "points"):
            monkeypatch.setattr(f"cisa_text.report.charts.{chart}", lambda *_, **__: "")
