"""Hugging Face datasets: in memory, saved in a folder, or on the hub. The library is slow to import, so it waits."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
lazy import datasets
lazy from datasets import ClassLabel, Dataset, DatasetDict

from cisa_text.data.readers.contract import CHUNK_ROWS
from cisa_text.data.readers.parquet import from_arrow
from cisa_text.errors import InputError, first_line


def is_hub_name(location: str) -> bool:
    """owner/name, or owner/name:configuration. A mistyped local path is never sent anywhere as one."""
    shaped = re.fullmatch(r"[\w-]+/[\w-]+(\.\d[\w-]*)*(:[\w.-]+)?", location)
    return bool(shaped) and not Path(location).parent.exists()


def load(location: str) -> object | None:
    """The dataset that `location` names, if it names one."""
    path = Path(location).expanduser()
    saved = (path / "dataset_dict.json").exists() or all(
        (path / f).exists() for f in ("state.json", "dataset_info.json")
    )
    if not (saved or is_hub_name(location)):
        return None
    try:
        dataset: object = datasets.load_from_disk(path) if saved else datasets.load_dataset(*location.split(":"))
    except Exception as error:  # the library's errors have no common base
        raise InputError(
            f"{location} is no file or dataset that can be opened. Check --data. ({first_line(error)})"
        ) from error
    return dataset


def chunks(data: object) -> Iterator[pd.DataFrame]:
    """Classes go by their names, and the keys of a DatasetDict become its `split` column."""
    if not isinstance(data, Dataset | DatasetDict):
        raise InputError(
            f"The data must be one or more paths, a DataFrame or a Dataset, not this {type(data).__name__}."
        )
    parts = data if isinstance(data, DatasetDict) else {None: data}
    columns = list(dict.fromkeys(name for part in parts.values() for name in part.column_names))
    for split, part in parts.items():
        for start in range(0, max(1, len(part)), CHUNK_ROWS):
            cells = from_arrow(part.with_format("arrow")[start : start + CHUNK_ROWS]).reindex(columns=columns)
            for name, feature in part.features.items():
                if isinstance(feature, ClassLabel):
                    cells[name] = cells[name].map(dict(enumerate(feature.names)))
            yield cells if split is None or "split" in columns else cells.assign(split=str(split))
