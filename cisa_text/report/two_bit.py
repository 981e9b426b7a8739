"""The two-bit results beside the paper's."""

from collections.abc import Collection, Sequence

from cisa_text.causal import Structure
from cisa_text.evaluation.two_bit import TwoBitResult
from cisa_text.report.terminal import print_table

INVARIANCES = ("conditional", "marginal", "sufficiency")  # in the order of the structures that imply them
INPUTS = "".join(f"{pair:>7}" for pair in ("(+,+)", "(+,−)", "(−,+)", "(−,−)"))
# Tables 1 and 2 of "A Unified Causal View of Domain Invariant Supervised Representation Learning".
PAPER: dict[tuple[str, str], tuple[list[float], float]] = {
    (Structure.ANTI_CAUSAL, "irm"): ([2.53, -0.93, -0.08, -3.19], 0.425),
    (Structure.ANTI_CAUSAL, "girm"): ([1.16, 1.08, -1.11, -1.03], 0.75),
    (Structure.CONFOUNDED_DESCENDANT, "irm"): ([1.1, 1.1, -1.1, -1.1], 0.75),
    (Structure.CONFOUNDED_DESCENDANT, "girm"): ([0, 0, 0, 0], 0.5),
}


def print_two_bit(results: Sequence[TwoBitResult], as_in_paper: bool, no_sufficient: Collection[Structure]) -> None:
    """`no_sufficient` are the structures in which no representation has Y ⊥ E given φ."""
    for structure in Structure:
        own = [result for result in results if result["structure"] == structure]
        headings = [structure, "probe", INPUTS, "accuracy"]
        rows = [[r["method"], r["probe"] or "", *_predictor(r["logits"], r["test_accuracy"])] for r in own]
        for method in dict.fromkeys(result["method"] for result in own):
            if as_in_paper and (printed := PAPER.get((structure, method))):
                last = max(index for index, row in enumerate(rows) if row[0] == method)
                rows.insert(last + 1, [f"{method} in the paper", "", *_predictor(*printed)])
        print_table(headings, rows, names=2)
    _print_invariances(results, no_sufficient)


def _predictor(logits: Sequence[float], accuracy: float) -> list[str]:
    return ["".join(f"{logit:z7.2f}" for logit in logits), f"{accuracy:.3f}"]


def _print_invariances(results: Sequence[TwoBitResult], no_sufficient: Collection[Structure]) -> None:
    accuracies = {(result["structure"], result["method"]): result["test_accuracy"] for result in results}
    methods = [method for method in INVARIANCES if (Structure.ANTI_CAUSAL, method) in accuracies]

    def cell(structure: Structure, method: str) -> str:
        unmet = method == "sufficiency" and structure in no_sufficient
        return f"{accuracies[structure, method]:.3f}{'*' if unmet else ' '}"

    if methods:
        rows = [[structure, *(cell(structure, method) for method in methods)] for structure in Structure]
        print_table(["test accuracy", *methods], rows, names=1)
    if "sufficiency" in methods and no_sufficient:
        print("* No representation meets this invariance. The score is that of the one that comes closest.")
