"""The transformations that a run asks for, and the edits that they make."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cisa_text.errors import InputError
from cisa_text.hooks.registry import Registry
from cisa_text.report.terminal import Terminal
from cisa_text.settings import Settings
from cisa_text.transforms import Transform
from cisa_text.transforms.editing import edit, is_changed, seeds_of


def make_transforms(settings: Settings, registry: Registry) -> list[Transform]:
    names = dict.fromkeys(settings.transform or ["column" if settings.counterfactual_column else "sentiment"])
    if "column" in names and not settings.counterfactual_column:
        raise InputError("--transform column needs a column of edits. Name it with --counterfactual-column.")
    return [registry.find("transform", name)(**settings.options.get(name, {})) for name in names]


def with_edits(
    examples: pd.DataFrame, transforms: Sequence[Transform], settings: Settings, terminal: Terminal
) -> tuple[pd.DataFrame, NDArray[np.int64] | None]:
    """The rows' texts and then their edits, and (rows, views) of each edit's place. An unchanged text is its own."""
    texts, places = [examples[["text", "pair"]]], []
    views = list(seeds_of(transforms, settings.views, settings.seed))
    with terminal.progress("Editing", len(views) * len(examples), "text") as bar:
        for transform, seed in views:
            edited = edit(transform, examples, seed, bar.update)
            changed = is_changed(examples, edited).to_numpy()
            places.append(np.where(changed, sum(map(len, texts)) + changed.cumsum() - 1, np.arange(len(examples))))
            texts.append(edited[changed])
    return pd.concat(texts, ignore_index=True), np.stack(places, axis=1) if places else None
