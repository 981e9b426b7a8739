"""The recipe under the real launcher."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import joblib
import psutil
import torch
from safetensors.torch import load_file

import cisa_text
import tiny
from steps import BUILT_IN
from training.gradients import gradients

RECIPE = Path(__file__).parents[2] / "recipes/train.py"


def start(processes, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    flags = ["--num_processes", processes]
    if processes > 1:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            flags += ["--multi_gpu", "--main_process_ip", "127.0.0.1", "--main_process_port", probe.getsockname()[1]]
        environment |= {"ACCELERATE_USE_CPU": "true", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "accelerate.commands.launch", *map(str, [*flags, *arguments])]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def launch(processes, *arguments):
    launcher = start(processes, *arguments)
    printed, errors = launcher.communicate(timeout=240)
    assert launcher.returncode == 0, errors
    return printed


def test_the_launcher_leaves_us_every_core():
    Path("threads.py").write_text("from cisa_text.training.hardware import default_threads\nprint(default_threads())")
    assert int(launch(1, "threads.py")) == joblib.cpu_count(only_physical_cores=True)


def test_two_processes_get_the_gradients_that_one_does(steady_model):
    launch(2, Path(__file__).with_name("gradients.py"), steady_model)
    first, second = (torch.load(f"gradients-{process}.pt") for process in (0, 1))
    expected = {method: gradients(steady_model, method) for method in BUILT_IN}
    torch.testing.assert_close(first, expected | {"micro": expected["marginal"]}, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(first, second, atol=0, rtol=0)


def test_when_one_process_is_killed_the_other_exits_and_the_run_resumes_exactly(model):
    tiny.reviews(41).to_csv("reviews.csv")
    flags = "--data reviews.csv --method marginal --test-domains toys --batch-size 15 --max-steps 60 --save-steps 2"
    train = [RECIPE, "--model", model, *flags.split(), "--output"]
    launcher = start(2, *train, "killed")
    while not Path("killed/checkpoint/state.safetensors").exists():
        assert launcher.poll() is None, launcher.stderr.read()
        time.sleep(0.01)
    workers = psutil.Process(launcher.pid).children()
    workers[-1].send_signal(signal.SIGKILL)
    launcher.communicate(timeout=120)
    assert launcher.returncode != 0 and not any(worker.is_running() for worker in workers)

    assert launch(2, *train, "killed", "--resume").count("toys") == 1
    launch(2, *train, "unbroken")
    resumed, unbroken = runs = [cisa_text.load(name) for name in ("killed", "unbroken")]
    assert 0 < resumed.metrics["train"]["resumed_from_step"] < 60
    assert resumed.metrics["test"] == unbroken.metrics["test"] == {"toys": resumed.evaluate("reviews.csv")["toys"]}
    torch.testing.assert_close(*(load_file(run.path / "model/model.safetensors") for run in runs), atol=0, rtol=0)
