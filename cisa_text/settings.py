"""Every setting of a run, stated once: the flags, the YAML keys and the Python arguments all come from here."""

import csv
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cisa_text.causal import Structure
from cisa_text.errors import InputError, choices

FORMAT_VERSION = 1  # of config.yaml, and of the run folder that holds it
IN_MEMORY = "(a table in memory)"  # stands for the files, where a run was given none


def split_names(value: Any) -> Any:
    """'a,b' is two names. A name that holds a comma goes in double quotes."""
    if isinstance(value, str | int | float):
        return [name.strip() for name in next(csv.reader([str(value)], skipinitialspace=True)) if name.strip()]
    return value


def _fspath(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | os.PathLike) else value


Names = Annotated[list[str], BeforeValidator(split_names)]
Location = Annotated[str, BeforeValidator(_fspath), Field(min_length=1)]
Locations = Annotated[list[Location], BeforeValidator(_listed), Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Shares = Annotated[list[Share], BeforeValidator(split_names)]


class Checked(BaseModel):
    """Typed values that refuse unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class Columns(Checked):
    text_column: str = Field(default="text", description="the column of texts")
    text_pair_column: str | None = Field(
        default=None, description="a second text for each row (default: text_pair, if there is one; '' for none)"
    )
    label_column: str = Field(default="label", description="the column of labels")
    domain_column: str = Field(default="domain", description="the column of domains")


class Settings(Columns):
    data: Locations | None = Field(
        default=None, description="CSV, JSON Lines or Parquet files (default: the generated demo)"
    )
    attribute_column: str | None = Field(
        default=None, description="an observed spurious factor, such as a rating; never fed to the model"
    )
    test_domains: Names = Field(default=[], description="domains to hold out and score once, as a,b")
    validation_share: float = Field(
        default=0.1, gt=0, lt=1, description="share of the other rows that picks the checkpoint"
    )
    structure: Structure | None = Field(
        default=None, description=f"the data's causal structure: {', '.join(Structure)}"
    )
    method: Names = Field(default=[], description="methods to train with, as a,b (default: the structure's, or erm)")
    options: dict[str, dict[str, Any]] = Field(default={}, description="each method's own options")
    model: Location = Field(default="sentence-transformers/all-MiniLM-L6-v2", description="a hub name or a folder")
    freeze_encoder: bool = Field(default=False, description="train only the head, on cached features")
    epochs: int | None = Field(default=None, gt=0, description="passes over the data (default: by the data's size)")
    max_steps: int | None = Field(default=None, gt=0, description="stop after this many steps")
    batch_size: int = Field(default=32, gt=0, description="rows a step, over all processes")
    max_length: int | None = Field(
        default=None, gt=0, description="tokens kept of a text (default: 512, or the model's limit)"
    )
    learning_rate: float | None = Field(
        default=None, gt=0, description="peak learning rate (default: by the model's width)"
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="seeds the split, the batches, new weights and dropout")
    precision: Literal["auto", "fp32", "bf16"] = Field(default="auto", description="auto, fp32 or bf16, for training")
    threads: int | None = Field(default=None, gt=0, description="CPU threads a process (default: every core)")
    output: Location | None = Field(default=None, description="the run folder (default: a new one under runs/)")
    overwrite: bool = Field(default=False, description="replace the run in the output folder")

    def to_yaml(self) -> str:
        """Without the destination, so that repeating a run can never replace it."""
        values = self.model_dump(mode="json", exclude={"output", "overwrite"})
        return yaml.safe_dump({"format_version": FORMAT_VERSION, **values}, sort_keys=False, allow_unicode=True)


class Environments(Checked):
    """Two-bit domains. The defaults are the paper's."""

    alpha: Share = Field(default=0.25, description="how often x1 disagrees with the label")
    beta: Shares = Field(default=[0.1, 0.2, 0.15, 0.05], description="how often x2 misleads, by training domain")
    gamma: Shares = Field(default=[0.9, 0.1, 0.7, 0.3], description="how often the root is −1, by training domain")
    test_beta: Share = Field(default=0.9, description="β in the test domain")
    test_gamma: Share = Field(default=0.5, description="γ in the test domain")


class TwoBitSettings(Environments):
    method: Names = Field(
        default=["erm", "irm", "girm", "marginal", "conditional", "sufficiency"],
        min_length=1,
        description="methods to train, one at a time",
    )
    loss: Literal["cross-entropy", "squared"] = Field(default="cross-entropy", description="cross-entropy or squared")
    samples: int | None = Field(
        default=None, ge=2, le=10**12, description="rows drawn from each training domain (default: the population)"
    )
    weight: float | None = Field(
        default=None, ge=0, description="of every penalty (default: 100,000, or a tenth of the samples if less)"
    )
    seed: int = Field(default=0, ge=0, description="seeds the samples")


CheckedT = TypeVar("CheckedT", bound=Checked)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def validate(kind: type[CheckedT], values: Mapping[str, Any], spell: Callable[[str], str] = flag) -> CheckedT:
    """Build `kind`, or name the first value that is wrong."""
    for name in values.keys() - kind.model_fields.keys():
        known = [spell(field) for field in kind.model_fields]
        raise InputError(f"There is no setting {spell(name)}. {choices(spell(name), known) if known else ''}".strip())
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = spell(str(problem["loc"][0])) if problem["loc"] else "The settings"
        raise InputError(f"{name} cannot be {problem['input']!r}. {problem['msg']}.") from None


def resolve_settings(config: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> Settings:
    """The defaults, then the YAML file, then `overrides`."""
    base = validate(Settings, _read_yaml(Path(config)) if config else {})
    given = validate(Settings, overrides)
    merged = base.model_copy(update={name: getattr(given, name) for name in overrides})
    # Where --method replaces the file's methods, their options go with them.
    kept = {name: values for name, values in base.options.items() if name in merged.method or name not in base.method}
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
