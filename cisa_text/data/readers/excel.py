"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd
from python_calamine import CalamineError

from cisa_text.data.readers.contract import MOST_TITLE_LINES, Reader
from cisa_text.errors import InputError, first_line


class ExcelReader(Reader):
    """Reads every sheet that has the text column. Several sheets count as several files."""

    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")
    is_spreadsheet = True

    def chunks(self) -> Iterator[pd.DataFrame]:
        if len(self._sheets) == 1:
            yield from self._sheets.values()
            return
        for name, sheet in self._sheets.items():
            if sheet.columns.has_duplicates:
                raise InputError(f"Some columns of the sheet {name!r} in {self.path} share a name. Rename them.")
        columns = list(dict.fromkeys(column for sheet in self._sheets.values() for column in sheet.columns))
        for name, sheet in self._sheets.items():
            chunk = sheet.reindex(columns=columns, fill_value="")
            chunk.attrs["name"] = name
            yield chunk

    @cached_property
    def _sheets(self) -> dict[str, pd.DataFrame]:
        try:
            with self.open() as file:
                grids = pd.read_excel(file, None, header=None, dtype=object, na_filter=False, engine="calamine")
        except CalamineError as error:
            raise InputError(f"Cannot read {self.path}: {first_line(error)}. Save it again as .xlsx.") from None
        grids = {name: grid.loc[(grid != "").any(axis=1), (grid != "").any()] for name, grid in grids.items()}
        sheets = {
            name: _below(grid, row) for name, grid in grids.items() if (row := self._header_row(grid)) is not None
        }
        # Without the text column, the first sheet's names go into the message that says so.
        return sheets or {"": next((_below(grid, 0) for grid in grids.values() if len(grid)), pd.DataFrame())}

    def _header_row(self, grid: pd.DataFrame) -> int | None:
        return next(
            (row for row, cells in enumerate(grid[:MOST_TITLE_LINES].to_numpy()) if self.is_header(cells)), None
        )


def _below(grid: pd.DataFrame, header: int) -> pd.DataFrame:
    cells = grid[header + 1 :].set_axis([str(name) for name in grid.iloc[header]], axis=1)
    return cells.loc[:, (grid[header:] != "").any().to_numpy()]
