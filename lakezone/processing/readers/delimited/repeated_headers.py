"""Finds a header that comes again among the rows, as where files were joined."""

import re

import pyarrow

from lakezone.contracts.contract import Contract, normalized_name

from ..columns import property_indexes
from .arrow import compute, true_indexes
from .header import CsvHeader

REPEATED_HEADER = "the row repeats the header"


class ReorderedHeaderError(Exception):
    """A row names the header's columns in another order, so the rows below it would be misread."""


class HeaderMatcher:
    """Tells a file's header from its rows, in any spelling of its names."""

    def __init__(self, header: CsvHeader, contract: Contract) -> None:
        self._header = header
        self._indexes = property_indexes(contract)
        spellings = {*self._indexes, *(header.names[position].strip() for position in header.positions.values())}
        any_name = "|".join(re.escape(spelling).replace("_", r"[\s_-]+") for spelling in sorted(spellings))
        self._name_regex = rf"(?i)^\s*(?:{any_name})\s*$"

    def is_header_again(self, cells: list[str]) -> bool:
        """Says whether a row names all the header's columns. Raises ReorderedHeaderError if in another order."""
        expected = self._header.positions
        if len(expected) == 1:  # one name alone proves nothing, unless it is spelled and placed as in the header
            (position,) = expected.values()
            return bool(self._header.line) and cells[position : position + 1] == [self._header.names[position]]
        first_cells = cells[: max(len(cells) - len(expected) + 1, 0)]
        if not any(normalized_name(cell) in self._indexes for cell in first_cells):
            return False
        positions = {self._indexes.get(normalized_name(cell)): position for position, cell in enumerate(cells)}
        if not positions.keys() >= expected.keys():
            return False
        if not positions.items() >= expected.items():
            raise ReorderedHeaderError
        return True

    def possible_headers(self, rows: pyarrow.Table) -> list[int]:
        """Returns the rising indexes of the rows that are worth a call of `is_header_again`.

        A row that names every column has a name among so many of its first cells, and among as many of its last.
        """
        cells_to_search = rows.num_columns - len(self._header.positions) + 1
        found = self._rows_with_a_name(rows.columns[:cells_to_search])
        return sorted(found and found & self._rows_with_a_name(rows.columns[-cells_to_search:]))

    def _rows_with_a_name(self, columns: list[pyarrow.ChunkedArray]) -> set[int]:
        cells = pyarrow.chunked_array([chunk for column in columns for chunk in column.chunks], pyarrow.string())
        is_name = compute.match_substring_regex(cells, self._name_regex)
        return {index % len(columns[0]) for index in true_indexes(is_name)}
