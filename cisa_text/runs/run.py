"""A finished run, ready to predict."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.columns import Cells, as_texts, is_blank
from cisa_text.data.examples import read_examples, with_known_labels
from cisa_text.data.limits import check_length
from cisa_text.data.tables import Data, PathLike, Table, open_tables
from cisa_text.data.writers import check_destination, extend_rows, write_csv
from cisa_text.errors import InputError
from cisa_text.evaluation.metrics import Scores, score_by_domain
from cisa_text.heap import reusing_memory
from cisa_text.options import validate
from cisa_text.report.terminal import Terminal
from cisa_text.runs.folder import CONFIG, METRICS, MODEL, PARTS, is_run
from cisa_text.settings import ONLY_IN_TRAINING, Columns, Predicting, Reading, Settings, resolve_settings
lazy from cisa_text.encoder.classifier import Classifier, probabilities
lazy from cisa_text.encoder.loading import load_trained

MANY_TEXTS = 32  # enough for several batches, which can then reuse each other's memory


def load(run: PathLike, precision: str = "fp32") -> Run:
    """Open a run folder. It needs no method plugin, and no code in the folder is run."""
    path = Path(run).expanduser().absolute()
    if not is_run(path):
        raise InputError(f"{run} is not a finished run. Give the folder that holds {', '.join(PARTS)}.")
    return Run(path, resolve_settings(path / CONFIG, {}), _read_json(path / METRICS), precision)


class Run:
    def __init__(self, path: Path, settings: Settings, metrics: dict[str, Any], precision: str = "fp32") -> None:
        self.path, self.settings, self.metrics = path, settings, metrics
        self._bf16 = validate(Predicting, {"precision": precision}).precision == "bf16"
        self._lock = threading.Lock()  # the general path sets hooks on the model, so threads take turns

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @cached_property
    def classes(self) -> list[str]:
        names = _read_json(self.path / MODEL / "config.json")["id2label"]
        return [names[str(index)] for index in range(len(names))]

    def predict(self, texts: str | Iterable[str], pairs: str | Iterable[str] | None = None) -> pd.DataFrame:
        """A row for each text, with `prediction` and `probability_<label>`. An empty text gets missing values."""
        if isinstance(texts, pd.DataFrame):
            raise InputError("predict takes texts. Pass the DataFrame's column of texts, or use predict_table.")
        if (pairs is None) == bool(self.settings.text_pair_column):
            raise InputError(
                f"This model reads {'pairs: give both texts' if pairs is None else 'single texts, not pairs'}."
            )
        first = _listed(texts)
        second = [""] * len(first) if pairs is None else _listed(pairs)
        if len(first) != len(second):
            raise InputError("There must be as many pairs as texts.")
        predictions = self._predictions(first, second)
        return predictions.set_axis(texts.index) if isinstance(texts, pd.Series) else predictions

    def predict_table(self, data: Data, *, quiet: bool = True, **columns: Any) -> pd.DataFrame:
        """Every row of `data`, in order, with the columns of `predict` added."""
        reading = self._reading(columns)
        return pd.concat(self._predicted_rows(open_tables(data, reading), reading, quiet), ignore_index=True)

    def predict_to_csv(self, data: Data, output: PathLike, *, quiet: bool = True, **columns: Any) -> int:
        """Write what `predict_table` returns, without holding it in memory. Returns the number of rows."""
        reading = self._reading(columns)
        tables, path = open_tables(data, reading), Path(output).expanduser()
        check_destination(path, tables)
        return write_csv(self._predicted_rows(tables, reading, quiet), path)

    def evaluate(self, data: Data, *, quiet: bool = False, **columns: Any) -> dict[str, Scores]:
        """The scores of each domain in `data`. Every row counts, whatever split a column gives it."""
        terminal = Terminal(quiet)
        examples, dropped = read_examples(*self.open_labelled(data, **columns))
        examples = with_known_labels(examples, self.classes)
        terminal.dropped(dropped)
        with terminal.progress("Predicting", len(examples), "text") as bar:
            return score_by_domain(
                examples, self.classes, self._probabilities(examples.text, examples.pair, bar.update)
            )

    def open_labelled(self, data: Data, **columns: Any) -> tuple[list[Table], Reading]:
        """The run's domain and attribute columns are a default, which a file to score need not have."""
        reading = self._reading(columns)
        tables = open_tables(data, reading)
        lacking = {
            setting: ""
            for setting in {"domain_column", "attribute_column"} - columns.keys()
            if not all(Cells(table, reading).has(getattr(reading, setting) or "") for table in tables)
        }
        return tables, reading.model_copy(update=lacking)

    def _reading(self, overrides: dict[str, Any]) -> Reading:
        # Never the run's plugin files: opening a run runs no code that it names.
        stored = self.settings.model_dump(include=Reading.model_fields.keys() - ONLY_IN_TRAINING - {"plugin"})
        return validate(Reading, stored | overrides)

    def _predicted_rows(self, tables: list[Table], columns: Columns, quiet: bool) -> Iterator[pd.DataFrame]:
        # A first pass finds a fault on the last line before any time goes into the lines above it.
        chunks = (Cells(table, columns).texts(chunk) for table in tables for chunk in table.chunks())
        total = sum(int((~is_blank(rows.text, rows.pair)).sum()) for rows in chunks)
        with Terminal(quiet).progress("Predicting", total, "text") as bar:

            def predict(cells: Cells, chunk: pd.DataFrame) -> pd.DataFrame:
                rows = cells.texts(chunk)
                return self._predictions(rows.text.tolist(), rows.pair.tolist(), bar.update).set_axis(chunk.index)

            yield from extend_rows(tables, columns, self._added_columns, predict)

    @property
    def _added_columns(self) -> list[str]:
        return ["prediction", *(f"probability_{label}" for label in self.classes)]

    def _predictions(
        self, texts: list[str], pairs: list[str], advance: Callable[[int], object] | None = None
    ) -> pd.DataFrame:
        present = ~is_blank(texts, pairs)
        shares = np.full((len(texts), len(self.classes)), np.nan)
        shares[present] = self._probabilities(compress(texts, present), compress(pairs, present), advance)
        labels = pd.array(np.where(present, np.array(self.classes, object)[shares.argmax(1)], np.nan), "str")
        return pd.DataFrame(dict(zip(self._added_columns, [labels, *shares.T], strict=True)))

    def _probabilities(
        self, texts: Iterable[str], pairs: Iterable[str], advance: Callable[[int], object] | None
    ) -> NDArray[np.float64]:
        texts, pairs = list(texts), list(pairs)
        with self._lock, reusing_memory() if len(texts) >= MANY_TEXTS else nullcontext():
            return probabilities(self._classifier.read(texts, pairs, advance).logits)

    @cached_property
    def _classifier(self) -> Classifier:
        classifier = load_trained(self.path / MODEL)
        if self._bf16:
            classifier.predict_in_bf16()
        return classifier


def _listed(given: str | Iterable[str]) -> list[str]:
    cells = [given] if pd.api.types.is_scalar(given) or isinstance(given, Mapping) else list(given)
    for row, cell in enumerate(cells, 1):
        if isinstance(cell, bytes) or not pd.api.types.is_scalar(cell):
            raise InputError(f"Row {row} of the texts is of type {type(cell).__name__}. Give one string a row.")
    texts = as_texts(cells)
    check_length(enumerate(texts, 1), "the texts")
    return texts


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or train again.") from None
