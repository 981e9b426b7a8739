"""Time a whole frozen comparison, from an empty cache, beside one length-sorted pass of the stock encoder.

python benchmarks/study_cost.py --data reviews.parquet --output runs/study
"""

import os
import sys
from tempfile import TemporaryDirectory

import peers
from cisa_text.settings import DEFAULT_MAX_LENGTH, Settings
from common import COMMAND, parser, print_row, read, run, seconds


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", required=True, help="a file with text, label and domain columns")
    arguments.add_argument("--output", required=True, help="a new folder, for the comparison")
    flags = arguments.parse_args()
    command = [COMMAND, "compare", "--freeze-encoder", *sys.argv[1:]]
    with TemporaryDirectory() as cache:
        ours = seconds(lambda: run(*command, env=os.environ | {"HF_ASSETS_CACHE": cache}))

    rows, (model, tokenizer) = read(flags.data), peers.load(Settings().model)
    tokenizer.model_max_length = DEFAULT_MAX_LENGTH
    theirs = seconds(lambda: peers.predict(model, tokenizer, rows))
    print_row("the comparison", "one stock pass", "ratio", heading=True)
    print_row(f"{ours:.0f} s", f"{theirs:.0f} s", f"{ours / theirs:.2f}×")


if __name__ == "__main__":
    main()
