"""The sentiment-flip benchmark: helpfulness in a new category, where its link to sentiment holds and where it reverses.

    python benchmarks/sentiment_flip.py --data helpfulness/

The folder holds flip-books.parquet, flip-electronics.parquet and flip-kitchen.parquet. With --development, it scores
apparel, baby and dvd from votes.parquet instead, which is where settings are chosen.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from cisa_text.evaluation.metrics import score_by_domain
from cisa_text.report.terminal import Terminal
from cisa_text.runs.data import read_data
from cisa_text.settings import resolve_settings
from cisa_text.studies.fits import Fits
from cisa_text.studies.fold import Fold
from common import parser, print_row, spread

RECIPES = Path(__file__).parents[1] / "recipes"
HELD_OUT, DEVELOPMENT = ["books", "electronics", "kitchen"], ["apparel", "baby", "dvd"]
BY_DOMAIN = ["marginal", "conditional", "reweight", "groupdro", "vrex"]
# Every run is given the rating, for its report. Only those that say so train on it.
CONTENDERS = {
    **{name: {"method": name} for name in ["erm", "counterfactual", "augment", "irm", "girm", "sufficiency"]},
    **{name: {"method": name, "options": {name: {"over": "domain"}}} for name in BY_DOMAIN},
    **{f"{name} over the rating": {"method": name} for name in BY_DOMAIN},
    "rating recipe": {"config": RECIPES / "helpfulness-rated.yaml"},
}
FINE_TUNED = ["erm", "counterfactual", "rating recipe"]


def tasks(folder: Path, development: bool) -> list[tuple[pd.DataFrame, list[str]]]:
    files = {name: pd.read_parquet(folder / f"flip-{name}.parquet") for name in HELD_OUT}
    if not development:
        return [(rows, [name]) for name, rows in files.items()]
    sources = zip(HELD_OUT, ["kitchen", "books", "books"], strict=True)  # a file in which each is a training category
    training = [files[source].query(f"domain == '{name}'") for name, source in sources]
    votes = pd.read_parquet(folder / "votes.parquet").query(f"total_votes >= 2 and domain in {DEVELOPMENT}")
    scored = votes.assign(label=(votes.helpful_votes / votes.total_votes > 0.75).astype(int))
    return [(pd.concat([*training, scored])[["text", "label", "domain", "rating"]], DEVELOPMENT)]


def summary(scores: list[dict]) -> list[float]:
    """acc(0.9), acc(0.1), robust accuracy and AUROC, each a mean over the categories."""
    rows = []
    for own in scores:
        cells = pd.DataFrame(own["cells"])
        differ, agree = cells.accuracy.groupby((cells.label == "1") == (cells.attribute == "above 3")).mean()
        accuracies = [share * agree + (1 - share) * differ for share in (0.9, 0.1)]
        rows.append([*accuracies, min(accuracies), own["auroc"]])
    return list(np.mean(rows, axis=0))


def trained(fits: Fits, rows: pd.DataFrame, held_out: list[str], config: Path | None = None, **flags) -> list[dict]:
    settings = resolve_settings(config, {"attribute_column": "rating", "attribute_threshold": 3} | flags)
    fold = Fold(read_data(settings, rows), held_out, settings.seed, "auroc")
    return list(score_by_domain(fold.rows, fold.splits.classes, fits.fit(fold, {}).probabilities).values())


def length_rule(rows: pd.DataFrame, held_out: list[str]) -> list[dict]:
    """A review is helpful if it is longer than the median training review."""
    test, lengths = rows.domain.isin(held_out).to_numpy(), rows.text.str.len().to_numpy()
    helpful = lengths[test] / (lengths[test] + np.median(lengths[~test]))
    examples = rows.assign(label=rows.label.astype(str), attribute=np.where(rows.rating > 3, "above 3", "up to 3"))
    return list(score_by_domain(examples[test], ["0", "1"], np.stack([1 - helpful, helpful], axis=1)).values())


def report(name: str, seeds: list[list[list[dict]]]) -> None:
    summaries = [summary([scores for task in seed for scores in task]) for seed in seeds]
    print_row(name, *(spread(list(values)) for values in zip(*summaries, strict=True)))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", required=True, type=Path)
    arguments.add_argument("--development", action="store_true")
    arguments.add_argument("--frozen", default=",".join(CONTENDERS), help="which to train on a frozen encoder")
    arguments.add_argument("--fine-tuned", default=",".join(FINE_TUNED), help="which to fine-tune")
    arguments.add_argument("--seeds", type=int, default=3, help="of the frozen runs")
    arguments.add_argument("--fine-tuning-seeds", type=int, default=1)
    arguments.add_argument("--epochs", type=int, help="of fine-tuning")
    arguments.add_argument("--max-length", type=int)
    arguments.add_argument("--output", type=Path, default="runs/sentiment-flip", help="finished runs are kept here")
    flags = arguments.parse_args()
    splits = tasks(flags.data, flags.development)
    flags.output.mkdir(parents=True, exist_ok=True)

    print_row("", "acc(0.9)", "acc(0.1)", "robust accuracy", "AUROC", heading=True)
    report("length rule", [[length_rule(*task) for task in splits]])
    for frozen, names, seeds in [(True, flags.frozen, flags.seeds), (False, flags.fine_tuned, flags.fine_tuning_seeds)]:
        fits = Fits(flags.output, frozen, Terminal(quiet=True))
        shared = {"freeze_encoder": True} if frozen else {"epochs": flags.epochs}
        for name in filter(None, names.split(",")):
            settings = CONTENDERS[name] | shared | {"max_length": flags.max_length}
            runs = [[trained(fits, *task, **settings, seed=seed) for task in splits] for seed in range(seeds)]
            report(f"{'frozen' if frozen else 'fine-tuned'}: {name}", runs)


if __name__ == "__main__":
    main()
