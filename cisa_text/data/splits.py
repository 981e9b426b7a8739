"""Held-out test domains, and validation rows from the domains that remain."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.data.examples import with_known_labels
from cisa_text.data.leaks import kinship, related_sets, without_leaks
from cisa_text.data.names import find, in_order
from cisa_text.errors import InputError, choices, listing

SCORED = ("validation", "in_domain_test", "test")


@dataclass(frozen=True)
class Splits:
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame  # the held-out domains, or without any, the rows marked as test
    in_domain_test: pd.DataFrame  # the rows marked as test, where domains are held out too
    classes: list[str]
    domains: list[str]  # those of the training and validation rows
    attributes: list[str]  # likewise
    dropped: Counter[str]
    copies: int  # rows whose text an earlier row has too

    @property
    def parts(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in ("train", "validation", "in_domain_test", "test")}

    def codes(self, examples: pd.DataFrame) -> NDArray[np.int64]:
        """(3, rows): the index of each training or validation row's label, domain and attribute."""
        known = {"label": self.classes, "domain": self.domains, "attribute": self.attributes}
        return np.stack([pd.Index(names).get_indexer(examples[column]) for column, names in known.items()])


def split_by_domain(examples: pd.DataFrame, test_domains: Sequence[str], validation_share: float, seed: int) -> Splits:
    """Nothing about the test rows affects the training and validation rows."""
    held_out = examples.domain.isin(known_domains(test_domains, in_order(examples.domain.unique())))
    train, validation, marked = (examples[~held_out & (examples.split == s)] for s in ("train", "validation", "test"))
    if train.empty:
        fix = "Name fewer in --test-domains" if held_out.all() else "Mark some as train, or give --split-column ''"
        raise InputError(f"No domain is left to train on. {fix}.")
    if train.label.nunique() < 2:
        raise InputError(
            f"The training domains hold a single class, {train.label.iloc[0]!r}, and a classifier needs two. "
            "Check --label-column and --test-domains."
        )
    classes, ties, dropped = in_order(train.label.unique()), kinship(examples), Counter[str]()
    validation = with_known_labels(without_leaks(validation, "validation", ties, train.index, dropped), classes)
    seen = train.index.append(validation.index)
    test, marked = (
        with_known_labels(without_leaks(rows, "test", ties, seen, dropped), classes)
        for rows in (examples[held_out], marked)
    )
    if emptied := set(examples.domain[held_out].unique()) - set(test.domain.unique()):
        raise InputError(
            f"Every text or group of {listing(in_order(emptied))} also occurs in a training domain, so none can test "
            "the model. Hold out another domain, or remove the copies."
        )
    if validation.empty:
        drawn = _draw_validation(train, related_sets(ties.loc[train.index]), validation_share, seed)
        train, validation = train[~drawn], train[drawn]
    test, in_domain_test = (test, marked) if test_domains else (marked, test)
    domains, attributes = (in_order(examples[column][seen].unique()) for column in ("domain", "attribute"))
    copies = int(ties.text.duplicated().sum())
    return Splits(train, validation, test, in_domain_test, classes, domains, attributes, +dropped, copies)


def known_domains(wanted: Sequence[str], domains: list[str]) -> list[str]:
    for name in wanted:
        if find(name, domains) is None:
            raise InputError(
                f"--test-domains names {name!r}, which is not in the data. {choices(name, domains)}"
                + " To read domains from a column, name it with --domain-column." * (len(domains) == 1)
            )
    return list(dict.fromkeys(str(find(name, domains)) for name in wanted))


def _draw_validation(rows: pd.DataFrame, sets: pd.Series, share: float, seed: int) -> pd.Series:
    """A share of every (domain, label) group, in whole sets of related rows. A set counts where its first row lies."""
    firsts = rows.loc[~sets.duplicated(), ["domain", "label"]].sample(frac=1, random_state=seed)
    sizes = sets.map(sets.value_counts())[firsts.index]
    strata = firsts.groupby(["domain", "label"]).ngroup()
    total = sizes.groupby(strata).transform("sum")
    # At least one set of a group validates, but never its last.
    quota = np.maximum((share * total).round(), sizes.groupby(strata).transform("min"))
    filled = sizes.where(sizes <= quota, 0).groupby(strata).cumsum()
    drawn = (sizes <= quota) & (filled <= quota) & (filled < total)
    if not drawn.any():
        raise InputError(
            "No domain has two unrelated texts with the same label, so no row can be spared for validation. "
            "Check --label-column, --domain-column and --group-column, or add rows."
        )
    return sets.isin(sets[firsts.index[drawn]])
