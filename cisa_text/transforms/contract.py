"""What a text transformation is."""

from collections.abc import Sequence
from random import Random

import pandas as pd

from cisa_text.options import Configurable


class Transform(Configurable):
    """Override `edit`, or `edit_texts` to work in batches. A text that is returned as it came has no edit."""

    is_random = False  # its edits vary, so each text gets --views of them
    is_slow = False  # its edits are kept on disk, by its options and its `version`

    def version(self) -> str:
        """Whatever else the edits depend on, besides the options and the class's source file."""
        return ""

    def check(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        """Raise `InputError` if the edits would not keep these labels."""

    def edit(self, text: str, rng: Random) -> str:
        """Draw only from `rng`, which is seeded by the run's seed and the text."""
        raise NotImplementedError

    def edit_texts(self, texts: Sequence[str], seed: str) -> list[str]:
        return [self.edit(text, Random(f"{seed} {text}")) for text in texts]

    def edit_rows(self, rows: pd.DataFrame, seed: str) -> pd.DataFrame:
        """The `text` and `pair` of each row, edited."""
        edited = rows[["text", "pair"]].astype(object)
        for column in ("text", "pair"):
            given = [bool(text.strip()) for text in edited[column]]
            if any(given):
                edited.loc[given, column] = self.edit_texts(edited[column][given].tolist(), seed)
        return edited
