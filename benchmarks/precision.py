"""Test AUROC after training in fp32 and in bf16, over seeds.

python benchmarks/precision.py --data pairs.parquet --test-domain travel
"""

from cisa_text.settings import Settings
from common import metrics, parser, print_row, read, spread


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

    print_row("precision", "AUROC", "accuracy", heading=True)
    for precision in ("fp32", "bf16"):
        settings = {"test_domains": [flags.test_domain], "precision": precision, "epochs": 2}
        settings |= {"model": flags.model, "max_length": flags.max_length}
        runs = [metrics(rows, **settings, seed=seed)["test"][flags.test_domain] for seed in range(flags.seeds)]
        print_row(precision, *(spread([run[name] for run in runs]) for name in ("auroc", "accuracy")))


if __name__ == "__main__":
    main()
