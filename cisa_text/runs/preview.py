"""`cisa_text.augment`: the edits that training would see, without a model."""

from pathlib import Path
from typing import Any

import pandas as pd

from cisa_text.data.columns import Cells, resolve_columns
from cisa_text.data.examples import read_examples
from cisa_text.data.tables import Data, PathLike, is_files, open_tables
from cisa_text.data.writers import check_destination, extend_rows, write_csv
from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.report.terminal import Terminal
from cisa_text.runs.edits import make_transforms
from cisa_text.settings import IN_MEMORY, resolve_settings
from cisa_text.transforms.editing import edit, seeds_of


def augment(
    data: Data | None = None,
    *,
    output: PathLike | None = None,
    config: PathLike | None = None,
    quiet: bool = True,
    **flags: Any,
) -> pd.DataFrame:
    """The `text` and `counterfactual` of every row, in order. `output` gets the whole rows, with the edits added."""
    settings = resolve_settings(config, {**flags, "data": data} if is_files(data) else flags)
    if (data := settings.data if data is None else data) is None or (is_files(data) and settings.data == [IN_MEMORY]):
        raise InputError("There is nothing to edit. Name a file with --data.")
    tables = open_tables(data, settings)
    settings = resolve_columns(tables, settings)
    if output:
        check_destination(Path(output).expanduser(), tables)
    transforms = make_transforms(settings, Registry(settings.plugin))
    if len(transforms) > 1 or flags.get("options", {}).keys() - {transforms[0].name}:
        raise InputError(
            "augment shows one transformation at a time. Name it with --transform, and give only its options."
        )
    transform, seed = next(seeds_of(transforms, 1, settings.seed))
    readers = [Cells(table, settings) for table in tables]
    if "label_column" in flags or all(cells.has(settings.label_column) for cells in readers):
        labelled, _ = read_examples(tables, settings)
        transform.check(labelled.text.tolist(), labelled.label.tolist())
    parts = [
        cells.texts(chunk).assign(counterfactual=cells.of(chunk, "counterfactual_column"))
        for cells in readers
        for chunk in cells.table.chunks()
    ]
    rows = pd.concat(parts, ignore_index=True)
    with Terminal(quiet).progress("Editing", len(rows), "text") as bar:
        edited = edit(transform, rows, seed, bar.update)
    added = pd.DataFrame({"counterfactual": edited.text})
    if settings.text_pair_column:
        added["counterfactual_pair"] = edited.pair
    if output:
        remaining = added.itertuples(index=False)

        def next_edits(_: Cells, chunk: pd.DataFrame) -> pd.DataFrame:
            return pd.DataFrame([next(remaining) for _ in chunk.index], chunk.index, added.columns)

        write_csv(extend_rows(tables, settings, list(added.columns), next_edits), Path(output).expanduser())
    return pd.concat([rows[["text", "pair"] if settings.text_pair_column else ["text"]], added], axis=1)
