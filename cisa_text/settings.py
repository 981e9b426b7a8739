"""Every setting of a run, stated once: the flags, the YAML keys and the Python arguments all come from here."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

import yaml

from cisa_text.causal import Structure
from cisa_text.errors import InputError
from cisa_text.options import Checked, Location, Locations, Names, Share, Shares, option, validate

FORMAT_VERSION = 1  # of config.yaml, and of the run folder that holds it
IN_MEMORY = "(a table in memory)"  # stands for the files, where a run was given none
DEFAULT_MAX_LENGTH = 512
# For from_pretrained, which would fetch compiled kernels from the hub: by default, and where a config.json names one.
NO_FOREIGN_CODE: dict[str, Any] = {"trust_remote_code": False, "use_kernels": False, "attn_implementation": None}
ONLY_IN_TRAINING = {"group_column", "split_column", "counterfactual_column"}
NOT_IN_A_COMPARISON = {"method", "tracker", "save_steps", "overwrite", "resume"}
IN_AN_AUDIT = {"data", "counterfactual_column", "transform", "options", "max_length", "seed", "output"}

Metric = Literal["auroc", "accuracy", "balanced_accuracy", "worst_cell_accuracy"]


class Columns(Checked):
    """Where a row's parts are. Of the columns that are used when found, '' turns one off."""

    text_column: str = option("text", "the column of texts")
    text_pair_column: str | None = option(None, "a second text for each row (default: text_pair, if found)")
    label_column: str = option("label", "the column of labels")
    domain_column: str = option("domain", "the column of domains; without one, each file is a domain")
    plugin: Locations = option([], "Python files to load as plugins")


class Reading(Columns):
    """How rows become examples."""

    attribute_column: str | None = option(
        None, "an observed spurious factor, never fed to the model (default: the rating of raw reviews)"
    )
    attribute_threshold: float | None = option(None, "make two groups of a numeric attribute: above this, and not")
    min_votes: int = option(3, "raw reviews with fewer votes get no label", ge=1)
    helpful_share: float = option(0.75, "a raw review is helpful above this share of its votes", ge=0, lt=1)
    helpful_votes: int = option(2, "where a format has no vote total, a review is helpful with this many", ge=1)
    group_column: str | None = option(None, "rows that share its value stay on one side of every split")
    split_column: str | None = option(None, "marks rows as train, validation or test (default: split, if found)")
    counterfactual_column: str | None = option(None, "a ready edit of each text (default: counterfactual, if found)")


class DataSettings(Reading):
    """All that decides what training sees."""

    data: Locations | None = option(
        None, "files, folders, globs or a hub dataset (default: the generated demo)", min_length=1
    )
    test_domains: Names = option([], "domains to hold out and score once, as a,b")
    validation_share: float = option(0.1, "share of the other rows that picks the checkpoint", gt=0, lt=1)
    max_length: int | None = option(
        None, f"tokens kept of a text (default: {DEFAULT_MAX_LENGTH}, or the model's limit)", gt=0
    )
    seed: int = option(0, "seeds the split, the edits, the batches, new weights and dropout", ge=0, lt=2**32)


class Settings(DataSettings):
    structure: Structure | None = option(None, f"the data's causal structure: {', '.join(Structure)}")
    method: Names = option([], "methods to train with, as a,b (default: the structure's, or erm)")
    transform: Names = option(
        [], "what edits the texts: sentiment, swap, nlpaug, rewrite, column (default: column if found, or sentiment)"
    )
    views: int = option(4, "edits of each text by a random transformation", gt=0, le=100)
    options: dict[str, dict[str, Any]] = option({}, "each method's and transformation's own options")
    model: Location = option("sentence-transformers/all-MiniLM-L6-v2", "a hub name or a folder")
    freeze_encoder: bool = option(False, "train only the head, on cached features")
    lora_rank: int | None = option(None, "train the head and LoRA adapters of this rank", gt=0)
    epochs: int | None = option(None, "passes over the data (default: by the data's size)", gt=0)
    max_steps: int | None = option(None, "stop after this many steps", gt=0)
    batch_size: int | None = option(None, "rows a step, over all processes (default: 32, or 256 if frozen)", gt=0)
    micro_batch_size: int | None = option(None, "texts in a process's memory at once (default: its whole share)", gt=0)
    learning_rate: float | None = option(None, "peak learning rate (default: by the model's width)", gt=0)
    precision: Literal["auto", "fp32", "bf16"] = option("auto", "auto, fp32 or bf16, for training")
    threads: int | None = option(None, "CPU threads a process (default: every core)", gt=0)
    tracker: Names = option([], "accelerate's trackers to log to, such as tensorboard or wandb")
    save_steps: int | None = option(None, "steps between checkpoints (default: five minutes' worth)", gt=0)
    output: Location | None = option(None, "the run folder (default: a new one under runs/)")
    overwrite: bool = option(False, "replace the run in the output folder")
    resume: bool = option(False, "continue the run in the output folder")

    @property
    def rows_a_step(self) -> int:
        return self.batch_size or (256 if self.freeze_encoder else 32)

    def to_yaml(self) -> str:
        """Without the destination, so that repeating a run can never replace it."""
        values = self.model_dump(mode="json", exclude={"output", "overwrite", "resume"})
        return yaml.safe_dump({"format_version": FORMAT_VERSION, **values}, sort_keys=False, allow_unicode=True)


class Predicting(Checked):
    precision: Literal["fp32", "bf16"] = option("fp32", "fp32, or bf16, which is faster where it is native")


class CompareSettings(Checked):
    """What `compare` adds to the settings of its runs."""

    methods: Names = option(
        ["erm", "marginal", "conditional", "sufficiency", "irm", "girm"], "to compare with erm; a+b composes two"
    )
    seeds: int = option(3, "runs of each method for each held-out domain", ge=1)
    trials: int = option(0, "settings to try for each method and held-out domain, on the other domains alone", ge=0)
    metric: Metric = option("auroc", f"what to compare: {', '.join(get_args(Metric))}")


class Environments(Checked):
    """Two-bit domains. The defaults are the paper's."""

    alpha: Share = option(0.25, "how often x1 disagrees with the label")
    beta: Shares = option([0.1, 0.2, 0.15, 0.05], "how often x2 misleads, by training domain")
    gamma: Shares = option([0.9, 0.1, 0.7, 0.3], "how often the root is −1, by training domain")
    test_beta: Share = option(0.9, "β in the test domain")
    test_gamma: Share = option(0.5, "γ in the test domain")


class TwoBitSettings(Environments):
    method: Names = option(
        ["erm", "irm", "girm", "marginal", "conditional", "sufficiency"],
        "methods to train, one at a time",
        min_length=1,
    )
    loss: Literal["cross-entropy", "squared"] = option("cross-entropy", "cross-entropy or squared")
    samples: int | None = option(
        None, "rows drawn from each training domain (default: the population)", ge=2, le=10**12
    )
    weight: float | None = option(None, "of every penalty (default: 100,000, or a tenth of the samples if less)", ge=0)
    seed: int = option(0, "seeds the samples", ge=0)
    plugin: Locations = option([], "Python files to load as plugins")


def resolve_settings(config: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> Settings:
    """The defaults, then the YAML file, then `overrides`."""
    base = validate(Settings, _read_yaml(Path(config)) if config else {})
    given = validate(Settings, overrides)
    merged = base.model_copy(update={name: getattr(given, name) for name in overrides})
    # Where a flag replaces the file's methods or transformations, their options go with them.
    replaced = {*base.method, *base.transform} - {*merged.method, *merged.transform}
    kept = {name: values for name, values in base.options.items() if name not in replaced}
    options = {name: kept.get(name, {}) | given.options.get(name, {}) for name in kept | given.options}
    return merged.model_copy(update={"options": options})


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise InputError(f"Cannot read the settings in {path}: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold one setting a line, as in 'batch_size: 32'.")
    if values.pop("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer cisa-text. Upgrade to read it.")
    return {str(name).replace("-", "_"): value for name, value in values.items()}
