"""Test accuracy of each method on generated reviews of each causal structure, with default options.

    python benchmarks/generated.py

Each seed draws new reviews too.
"""

from cisa_text.causal import Structure
from cisa_text.synthetic import generate_reviews, invariant_accuracy
from cisa_text.synthetic.reviews import TEST_DOMAIN
from common import TINY_BERT, metrics, parser, print_row, spread

METHODS = "erm,girm,conditional,marginal,sufficiency,irm,counterfactual,augment"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--model", default=TINY_BERT)
    arguments.add_argument("--methods", default=METHODS)
    arguments.add_argument("--structures", default=",".join(Structure))
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--sign-offs", action="store_true", help="make the sentiment not purely spurious")
    flags = arguments.parse_args()

    def accuracy(structure: str, method: str, seed: int) -> float:
        reviews = generate_reviews(structure, seed=seed, purely_spurious=not flags.sign_offs)
        scores = metrics(reviews, test_domains=TEST_DOMAIN, model=flags.model, method=method, seed=seed)
        return scores["test"][TEST_DOMAIN]["accuracy"]

    structures = flags.structures.split(",")
    print_row("", *structures, heading=True)
    print_row("invariant optimum", *(f"{invariant_accuracy(structure):.3f}" for structure in structures))
    for method in flags.methods.split(","):
        print_row(
            f"`{method}`", *(spread([accuracy(s, method, seed) for seed in range(flags.seeds)]) for s in structures)
        )


if __name__ == "__main__":
    main()
