"""Judges whether text looks like a row of a file. This never rejects a value: it tells rows from what is not one."""

import re
from collections.abc import Sequence

from lakezone.contracts.contract import NUMBER_KINDS, Contract, Property

_NUMBER = r"[-+(]?[0-9.,' _]*[0-9][0-9.,' _]*([eE][-+]?[0-9]+)?\)?"
_HAS_A_DIGIT = r"[^0-9]*[0-9].*"
_SHAPES = {
    **dict.fromkeys(NUMBER_KINDS, re.compile(_NUMBER)),
    **dict.fromkeys(("date", "time", "timestamp"), re.compile(_HAS_A_DIGIT)),
    "boolean": re.compile("(?i)true|false|yes|no|[tfyn01]"),
}
_LONGEST_TYPED_VALUE = 100


class RowShape:
    """The kinds of value that a file's rows have, by position."""

    def __init__(self, contract: Contract, positions: dict[int, int]) -> None:
        self._null_values = contract.file_format.null_values
        columns = {position: contract.properties[index] for index, position in positions.items()}
        self._typed = {position: column for position, column in columns.items() if column.kind in _SHAPES}

    def is_typed(self, position: int) -> bool:
        """Says whether a column holds numbers, dates, times or booleans."""
        return position in self._typed

    def fits(self, cells: Sequence[str]) -> bool:
        """Says whether each typed column has a cell that is missing or looks roughly like its type."""
        return all(
            position < len(cells) and self._fits_column(cells[position].strip(), column)
            for position, column in self._typed.items()
        )

    def is_full(self, cells: Sequence[str]) -> bool:
        """Says whether a line has no gap and is too wide for a label and its value, where some column has a type."""
        return len(cells) > 2 and all(cells) and bool(self._typed)

    def _fits_column(self, cell: str, column: Property) -> bool:
        if not cell or cell in (column.null_values or self._null_values):
            return True
        return len(cell) <= _LONGEST_TYPED_VALUE and bool(_SHAPES[column.kind].fullmatch(cell))
