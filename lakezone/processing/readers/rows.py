"""What a reader returns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

Line = TypeVar("Line")

BLANK_LINE = "blank"  # the fault of a line that is no row, and so is neither accepted nor rejected


@dataclass(frozen=True)
class FileRows:
    """The rows of one file, as a query that DuckDB can run."""

    # Gives the rows in the file's order. Its columns are `fault`, which says why a row could not be parsed, and then
    # the text of each of the contract's properties as v0, v1 and so on.
    query: str
    # Takes indexes of rows, in rising order, and gives the place and the original text of each, to report it by.
    originals: Callable[[Iterable[int]], Iterator[tuple[int, str]]]
    count: int | None  # how many rows the query must give, if the reader has counted them by itself
    content_type: str
    typed_in_file: frozenset[int] = frozenset()  # indexes of the properties to which no declared format applies
    # Indexes of the properties whose column in the query is not text, but of a type that the property's holds exactly.
    needing_no_parsing: frozenset[int] = frozenset()
    place_unit: str = "line"  # what a row's place counts: line, row or event
    lines_above_header: int = 0
    lines_in_footer: int = 0
    sheets_ignored: int = 0
    # The names of the file's columns or keys that the contract lacks and ignores. None is a value of a row.
    ignored_columns: tuple[str, ...] = ()
    column_set: frozenset[str] = frozenset()  # the columns that the file holds, as `column_set` names them


def pick_lines(lines: Iterator[Line], indexes: Iterable[int]) -> Iterator[tuple[int, Line]]:
    """Yields the lines at these rising indexes, each with its index, in one pass."""
    position = 0
    for index in indexes:
        yield index, next(islice(lines, index - position, None))
        position = index + 1
