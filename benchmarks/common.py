"""What the benchmarks share: throwaway runs and Markdown tables."""

import argparse
from statistics import mean, stdev
from tempfile import TemporaryDirectory

import cisa_text

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"


def parser(description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def metrics(data, **settings) -> dict:
    with TemporaryDirectory() as folder:
        return cisa_text.train(data, **settings, output=folder, quiet=True).metrics


def spread(values: list[float]) -> str:
    """The mean and the standard deviation."""
    return f"{mean(values):.3f}" + (f" ± {stdev(values):.3f}" if len(values) > 1 else "")


def print_row(*cells: object, heading: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |" + heading * ("\n" + "|---" * len(cells) + "|"), flush=True)
