"""The measurements of an audit."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.examples import with_known_labels
from cisa_text.data.leaks import digests
from cisa_text.data.names import find
from cisa_text.encoder.classifier import Classifier, Outputs, probabilities
from cisa_text.errors import InputError, listing
from cisa_text.evaluation.diagnostics import calibration, phi_map, shortcut_accuracies
from cisa_text.evaluation.invariance import invariance_tests
from cisa_text.evaluation.metrics import score_by_domain
from cisa_text.report.terminal import Terminal
from cisa_text.transforms import Transform
from cisa_text.transforms.editing import edit, is_changed, seeds_of

MOST_EDITED_ROWS, WORST_EDITS = 2000, 10


def examine(
    classifier: Classifier, rows: pd.DataFrame, transform: Transform | None, seed: int, terminal: Terminal
) -> dict[str, Any]:
    classes = _classes(classifier)
    rows = _in_the_models_labels(rows, classes).reset_index(drop=True)
    outputs, labels = _read(classifier, rows, terminal), pd.Index(classes).get_indexer(rows.label)
    phi, shares = outputs.phi.cpu().numpy(), probabilities(outputs.logits)
    scores = score_by_domain(rows, classes, shares)
    once = ~pd.Index(digests(rows)).duplicated()  # copies of a text would count as evidence of their domain
    return {
        "rows": len(rows),
        "invariances": invariance_tests(phi[once], labels[once], rows.domain[once], seed) if len(scores) > 1 else [],
        "edits": transform and _edits(classifier, rows, shares, transform, seed, terminal),
        "scores": scores,
        "shortcut": shortcut_accuracies(rows, scores),
        "calibration": {
            domain: calibration(labels[own], shares[own]) for domain in scores for own in [rows.domain == domain]
        },
        "phi": phi_map(rows, phi),
    }


def _edits(
    classifier: Classifier,
    rows: pd.DataFrame,
    shares: NDArray[np.float64],
    transform: Transform,
    seed: int,
    terminal: Terminal,
) -> dict[str, Any]:
    sample = rows.sample(min(len(rows), MOST_EDITED_ROWS), random_state=seed)
    with terminal.progress("Editing", len(sample), "text") as bar:
        edits = edit(transform, sample, next(seeds_of([transform], 1, seed))[1], bar.update)
    edits = edits[is_changed(sample, edits)]
    before, after = shares[edits.index], probabilities(_read(classifier, edits, terminal).logits)
    moved, classes = np.abs(before - after).sum(1) / 2, _classes(classifier)

    def side(texts: pd.Series, own: NDArray[np.float64]) -> dict[str, Any]:
        text = " ‖ ".join(filter(None, (texts.text, texts.pair)))
        return {"text": text, "prediction": classes[own.argmax()], "probability": float(own.max())}

    return {
        "transform": transform.name,
        "tried": len(sample),
        "edited": len(edits),
        "changed_predictions": int((before.argmax(1) != after.argmax(1)).sum()),
        "worst": [
            {"before": side(rows.loc[edits.index[at]], before[at]), "after": side(edits.iloc[at], after[at])}
            for at in np.argsort(-moved)[:WORST_EDITS]
        ],
    }


def _read(classifier: Classifier, rows: pd.DataFrame, terminal: Terminal) -> Outputs:
    with terminal.progress("Predicting", len(rows), "text") as bar:
        return classifier.read(rows.text.tolist(), rows.pair.tolist(), bar.update)


def _classes(classifier: Classifier) -> list[str]:
    config: Any = classifier.model.config
    if config.num_labels < 2 or config.problem_type not in (None, "single_label_classification"):
        raise InputError(f"{config.name_or_path} does not choose one of several labels. Give a classifier that does.")
    return [str(config.id2label[index]) for index in range(config.num_labels)]


def _in_the_models_labels(rows: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """By name, or else by number: data often has 0 and 1 where a model says NEGATIVE and POSITIVE."""
    labels, numbers = rows.label.unique(), [str(index) for index in range(len(classes))]
    if all(find(label, classes) for label in labels):
        return with_known_labels(rows, classes)
    if all(find(label, numbers) for label in labels) and not any(find(number, classes) for number in numbers):
        return rows.assign(label=with_known_labels(rows, numbers).label.map(dict(zip(numbers, classes, strict=True))))
    raise InputError(
        f"The data's labels are {listing(labels)}, and the model's are {listing(classes)}. "
        "Give the data the model's names, or their numbers from 0."
    )
