"""Test AUROC after training in fp32 and in bf16, over seeds, and what predicting in bf16 changes.

python benchmarks/precision.py --data pairs.parquet --test-domain travel
"""

from tempfile import TemporaryDirectory

import pandas as pd

import cisa_text
from cisa_text.settings import Settings
from common import parser, print_row, read, spread

PRECISIONS = ("fp32", "bf16")


def aurocs(rows: pd.DataFrame, held_out: str, **settings) -> list[float]:
    """Of one model, predicting in each precision."""
    test = rows[rows.domain == held_out]
    with TemporaryDirectory() as folder:
        cisa_text.train(rows, test_domains=[held_out], **settings, output=folder, quiet=True)
        return [cisa_text.load(folder, name).evaluate(test, quiet=True)[held_out]["auroc"] for name in PRECISIONS]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", required=True, help="a file with text, label and domain columns")
    arguments.add_argument("--test-domain", required=True)
    arguments.add_argument("--rows", type=int, default=3000, help="how many rows to sample")
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--model", default=Settings().model)
    arguments.add_argument("--max-length", type=int)
    flags = arguments.parse_args()
    rows = read(flags.data).sample(flags.rows, random_state=0)

    print_row("training", "AUROC", "largest change from predicting in bf16", heading=True)
    for precision in PRECISIONS:
        settings = {"precision": precision, "epochs": 2, "model": flags.model, "max_length": flags.max_length}
        runs = [aurocs(rows, flags.test_domain, **settings, seed=seed) for seed in range(flags.seeds)]
        change = max((rounded - exact for exact, rounded in runs), key=abs)
        print_row(precision, spread([exact for exact, _ in runs]), f"{change:+.4f}")


if __name__ == "__main__":
    main()
