"""Time training beside `transformers.Trainer`: the same texts, model, batch size and length cap, with dropout on.

    python benchmarks/speed.py --data reviews.parquet

Each contender trains for one epoch in a process of its own. Only the steps and their data loading are timed.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from tempfile import TemporaryDirectory

import pandas as pd
import torch
import transformers
from datasets import Dataset

import common
from cisa_text.runs.plan import make_plan
from cisa_text.settings import Settings
from cisa_text.training.hardware import choose_precision, start_accelerator


def time_ours(rows: pd.DataFrame, flags: argparse.Namespace, precision: str) -> float:
    settings = {name: getattr(flags, name) for name in ("model", "batch_size", "max_length")}
    train = common.metrics(rows, **settings, epochs=1, precision=precision)["train"]
    return train["texts"] / train["seconds"]


def time_trainer(rows: pd.DataFrame, flags: argparse.Namespace, precision: str, attention: str | None = None) -> float:
    """At its defaults, or else tuned: length-grouped, with the given attention, and padded to shapes that recur."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    splits = make_plan(Settings(), rows).splits  # the very rows that we train on
    tokenizer = transformers.AutoTokenizer.from_pretrained(flags.model)
    pairs = splits.train.pair.tolist() if "text_pair" in rows else None
    encoded = tokenizer(splits.train.text.tolist(), pairs, truncation=True, max_length=flags.max_length)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        flags.model, num_labels=len(splits.classes), attn_implementation=attention
    )
    with TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=flags.batch_size,
            bf16=precision == "bf16",
            use_cpu=not torch.accelerator.is_available(),
            train_sampling_strategy="group_by_length" if attention else "random",
            save_strategy="no",
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(
            model,
            arguments,
            transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=16 if attention else None),
            Dataset.from_dict({**encoded, "labels": [splits.classes.index(label) for label in splits.train.label]}),
        )
        trainer.remove_callback(transformers.PrinterCallback)
        return len(splits.train) / trainer.train().metrics["train_runtime"]


def in_own_process(function, *arguments) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--data", help="a file with text, label and domain columns (default: the generated demo)")
    parser.add_argument("--rows", type=int, default=2000, help="how many rows to sample")
    parser.add_argument("--model", default=Settings().model)
    parser.add_argument("--batch-size", type=int, default=32)
    parser.add_argument("--max-length", type=int, default=256)
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16"], default="auto")
    parser.add_argument("--skip-default", action="store_true", help="leave out the slowest contender")
    flags = parser.parse_args()

    table = common.read(flags.data)
    rows = table.sample(min(flags.rows, len(table)), random_state=0)
    precision = choose_precision(flags.precision, start_accelerator().device)
    ours = in_own_process(time_ours, rows, flags, precision)
    print(f"| {flags.model}, {torch.get_num_threads()} threads | texts/s | cisa-text is |\n|---|---|---|")
    print(f"| cisa-text, {precision} | {ours:.1f} | |", flush=True)
    peers = {f"Trainer, length-grouped, {name} attention, {precision}": (precision, name) for name in ("eager", "sdpa")}
    if not flags.skip_default:
        peers["Trainer at its defaults, fp32"] = ("fp32",)
    for name, settings in peers.items():
        theirs = in_own_process(time_trainer, rows, flags, *settings)
        print(f"| {name} | {theirs:.1f} | {ours / theirs:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
