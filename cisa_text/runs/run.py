"""A finished run, ready to predict."""

import json
import threading
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.examples import has_column, is_blank, read_examples, read_texts, with_known_labels
from cisa_text.data.readers import Data, PathLike, Table, read_tables
from cisa_text.errors import InputError
from cisa_text.evaluation.metrics import Scores, score_by_domain
from cisa_text.report.terminal import Terminal
from cisa_text.runs.folder import CONFIG, METRICS, MODEL, PARTS, is_run
from cisa_text.settings import Columns, Settings, resolve_settings, validate

if TYPE_CHECKING:
    from cisa_text.encoder.classifier import Classifier

WHOLE_FILE = "all"  # the domain of rows that have none


def load(run: PathLike) -> "Run":
    """Open a run folder. It needs no method plugin, and no code in the folder is run."""
    path = Path(run).expanduser().absolute()
    if not is_run(path):
        raise InputError(f"{run} is not a finished run. Give the folder that holds {', '.join(PARTS)}.")
    return Run(path, resolve_settings(path / CONFIG, {}), _read_json(path / METRICS))


class Run:
    def __init__(self, path: Path, settings: Settings, metrics: dict[str, Any]) -> None:
        self.path, self.settings, self.metrics = path, settings, metrics
        self._lock = threading.Lock()  # a forward pass sets hooks on the model, so threads take turns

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
        given = {"text": texts} if pairs is None else {"text": texts, "pair": pairs}
        cells = {name: [values] if isinstance(values, str) else list(values) for name, values in given.items()}
        if len({len(values) for values in cells.values()}) > 1:
            raise InputError("There must be as many pairs as texts.")
        table = Table("the texts", pd.DataFrame(cells, dtype=object))
        rows = read_texts([table], Columns(text_pair_column="" if pairs is None else "pair"))
        predictions = self._predictions(rows, Terminal(quiet=True))
        return predictions.set_axis(texts.index) if isinstance(texts, pd.Series) else predictions

    def predict_table(self, data: Data, *, quiet: bool = True, **columns: str) -> pd.DataFrame:
        """Every row of `data`, in order, with the columns of `predict` added."""
        names = self._columns(columns)
        tables = read_tables(data, names.text_column)
        texts = read_texts(tables, names)
        for source, cells in tables:
            for name in cells.columns.intersection(self._added_columns):
                raise InputError(f"There is already a column {name!r} in {source}. Rename or remove it.")
            if len(tables) > 1 and cells.columns.has_duplicates:
                raise InputError(f"Some columns of {source} share a name. Rename them, or predict on this file alone.")
        cells = pd.concat([table.cells for table in tables], ignore_index=True)
        return pd.concat([cells, self._predictions(texts, Terminal(quiet))], axis=1)

    def evaluate(self, data: Data, *, quiet: bool = False, **columns: str) -> dict[str, Scores]:
        """The scores of each domain in `data`, or of 'all' where it has no domain column."""
        names, terminal = self._columns(columns), Terminal(quiet)
        tables = read_tables(data, names.text_column)
        by_domain = "domain_column" in columns or has_column(tables, names.domain_column)
        examples, dropped = read_examples(tables, names, None if by_domain else WHOLE_FILE)
        examples = with_known_labels(examples, self.classes)
        terminal.dropped(dropped)
        return score_by_domain(examples, self.classes, self._probabilities(examples, terminal))

    def _columns(self, overrides: dict[str, str]) -> Columns:
        return validate(Columns, self.settings.model_dump(include=set(Columns.model_fields)) | overrides)

    @property
    def _added_columns(self) -> list[str]:
        return ["prediction", *(f"probability_{label}" for label in self.classes)]

    def _predictions(self, texts: pd.DataFrame, terminal: Terminal) -> pd.DataFrame:
        present = texts[~is_blank(texts)]
        probabilities = self._probabilities(present, terminal)
        values = [np.array(self.classes)[probabilities.argmax(1)], *probabilities.T]
        return pd.DataFrame(dict(zip(self._added_columns, values, strict=True)), present.index).reindex(texts.index)

    def _probabilities(self, texts: pd.DataFrame, terminal: Terminal) -> NDArray[np.float64]:
        with self._lock:
            classifier = self._classifier
            with terminal.progress("Predicting", len(texts), "text") as bar:
                return classifier.predict(texts.text.tolist(), texts.pair.tolist(), bar.update)

    @cached_property
    def _classifier(self) -> "Classifier":
        from cisa_text.encoder.loading import load_trained  # slow to import: mistakes in the data are reported first

        return load_trained(self.path / MODEL)


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or train again.") from None
