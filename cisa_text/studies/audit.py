"""`cisa_text.audit`: what a trained classifier leans on."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cisa_text.data.columns import resolve_columns
from cisa_text.data.examples import read_examples
from cisa_text.data.leaks import digests
from cisa_text.data.limits import check_values
from cisa_text.data.tables import Data, PathLike, is_files, open_tables
from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.options import flag
from cisa_text.report.terminal import Terminal
from cisa_text.runs.edits import make_transforms
from cisa_text.runs.folder import MODEL, REPORT, TRAINED_ON, is_run
from cisa_text.runs.run import load
from cisa_text.settings import IN_AN_AUDIT, ONLY_IN_TRAINING, Reading, Settings, resolve_settings
from cisa_text.studies.output import publish, study_folder
from cisa_text.transforms import Transform
lazy from cisa_text.encoder.loading import load_trained
lazy from cisa_text.report.audit import audit_page, print_audit
lazy from cisa_text.studies.examination import examine


def audit(model: PathLike, data: Data, *, quiet: bool = False, **flags: Any) -> dict[str, Any]:
    """`model` is a run folder or a Hugging Face classifier. Writes the audit's folder, and returns its audit.json."""
    for name in flags.keys() - IN_AN_AUDIT - (Reading.model_fields.keys() - ONLY_IN_TRAINING):
        raise InputError(f"audit has no setting {flag(name)}. See cisa-text audit --help.")
    settings = resolve_settings(None, {**flags, "data": data} if is_files(data) else flags)
    path, columns = Path(model).expanduser(), {name: flags[name] for name in flags.keys() & Reading.model_fields.keys()}
    run = load(path) if is_run(path) else None
    tables, reading = run.open_labelled(data, **columns) if run else (open_tables(data, settings), settings)
    as_read = reading.model_dump(include=columns.keys() | Reading.model_fields.keys() - ONLY_IN_TRAINING)
    settings = resolve_columns(tables, settings.model_copy(update=as_read | {"split_column": ""}))
    examples, dropped = read_examples(tables, settings)
    check_values("domain", settings.domain_column, examples.domain.nunique(), len(examples))
    rows = _held_out(examples, path / TRAINED_ON, dropped) if run else examples
    transform, notes = _transform(settings, rows)
    if not run:
        notes.append("This model's training rows are unknown. Any that the data holds make it look better than it is.")
    terminal = Terminal(quiet)
    terminal.dropped(+dropped)

    with study_folder(settings.output, "audit") as folder:
        classifier = load_trained(path / MODEL if run else path if path.is_dir() else str(model), settings.max_length)
        findings = {"model": str(model), "folder": str(folder), "notes": notes, "dropped": dict(+dropped)}
        findings |= examine(classifier, rows, transform, settings.seed, terminal)
        publish(folder, "audit", findings, audit_page(findings))
    if not quiet:
        print_audit(findings)
    terminal.note(f"The report is {folder / REPORT}.")
    return findings


def _held_out(examples: pd.DataFrame, trained_on: Path, dropped: Counter[str]) -> pd.DataFrame:
    seen = np.isin(digests(examples), np.load(trained_on))
    if seen.all():
        raise InputError("The run was trained on every text of this data. Give --data rows that it has not seen.")
    dropped["a text that the run was trained on"] += int(seen.sum())
    return examples[~seen]


def _transform(settings: Settings, rows: pd.DataFrame) -> tuple[Transform | None, list[str]]:
    """The edit to try, and a note if the default one does not suit the data."""
    transform, *others = make_transforms(settings, Registry(settings.plugin))
    if others or settings.options.keys() - {transform.name}:
        raise InputError("audit tries one transformation. Name it with --transform, and give only its options.")
    try:
        transform.check(rows.text.tolist(), rows.label.tolist())
    except InputError as error:
        if settings.transform:
            raise
        return None, [f"No edit was tried. {error}"]
    return transform, []
