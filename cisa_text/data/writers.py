"""Tables as CSV files."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from cisa_text.data.readers import Data, file_paths
from cisa_text.errors import InputError


def check_destination(path: Path, data: Data) -> None:
    """Refuse, before any work is done, a file that could not or should not be written."""
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InputError(f"The output is a CSV file, and {path} is not. Give --output a name that ends in .csv.")
    if path.exists() and any(source.exists() and source.samefile(path) for source in file_paths(data)):
        raise InputError(f"{path} is the input, and would be lost. Choose another --output.")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Comma-separated UTF-8. An earlier file stays until the new one is whole."""
    cells = table.astype(object).apply(lambda column: pd.Series([_cell(value) for value in column], dtype=object))
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".unfinished-") as scratch:
        # With any other line ending, a lone carriage return in a cell would go unquoted.
        cells.to_csv(Path(scratch) / path.name, index=False, lineterminator="\r\n", errors="backslashreplace")
        (Path(scratch) / path.name).replace(path)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else value
