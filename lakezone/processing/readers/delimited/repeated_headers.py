"""Searches a block of rows for those that may repeat the header."""

import re

import pyarrow

from lakezone.contracts.contract import Contract

from ..repeated_headers import HeaderJudge
from .arrow import compute, true_indexes
from .header import CsvHeader


class HeaderMatcher(HeaderJudge):
    """Spares most rows the judging."""

    def __init__(self, header: CsvHeader, contract: Contract) -> None:
        super().__init__(header.names, header.positions, contract)
        spellings = {*self._indexes, *(header.names[position].strip() for position in header.positions.values())}
        any_name = "|".join(re.escape(spelling).replace("_", r"[\s_-]+") for spelling in sorted(spellings))
        self._name_regex = rf"(?i)^\s*(?:{any_name})\s*$"

    def possible_headers(self, rows: pyarrow.Table) -> list[int]:
        """Returns the rising indexes of the rows that are worth a call of `is_header_again`.

        A row that names every column has a name among so many of its first cells, and among as many of its last.
        """
        cells_to_search = rows.num_columns - len(self._positions) + 1
        found = self._rows_with_a_name(rows.columns[:cells_to_search])
        return sorted(found and found & self._rows_with_a_name(rows.columns[-cells_to_search:]))

    def _rows_with_a_name(self, columns: list[pyarrow.ChunkedArray]) -> set[int]:
        cells = pyarrow.chunked_array([chunk for column in columns for chunk in column.chunks], pyarrow.string())
        is_name = compute.match_substring_regex(cells, self._name_regex)
        return {index % len(columns[0]) for index in true_indexes(is_name)}
