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
