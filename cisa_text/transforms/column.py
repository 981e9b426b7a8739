"""Edits that came with the data."""

import pandas as pd

from cisa_text.transforms import Transform, hookimpl


class Column(Transform):
    """Takes each text's edit from --counterfactual-column. A blank cell is no edit."""

    name = "column"

    def edit_rows(self, rows: pd.DataFrame, seed: str) -> pd.DataFrame:
        given = rows.counterfactual.map(str.strip) != ""
        return pd.DataFrame({"text": rows.counterfactual.where(given, rows.text), "pair": rows.pair})


@hookimpl
def register_transforms() -> list[type[Transform]]:
    return [Column]
