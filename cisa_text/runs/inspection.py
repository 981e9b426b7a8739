"""`cisa_text.inspect`: what training would see, without a model."""

import re
from typing import Any

import numpy as np
import pandas as pd

from cisa_text.data.names import in_order
from cisa_text.data.tables import Data, PathLike, is_files
from cisa_text.options import command_line, validate
from cisa_text.runs.data import Prepared, prepare_data
from cisa_text.settings import DEFAULT_MAX_LENGTH, DataSettings, Settings, resolve_settings

MOST_MEASURED_TEXTS = 20_000
# Close to what a BERT tokenizer yields for English: a token a mark, and a token for every ten letters of a word.
ROUGH_TOKEN = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|\S")


def inspect(data: Data | None = None, *, config: PathLike | None = None, **settings: Any) -> dict[str, Any]:
    """Takes the data settings of `train`, and returns what `cisa-text inspect --json` prints."""
    if is_files(data):
        settings, data = {**settings, "data": data}, None
    validate(DataSettings, settings)
    prepared = prepare_data(resolve_settings(config, settings), data)
    splits = prepared.splits
    examples = pd.concat([rows.assign(split=name) for name, rows in splits.parts.items()])
    by_domain = examples.groupby("domain")
    return {
        "rows_read": len(examples) + prepared.dropped.total(),
        "rows": {name: len(rows) for name, rows in splits.parts.items()},
        "dropped": dict(prepared.dropped),
        "duplicates": splits.copies,
        "labels": splits.classes,
        "domains": {name: _domain(by_domain.get_group(name), splits.classes) for name in in_order(by_domain.groups)},
        "attribute": prepared.settings.attribute_column or None,
        "tokens": _lengths(examples, prepared.settings.max_length or DEFAULT_MAX_LENGTH),
        "notes": prepared.notes,
        "command": _train_command(prepared, examples, {"config": config, **settings}) if data is None else None,
    }


def _domain(rows: pd.DataFrame, classes: list[str]) -> dict[str, Any]:
    return {
        "rows": len(rows),
        "held_out": bool((rows.split == "test").all()),
        "labels": {label: int((rows.label == label).sum()) for label in classes},
        "attribute_link": _link(rows[rows.attribute != ""], classes),
    }


def _link(rows: pd.DataFrame, classes: list[str]) -> float | None:
    """With two labels and an ordered attribute, their correlation, whose sign can flip. Otherwise Cramér's V."""
    if min(rows.attribute.nunique(), rows.label.nunique()) < 2:
        return None
    values = pd.to_numeric(rows.attribute, errors="coerce").replace([np.inf, -np.inf], np.nan)
    if 0.5 < values.notna().mean() < 1:  # a stray "n/a" among numbers
        return _link(rows[values.notna()], classes)
    if values.isna().any() and rows.attribute.nunique() == 2:
        first, second = in_order(rows.attribute.unique())
        values = rows.attribute == (first if first.startswith("above ") else second)
    if len(classes) == 2 and values.notna().all():
        return float(np.corrcoef(values, rows.label == classes[1])[0, 1])
    counts = rows.groupby(["attribute", "label"]).size().unstack(fill_value=0).to_numpy()
    mean_square = (counts**2 / np.outer(counts.sum(1), counts.sum(0))).sum() - 1
    return float(np.sqrt(max(0, mean_square) / (min(counts.shape) - 1)))


def _lengths(examples: pd.DataFrame, max_length: int) -> dict[str, float]:
    sample = examples.sample(min(len(examples), MOST_MEASURED_TEXTS), random_state=0)
    lengths = np.array(
        [len(ROUGH_TOKEN.findall(f"{a} {b}")) + 2 for a, b in zip(sample.text, sample.pair, strict=True)]
    )
    return {
        "median": int(np.median(lengths)),
        "95th_percentile": int(np.percentile(lengths, 95)),
        "max_length": max_length,
        "share_of_texts_cut": float((lengths > max_length).mean()),
        "share_of_tokens_lost": float((lengths - max_length).clip(0).sum() / lengths.sum()),
    }


def _train_command(prepared: Prepared[Settings], examples: pd.DataFrame, flags: dict[str, Any]) -> str:
    """With the flags that were given, and where no domain is held out, the smallest that training can spare."""
    splits = prepared.splits
    if not prepared.settings.test_domains and len(splits.domains) > 1:
        labels = splits.train.groupby("domain").label.agg(set)
        whole = [domain for domain in labels.index if len(labels[domain]) == len(splits.classes)]
        if len(whole) > 1:
            flags["test_domains"] = [examples.domain.value_counts()[whole].idxmin()]
    return command_line("train", flags)
