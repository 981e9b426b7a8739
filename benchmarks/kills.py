"""Kill runs with SIGKILL at random moments, resume them, and compare each with an unbroken run, bit for bit.

    python benchmarks/kills.py

A run saves at every step, so many kills land inside a save. It is resumed and killed several times over.
"""

import json
import os
import random
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from cisa_text.synthetic import generate_reviews
from common import TINY_BERT, parser, print_row

RECIPE = Path(__file__).parents[1] / "recipes/train.py"
CASES = [("marginal", 1), ("groupdro", 1), ("counterfactual", 1), ("marginal,groupdro,counterfactual", 2)]


def start(flags: list[str], processes: int) -> psutil.Popen:
    launcher = []
    if processes > 1:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"--main_process_ip 127.0.0.1 --main_process_port {probe.getsockname()[1]}"
        launcher = f"-m accelerate.commands.launch --multi_gpu --num_processes {processes} {address}".split()
    environment = os.environ | {"ACCELERATE_USE_CPU": "true", "CUDA_VISIBLE_DEVICES": ""}
    return psutil.Popen([sys.executable, *launcher, RECIPE, *flags], env=environment, stderr=subprocess.DEVNULL)


def kill_soon(process: psutil.Popen, run: Path, rng: random.Random) -> bool:
    """At a random moment after its first save. Returns whether that was during another."""
    state, began = run / "checkpoint/state.safetensors", time.time()
    while not (state.exists() and state.stat().st_mtime > began):
        assert process.poll() is None, "the run ended before it could be killed"
        time.sleep(0.005)
    time.sleep(rng.uniform(0, 0.6))
    for victim in [*process.children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.wait()
    return any(run.glob(".unfinished-*"))


def outcome(run: Path) -> tuple:
    metrics = json.loads((run / "metrics.json").read_text())
    weights = (run / "model/model.safetensors").read_bytes()
    return weights, metrics["test"], metrics["validation"], metrics["train"]["history"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--kills", type=int, default=30)
    kills, rng = arguments.parse_args().kills, random.Random(0)
    print_row("method", "processes", "kills", "during a save", "bit-identical", heading=True)
    with TemporaryDirectory() as folder:
        generate_reviews(rows_per_domain=80).to_parquet(data := f"{folder}/reviews.parquet")
        for number, (method, processes) in enumerate(CASES):
            killed, unbroken = (Path(folder, f"{name}-{number}") for name in ("killed", "unbroken"))
            own = len(range(number, kills, len(CASES)))
            flags = ["--data", data, "--test-domains", "electronics", "--model", TINY_BERT, "--method", method]
            flags += ["--max-steps", str(8 * own), "--quiet", "--output"]
            resume = [*flags, str(killed), "--resume", "--save-steps", "1"]
            during = sum(kill_soon(start(resume, processes), killed, rng) for _ in range(own))
            assert start(resume, processes).wait() == start([*flags, str(unbroken)], processes).wait() == 0
            print_row(f"`{method}`", processes, own, during, "yes" if outcome(killed) == outcome(unbroken) else "NO")


if __name__ == "__main__":
    main()
