"""The recipe under the real launcher."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import joblib
import pytest
import torch
from safetensors.torch import load_file

import cisa_text
import tiny

RECIPE = Path(__file__).parents[2] / "recipes/train.py"


def launch(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"} | variables
    command = [sys.executable, "-m", "accelerate.commands.launch", *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
    assert result.returncode == 0, result.stderr
    return result.stdout


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_the_launcher_leaves_us_every_core():
    Path("threads.py").write_text("from cisa_text.training.hardware import default_threads\nprint(default_threads())")
    assert int(launch("--num_processes", 1, "threads.py")) == joblib.cpu_count(only_physical_cores=True)


def test_two_processes_train_the_model_that_one_does():
    model = tiny.save_model(Path("model"), hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    tiny.reviews(41).to_csv("reviews.csv")
    settings = {"model": model, "method": "marginal", "test_domains": "toys", "batch_size": 15, "max_steps": 8}
    one = cisa_text.train("reviews.csv", **settings, learning_rate=1e-3, precision="fp32")

    processes = [
        "--multi_gpu",
        "--num_processes",
        2,
        "--main_process_ip",
        "127.0.0.1",
        "--main_process_port",
        free_port(),
    ]
    printed = launch(
        *processes, RECIPE, "--config", one.path / "config.yaml", "--output", "two", ACCELERATE_USE_CPU="true"
    )

    two = cisa_text.load("two")
    assert printed.count("toys") == 1
    assert two.metrics["test"]["toys"] == pytest.approx(one.metrics["test"]["toys"])
    for ours, theirs in zip(*(run.metrics["train"]["history"] for run in (one, two)), strict=True):
        assert ours["train"] == pytest.approx(theirs["train"], abs=1e-5)
    torch.testing.assert_close(
        *(load_file(run.path / "model/model.safetensors") for run in (one, two)), atol=1e-4, rtol=0
    )
