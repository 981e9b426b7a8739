"""Held-out test domains, and validation rows from the domains that remain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.examples import with_known_labels
from cisa_text.data.names import find, in_order
from cisa_text.errors import InputError, choices, listing


@dataclass(frozen=True)
class Splits:
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame
    classes: list[str]
    domains: list[str]  # those not held out
    attributes: list[str]  # the values in those domains
    leaked: int  # test rows left out because their text also occurs in a training domain

    def codes(self, examples: pd.DataFrame) -> NDArray[np.int64]:
        """(3, rows): the index of each training or validation row's label, domain and attribute."""
        known = {"label": self.classes, "domain": self.domains, "attribute": self.attributes}
        return np.stack([pd.Index(names).get_indexer(examples[column]) for column, names in known.items()])


def split_by_domain(examples: pd.DataFrame, test_domains: Sequence[str], validation_share: float, seed: int) -> Splits:
    """Nothing about the test domains' rows affects the training and validation rows."""
    held_out = examples.domain.isin(_known_domains(test_domains, in_order(examples.domain)))
    rest, test = examples[~held_out], examples[held_out]
    if rest.empty:
        raise InputError("No domain is left to train on. Name fewer in --test-domains.")
    classes = in_order(rest.label)
    if len(classes) < 2:
        raise InputError(
            f"The training domains hold a single class, {classes[0]!r}, and a classifier needs two. "
            "Check --label-column and --test-domains."
        )
    texts = _text_ids(examples)
    leaked = texts[held_out].isin(texts[~held_out])
    if emptied := set(test.domain) - set(test.domain[~leaked]):
        raise InputError(
            f"Every text of {listing(in_order(emptied))} also occurs in a training domain, so none can test the model. "
            "Hold out another domain, or remove the copies."
        )
    validating = _draw_validation(rest, texts[~held_out], validation_share, seed)
    test = with_known_labels(test[~leaked], classes)
    domains, attributes = in_order(rest.domain), in_order(rest.attribute)
    return Splits(rest[~validating], rest[validating], test, classes, domains, attributes, int(leaked.sum()))


def _known_domains(wanted: Sequence[str], domains: list[str]) -> list[str | None]:
    for name in wanted:
        if find(name, domains) is None:
            raise InputError(f"--test-domains names {name!r}, which is not in the data. {choices(name, domains)}")
    return [find(name, domains) for name in wanted]


def _text_ids(examples: pd.DataFrame) -> pd.Series:
    """Equal for texts that differ at most in letter case and spacing."""
    keys = [
        hash((*text.casefold().split(), "", *pair.casefold().split()))
        for text, pair in zip(examples.text, examples.pair, strict=True)
    ]
    return pd.Series(keys, index=examples.index)


def _draw_validation(rows: pd.DataFrame, texts: pd.Series, share: float, seed: int) -> pd.Series:
    """A share of every (domain, label) group, with all copies of a text on the same side."""
    distinct = rows[~texts.duplicated()].sample(frac=1, random_state=seed)
    groups = distinct.groupby(["domain", "label"]).label
    sizes = groups.transform("size")
    # At least one row of a group validates, but never its last.
    drawn = groups.cumcount() < np.minimum(np.maximum((share * sizes).round(), 1), sizes - 1)
    if not drawn.any():
        raise InputError(
            "No domain has two different texts with the same label, so no row can be spared for validation. "
            "Check --label-column and --domain-column, or add rows."
        )
    return texts.isin(texts[distinct.index[drawn]])
