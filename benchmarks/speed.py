"""Time each kind of work beside its peer, with the same texts, model, batch size, length cap and threads.

    python benchmarks/speed.py --data reviews.parquet

Each training runs in a process of its own, and only its steps and their data loading are timed. Contenders take
turns. In training each one's median round counts, and elsewhere its best.
"""

import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
import transformers

import cisa_text
import common
import peers
from cisa_text.encoder.cache import FeatureCache
from cisa_text.encoder.classifier import Classifier
from cisa_text.encoder.loading import load_trained
from cisa_text.encoder.onednn import OneDnnLinear
from cisa_text.encoder.tokens import tokenize
from cisa_text.runs.plan import make_plan
from cisa_text.settings import Settings
from cisa_text.training.hardware import choose_precision, start_accelerator

# Each has our method, and the peers' recipes with their descriptions.
TRAINING = {
    "fine-tuning": ("erm", {"grouped": "Trainer, length-grouped", "default": "Trainer at its defaults, fp32"}),
    "penalty": ("irm", {"wilds": "WILDS recipe, padded to the cap"}),
    "counterfactual": ("counterfactual", {"two passes": "two stock passes, on random batches"}),
}


def compare(work: str, peer: str, ours: float, theirs: float, unit: str = "texts/s") -> None:
    common.print_row(work, peer, f"{ours:,.1f} {unit}", f"{theirs:,.1f}", f"{ours / theirs:.2f}×")


def best_rates(texts: int, rounds: int, *contenders: Callable[[], object]) -> list[float]:
    return list(texts / np.min([list(map(common.seconds, contenders)) for _ in range(rounds)], axis=0))


def train(rows: pd.DataFrame, **settings) -> float:
    timed = common.metrics(rows, **settings, epochs=1, validation_share=0.02)["train"]
    return timed["texts"] / timed["seconds"]


def with_peak_memory(contender: Callable[[], float]) -> tuple[float, float]:
    rate = contender()
    if peers.ON_GPU:
        return rate, torch.accelerator.max_memory_allocated() / 2**20
    return rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10


def in_own_process(contender: Callable[[], float]) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(with_peak_memory, contender).result()


def time_training(work: str, rows: pd.DataFrame, settings: dict, rounds: int, steps: int) -> None:
    method, recipes = TRAINING[work]
    # Every text gets an edit of about its own length, so that the figure holds for any data.
    edited = rows.assign(counterfactual="So " + rows.text) if work == "counterfactual" else rows
    trained_on = make_plan(Settings(validation_share=0.02), rows).splits.train.rename(columns={"pair": "text_pair"})
    trained_on = trained_on[rows.columns]
    contenders = [partial(train, edited, method=method, **settings)]
    contenders += [partial(peers.train, trained_on, recipe, **settings, steps=steps) for recipe in recipes]
    runs = [list(map(in_own_process, contenders)) for _ in range(rounds)]
    (rate, memory), *theirs = np.median(runs, axis=0)
    for peer, (their_rate, _) in zip(recipes.values(), theirs, strict=True):
        compare(f"`{method}`, {settings['precision']}", peer, rate, their_rate)
    if work == "fine-tuning":
        compare("peak memory", recipes["default"], memory, theirs[-1][1], "MB")
        useful = rate * operations_a_text(trained_on, settings["model"], settings["max_length"])
        bare = matrix_rate(settings["precision"])
        compare("useful arithmetic", "a bare matrix product", useful / 1e9, bare / 1e9, "GFLOP/s")


def operations_a_text(rows: pd.DataFrame, model: str, max_length: int) -> float:
    """Forward and backward. The last layer needs next to none, as only each text's first token is read."""
    config, tokenizer = (kind.from_pretrained(model) for kind in (transformers.AutoConfig, transformers.AutoTokenizer))
    tokenizer.model_max_length, width = max_length, config.hidden_size
    lengths = pd.Series([len(one["input_ids"]) for one in peers.encode(tokenizer, rows)])
    layer = 24 * width**2 * lengths + 4 * width * lengths**2
    return 3 * (config.num_hidden_layers - 1) * layer.mean()


@torch.no_grad()
def matrix_rate(precision: str, size: int = 8192 if peers.ON_GPU else 2048) -> float:
    """By the faster of torch's two routes."""
    where = {"device": peers.DEVICE, "dtype": torch.bfloat16 if precision == "bf16" else torch.float32}
    rows = torch.randn(size, size, **where)
    layers = [kind(size, size, **where) for kind in (torch.nn.Linear, OneDnnLinear)]
    return max(best_rates(2 * size**3, 10, *(lambda layer=layer: layer(rows)[0, 0].item() for layer in layers)))


def time_prediction(run: cisa_text.Run, texts: pd.DataFrame, rounds: int) -> None:
    precisions = list(dict.fromkeys(["fp32", run.settings.precision]))
    ours = {
        f"`run.predict`, {name}": partial(cisa_text.load(run.path, name).predict, *texts.T.to_numpy())
        for name in precisions
    }
    ours["feature caching, fp32"] = partial(fill_cache, load_trained(run.path / "model"), texts)
    peer = partial(peers.predict, *peers.load(run.path / "model"), texts)
    *rates, theirs = best_rates(len(texts), rounds + 1, *ours.values(), peer)
    for work, rate in zip(ours, rates, strict=True):
        compare(work, "stock model, length-sorted, fp32", rate, theirs)


def fill_cache(classifier: Classifier, texts: pd.DataFrame) -> None:
    with TemporaryDirectory() as empty, patch("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", empty):
        FeatureCache(classifier).encode(tokenize(classifier.tokenizer, *texts.T.to_numpy()))


def time_one_text(run: cisa_text.Run, texts: pd.DataFrame, rounds: int) -> None:
    pipeline = transformers.pipeline("text-classification", str(run.path / "model"), truncation=True)
    few = texts[:30].to_dict("records")
    contenders = (lambda: [run.predict(*one.values()) for one in few], lambda: [pipeline(one) for one in few])
    compare("one text at a time", "`transformers.pipeline`", *best_rates(len(few), rounds + 4, *contenders))


def time_command(run: cisa_text.Run, texts: pd.DataFrame, rounds: int) -> None:
    source, destination = run.path.with_name("in.csv"), run.path.with_name("out.csv")
    ours = partial(common.run, common.COMMAND, "predict", run.path, "--data", source, "--output", destination)
    peer = partial(common.run, sys.executable, peers.__file__, run.path / "model", source, destination)
    for count in sorted({min(100, len(texts)), len(texts)}):
        texts[:count].to_csv(source, index=False)
        compare(f"`cisa-text predict`, {count:,} rows", "a script of the same", *best_rates(count, rounds, ours, peer))


def time_reading(rows: pd.DataFrame, folder: Path) -> None:
    commands = {"`--help`": ["--help"]}
    for count in sorted({min(100, len(rows)), len(rows)}):
        # Numbered, or a sample that repeats rows would shrink as it is read.
        rows.assign(text=rows.text + " " + rows.index.astype(str))[:count].to_csv(folder / f"{count}.csv", index=False)
        commands[f"`inspect`, {count:,} rows"] = ["inspect", "--data", folder / f"{count}.csv"]
    for work, arguments in commands.items():
        imports = common.run(sys.executable, "-X", "importtime", common.COMMAND, *arguments).stderr.split()
        seconds = common.seconds(partial(common.run, common.COMMAND, *arguments))
        common.print_row(work, "", f"{seconds:.1f} s", "", "imports torch" if "torch" in imports else "no torch import")


PREDICTING = {"predict": time_prediction, "one-text": time_one_text, "command": time_command}
WORK = [*TRAINING, *PREDICTING, "reading"]


def main() -> None:
    parser = common.workload_parser(__doc__)
    parser.add_argument("--rows", type=int, default=2000, help="how many rows to sample")
    parser.add_argument("--work", nargs="+", choices=WORK, default=WORK)
    parser.add_argument("--model", default=Settings().model)
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16"], default="auto")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument(
        "--padded-steps", type=int, default=10, help="how many steps the peers with random batches take"
    )
    flags = parser.parse_args()

    rows = common.sample(flags, flags.rows)
    settings = {name: getattr(flags, name) for name in ("model", "batch_size", "max_length")}
    settings["precision"] = choose_precision(flags.precision, start_accelerator().device)
    common.print_row("work", "peer", "cisa-text", "the peer", "ratio", heading=True)
    for work in filter(TRAINING.__contains__, flags.work):
        time_training(work, rows, settings, flags.rounds, flags.padded_steps)
    with TemporaryDirectory() as folder:
        if predicting := [PREDICTING[work] for work in flags.work if work in PREDICTING]:
            run = cisa_text.train(rows[:200], **settings, max_steps=1, output=Path(folder, "run"), quiet=True)
            for time_it in predicting:
                time_it(run, rows.filter(["text", "text_pair"]), flags.rounds)
        if "reading" in flags.work:
            time_reading(rows, Path(folder))


if __name__ == "__main__":
    main()
