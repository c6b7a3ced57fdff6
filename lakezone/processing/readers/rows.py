"""What a reader returns, and the temporary files through which rows that Python parsed reach DuckDB."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from lakezone.contracts.contract import Contract
from lakezone.processing.database import literal
from lakezone.processing.errors import UnreadableFileError

from .limits import MAX_ROW_BYTES, MAX_UNPACKED_BYTES, MIB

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
    place_unit: str = "line"  # what a row's place counts: line, row or event
    lines_above_header: int = 0
    lines_in_footer: int = 0
    # The names of the file's columns or keys that the contract lacks and ignores. None is a value of a row.
    ignored_columns: tuple[str, ...] = ()
    column_set: frozenset[str] = frozenset()  # the columns that the file holds, as `column_set` names them


@dataclass(frozen=True)
class ParsedRow:
    """One row that was parsed in Python."""

    place: int  # the number of its line or event, from 1
    text: str  # as the file has it
    values: list[str | None]  # one for each property of the contract
    fault: str | None = None  # why it could not be parsed. Its values are then not used


def pick_lines(lines: Iterator[Line], indexes: Iterable[int]) -> Iterator[tuple[int, Line]]:
    """Yields the lines at these rising indexes, each with its index, in one pass."""
    position = 0
    for index in indexes:
        yield index, next(islice(lines, index - position, None))
        position = index + 1


def spool_rows(rows: Iterable[ParsedRow], contract: Contract, scratch: Path, content_type: str) -> FileRows:
    """Writes parsed rows into two files in `scratch`: their values for DuckDB, and their text for `originals`."""
    values_file, texts_file = scratch / "values.jsonl", scratch / "texts.jsonl"
    count = size = 0
    with values_file.open("w") as value_stream, texts_file.open("w") as text_stream:
        for row in rows:
            fault = row.fault
            if len(row.text) > MAX_ROW_BYTES:
                fault = f"the row is longer than the limit of {MAX_ROW_BYTES // MIB} MiB"
            cells = [fault] if fault else [None, *row.values]
            value_stream.write(json.dumps(cells) + "\n")
            text_stream.write(f"{row.place} {json.dumps(row.text)}\n")
            count += 1
            size += len(row.text)
            if size > MAX_UNPACKED_BYTES:
                raise UnreadableFileError(f"its rows pass the size limit of {MAX_UNPACKED_BYTES // MIB:,} MiB")

    def originals(indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        with texts_file.open() as stream:
            for _, line in pick_lines(stream, indexes):
                place, _, text = line.partition(" ")
                yield int(place), json.loads(text)

    # DuckDB counts a list's items from 1, and the first is the fault.
    columns = "".join(f", cells[{index + 2}] AS v{index}" for index in range(len(contract.properties)))
    source = (
        f"read_json({literal(values_file)}, format = 'newline_delimited', records = false, "
        f"columns = {{cells: 'VARCHAR[]'}}, maximum_object_size = {16 * MAX_ROW_BYTES}, hive_partitioning = false)"
    )
    return FileRows(f"SELECT cells[1] AS fault{columns} FROM {source}", originals, count, content_type)
