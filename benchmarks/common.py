"""What the benchmarks share: throwaway runs, a timer and Markdown tables."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

import pandas as pd

import cisa_text
from cisa_text.data.tables import open_tables
from cisa_text.settings import Columns
from cisa_text.synthetic import generate_reviews

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
COMMAND = Path(sys.executable).with_name("cisa-text")


def parser(description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def workload_parser(description: str) -> argparse.ArgumentParser:
    """With the flags that say which texts to work on, and in what batches."""
    arguments = parser(description)
    arguments.add_argument("--data", help="a file with text, label and domain columns (default: the generated demo)")
    arguments.add_argument("--shortest", type=int, default=0, help="leave out texts of fewer characters")
    arguments.add_argument("--batch-size", type=int, default=32)
    arguments.add_argument("--max-length", type=int, default=256)
    return arguments


def sample(flags: argparse.Namespace, rows: int) -> pd.DataFrame:
    """Of the texts that `workload_parser`'s flags name. A small file repeats its rows."""
    table = read(flags.data).filter(["text", "text_pair", "label", "domain"])
    table = table[table.text.str.len() >= flags.shortest]
    return table.sample(rows, replace=rows > len(table), random_state=0, ignore_index=True)


def read(path: str | None) -> pd.DataFrame:
    """A file's rows, or else the generated demo's."""
    return pd.concat(open_tables(path, Columns())[0].chunks(), ignore_index=True) if path else generate_reviews()


def metrics(data, **settings) -> dict:
    with TemporaryDirectory() as folder:
        return cisa_text.train(data, **settings, output=folder, quiet=True).metrics


def run(*command: object, **more) -> subprocess.CompletedProcess:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **more)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def spread(values: list[float]) -> str:
    """The mean and the standard deviation."""
    return f"{mean(values):.3f}" + (f" ± {stdev(values):.3f}" if len(values) > 1 else "")


def print_row(*cells: object, heading: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |" + heading * ("\n" + "|---" * len(cells) + "|"), flush=True)
