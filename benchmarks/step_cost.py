"""What each method adds to a fine-tuning step.

    python benchmarks/step_cost.py --data reviews.parquet

These methods leave the encoder's work as it is, and their own is far below the noise of a whole step. So it is
timed on a frozen encoder, as the excess over `erm`, and then set against a fine-tuning step of `erm`.
"""

from common import metrics, parser, print_row, read

METHODS = ["girm", "irm", "sufficiency", "vrex", "groupdro", "reweight"]
ALIGNMENTS = [(name, distance) for name in ("marginal", "conditional") for distance in ("adversarial", "mmd", "coral")]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", help="a file with text, label and domain columns (default: the generated demo)")
    flags = arguments.parse_args()
    rows = read(flags.data).sample(1000, random_state=0)

    def milliseconds(steps: int = 400, **settings) -> float:
        return 1000 * metrics(rows, max_steps=steps, batch_size=32, **settings)["train"]["seconds"] / steps

    whole, head = milliseconds(steps=25), milliseconds(freeze_encoder=True)
    print_row("method", "added ms", f"share of `erm`'s {whole:.0f} ms", heading=True)
    for name, distance in [*((name, None) for name in METHODS), *ALIGNMENTS]:
        options = {name: {"distance": distance}} if distance else {}
        added = milliseconds(freeze_encoder=True, method=name, options=options) - head
        print_row(f"`{name}` {distance or ''}".strip(), f"{added:.1f}", f"{added / whole:.1%}")


if __name__ == "__main__":
    main()
