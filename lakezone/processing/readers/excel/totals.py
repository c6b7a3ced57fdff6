"""Judges a sheet's last rows as those of a CSV file are judged, so that a total is not taken for a row."""

import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from ..delimited.shapes import RowShape
from ..delimited.totals import ColumnTotals, TotalJudge, TotalsAbove
from .exported import ExportedSheet

_ROWS_TO_JUDGE = 12
_POWER_BI_NOTE = re.compile("Applied filters:|No filters applied$")


class LastRows:
    """The end of an exported sheet. `source` is the SQL that reads its CSV file."""

    def __init__(self, database: Database, source: str, sheet: ExportedSheet, contract: Contract) -> None:
        self._database = database
        self._source = source
        self._sheet = sheet
        self._shape = RowShape(contract, sheet.positions)
        self._judge = TotalJudge(contract.file_format)
        # A table need not start in the sheet's first column.
        self._first = min(position for position, name in enumerate(sheet.names) if name.strip())

    def refuse_a_row_as_footer(self) -> None:
        """Refuses a sheet whose declared footer has the typed values of a row, and is no total."""
        if not self._sheet.footer:
            return
        number, cells = self._sheet.footer[0]
        starts_as_a_row = cells[self._first] and self._shape.is_typed(self._first)
        looks_like_a_row = (starts_as_a_row or self._shape.is_full(cells[self._first :])) and self._shape.fits(cells)
        cells = cells[self._first :]
        if looks_like_a_row and not (
            self._judge.has_label(cells) or self._judge.counts_or_sums(cells, self._above(number))
        ):
            raise UnreadableFileError(
                f"row {number} looks like data, and `footerLines` would leave it out: correct the setting"
            )

    def first_total(self) -> int | None:
        """Returns the number of the first total that has only notes and other totals below it."""
        rows = [(number, cells[self._first :]) for number, cells in reversed(self._sheet.last_rows)]
        first = None
        for index, (number, cells) in enumerate(rows[:_ROWS_TO_JUDGE]):
            is_note = _POWER_BI_NOTE.match(cells[0]) and not any(cells[1:])
            if is_note or self._judge.is_total(cells, (above for _, above in rows[index + 1 :]), self._above(number)):
                first = number
            elif len(cells) == 1 or sum(map(bool, cells)) > 1:
                break
        return first

    def _above(self, number: int) -> TotalsAbove:
        def add_up(positions: set[int]) -> ColumnTotals:
            return self._judge.add_up(self._blocks_above(number), positions)

        return add_up

    def _blocks_above(self, number: int) -> Iterator[Any]:
        columns = ", ".join(f"c{position}" for position in range(self._first, len(self._sheet.names)))
        query = f"SELECT {columns} FROM {self._source} WHERE number < {number}"
        for batch in self._database.execute(query).to_arrow_reader(8192):
            yield SimpleNamespace(cells=batch, faults={})
