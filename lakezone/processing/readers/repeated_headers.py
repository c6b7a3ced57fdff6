"""Recognises a header that comes again among the rows of a CSV file or a sheet, as where files were joined."""

from lakezone.contracts.contract import Contract, normalized_name

from .columns import property_indexes

REPEATED_HEADER = "the row repeats the header"


class ReorderedHeaderError(Exception):
    """A row names the header's columns in another order, so the rows below it would be misread."""


class HeaderJudge:
    """Tells a file's header from its rows, in any spelling of its names."""

    def __init__(self, names: list[str], positions: dict[int, int], contract: Contract) -> None:
        self._names = names
        self._positions = positions
        self._has_header = contract.file_format.has_header
        self._indexes = property_indexes(contract)

    def is_header_again(self, cells: list[str]) -> bool:
        """Says whether a row names all the header's columns. Raises ReorderedHeaderError if in another order."""
        expected = self._positions
        if len(expected) == 1:  # one name alone proves nothing, unless it is spelled and placed as in the header
            (position,) = expected.values()
            return self._has_header and cells[position : position + 1] == [self._names[position]]
        first_cells = cells[: max(len(cells) - len(expected) + 1, 0)]
        if not any(normalized_name(cell) in self._indexes for cell in first_cells):
            return False
        positions = {self._indexes.get(normalized_name(cell)): position for position, cell in enumerate(cells)}
        if not positions.keys() >= expected.keys():
            return False
        if not positions.items() >= expected.items():
            raise ReorderedHeaderError
        return True
