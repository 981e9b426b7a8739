"""Time and peak memory as the input grows: reading raw reviews, predicting, and training on a large batch.

    python benchmarks/scaling.py --data votes.parquet

Each figure is a whole command, start-up included. The large files repeat the given reviews, each copy made distinct.
"""

import json
import os
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from common import COMMAND, TINY_BERT, parser, print_row, read


def measure(name: str, *arguments: object) -> None:
    began = time.perf_counter()
    command = [COMMAND, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    print_row(name, f"{time.perf_counter() - began:.1f}", f"{usage.ru_maxrss / 1024:,.0f}")


def write_reviews(path: Path, texts: list[str], rows: int) -> Path:
    """In the raw format of McAuley 2014, with enough votes that no review is left out."""
    with path.open("w", encoding="utf-8") as file:
        for row, text in enumerate(islice(cycle(texts), rows)):
            review = {"asin": f"B{row // 9}", "helpful": [row % 5, 4], "reviewText": f"{text} {row}", "overall": 5.0}
            print(json.dumps(review), file=file)
    return path


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", required=True, help="reviews, with a text column")
    arguments.add_argument("--parts", default="read,predict,batch")
    flags = arguments.parse_args()
    texts = read(flags.data).text.tolist()

    print_row("work", "seconds", "peak MB", heading=True)
    with TemporaryDirectory() as folder:
        path, run = Path(folder, "reviews.json"), ["--output", f"{folder}/run", "--overwrite"]
        for rows in (100_000, 1_000_000) if "read" in flags.parts else ():
            measure(f"`inspect`, {rows:,} raw reviews", "inspect", "--data", write_reviews(path, texts, rows))
        if "predict" in flags.parts:
            small = ["--model", TINY_BERT, "--max-length", 16, "--max-steps", 1]
            measure(
                "`train` one step of a tiny encoder", "train", "--data", write_reviews(path, texts, 100), *small, *run
            )
            for rows in (20_000, 100_000):
                write_reviews(path, texts, rows)
                measure(
                    f"`predict` with it, {rows:,} reviews",
                    "predict",
                    run[1],
                    "--data",
                    path,
                    "--output",
                    f"{folder}/out.csv",
                )
        for size in (32, 256) if "batch" in flags.parts else ():
            settings = ["--batch-size", size, "--micro-batch-size", 32, "--max-steps", 512 // size, "--max-length", 256]
            data = ["--data", write_reviews(path, texts[::20], 560), "--validation-share", 0.02]
            measure(f"`train` MiniLM, batch {size} in parts of 32", "train", *data, *settings, *run)


if __name__ == "__main__":
    main()
