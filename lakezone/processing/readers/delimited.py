"""Reads CSV and TSV, in one of two ways that give the same rows.

DuckDB reads a regular file itself, which is quick. One with blank, ragged or broken lines is parsed in Python.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lakezone.contracts.contract import Contract, normalized_name
from lakezone.processing.database import Database, literal
from lakezone.processing.errors import UnreadableFileError

from .columns import column_set, property_indexes
from .csv_header import CsvHeader, find_header
from .limits import MAX_ROW_BYTES
from .rows import BLANK_LINE, FileRows, ParsedRow, pick_lines, spool_rows
from .text_files import HOLDS_NUL_BYTES, open_text

_REPEATED_HEADER = "the row repeats the header"
_VALUE_IN_UNNAMED_COLUMN = "the row has a value in a column with no name"
_BROKEN_QUOTE = "the row has a quote that is not closed, or text after a closing quote"
_BYTE_ORDER_MARK = "\ufeff"
_CHUNK_SIZE = 64 * 1024  # small enough to stay in the processor's cache


class DelimitedFile:
    """A CSV or TSV file whose header has been found and matched to a contract."""

    def __init__(self, file: Path, contract: Contract) -> None:
        csv.field_size_limit(MAX_ROW_BYTES)
        self._file = file
        self._contract = contract
        self._property_indexes = property_indexes(contract)
        self._header = header = find_header(file, contract)
        unnamed_positions = [position for position, name in enumerate(header.names) if not name.strip()]
        # The columns with no name, which must be empty unless the contract ignores extra columns.
        self._empty_positions = [] if contract.file_format.ignore_extra_columns else unnamed_positions
        known = {*unnamed_positions, *header.positions.values()}
        self._ignored_columns = tuple(name for position, name in enumerate(header.names) if position not in known)
        self._content_type = "text/tab-separated-values" if header.delimiter == "\t" else "text/csv"

    def read_with_duckdb(self) -> FileRows | None:
        """Returns a query that reads the file itself, or None if the file is not regular enough for that.

        The result holds only if the query then succeeds and gives one row for each line. The caller checks that.
        """
        header = self._header
        if self._contract.file_format.encoding != "utf-8" or header.is_padded:
            return None
        row_count = self._count_regular_rows()
        if row_count is None:
            return None
        cells = [f"c{position}" for position in range(len(header.names))]
        values = ""
        for index in range(len(self._contract.properties)):
            cell = cells[header.positions[index]] if index in header.positions else "NULL::VARCHAR"
            values += f", {cell} AS v{index}"
        source = (
            f"read_csv({literal(self._file)}, auto_detect = false, header = false, skip = {header.line}, "
            f"delim = {literal(header.delimiter)}, quote = '\"', escape = '\"', strict_mode = true, "
            f"compression = 'none', hive_partitioning = false, columns = {dict.fromkeys(cells, 'VARCHAR')})"
        )
        query = f"SELECT {self._fault_sql(cells)} AS fault{values} FROM {source}"
        return self._with_header_facts(FileRows(query, self._original_lines, row_count, self._content_type))

    def read_line_by_line(self, scratch: Path) -> FileRows:
        """Parses the file in Python, where a broken line costs only itself."""
        return self._with_header_facts(spool_rows(self._parse_rows(), self._contract, scratch, self._content_type))

    def _with_header_facts(self, rows: FileRows) -> FileRows:
        return replace(
            rows,
            lines_above_header=self._header.line - 1,
            ignored_columns=self._ignored_columns,
            column_set=column_set(self._header.names, self._contract),
        )

    def _fault_sql(self, cells: list[str]) -> str:
        """Returns the SQL for a row's fault. It fails the whole query at a line that may be a different header."""
        header = self._header
        names = {position: header.names[position] for position in header.positions.values()}
        repeats_header = " AND ".join(f"{cells[position]} = {literal(name)}" for position, name in names.items())

        spellings = sorted({*self._property_indexes, *map(str.strip, names.values())})
        any_name = "|".join(re.escape(spelling).replace("_", r"[\s_-]+") for spelling in spellings)
        name_regex = literal(rf"(?i)\s*({any_name})\s*")
        name_matches = [f"regexp_full_match({cell}, {name_regex})" for cell in self._cells_that_show_a_header(cells)]
        holds_a_name = " OR ".join(name_matches) or "false"

        cases = [
            f"WHEN coalesce({', '.join(cells)}) IS NULL THEN '{BLANK_LINE}'",
            f"WHEN {repeats_header} THEN '{_REPEATED_HEADER}'",
            f"WHEN {holds_a_name} THEN error('may be another header, which is judged line by line')",
        ]
        for position in self._empty_positions:
            cases.append(f"WHEN {cells[position]} IS NOT NULL THEN '{_VALUE_IN_UNNAMED_COLUMN}'")
        return f"CASE {' '.join(cases)} END"

    def _count_regular_rows(self) -> int | None:
        """Counts the lines below the header, leaving out blank ones at the end.

        Returns None if there are none, or if the file has something that DuckDB would mend in silence.
        """
        line_breaks, last_chunk = 0, ""
        with open_text(self._file, self._contract) as stream:
            header_and_above = [stream.readline() for _ in range(self._header.line)]
            has_open_quote_or_blank = any(line.count('"') % 2 or not line.strip() for line in header_and_above)
            if has_open_quote_or_blank or len(self._header.names) == 1:
                return None
            while chunk := stream.read(_CHUNK_SIZE) + stream.readline(MAX_ROW_BYTES):
                if _is_irregular(chunk, self._header.delimiter):
                    return None
                line_breaks += chunk.count("\n")
                last_chunk = chunk
        if not last_chunk.strip():
            return None
        breaks_after_last_row = last_chunk[len(last_chunk.rstrip("\r\n")) :].count("\n")
        return line_breaks - breaks_after_last_row + 1

    def _original_lines(self, indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        with self._file.open("rb", buffering=_CHUNK_SIZE) as stream:
            lines_below_header = islice(stream, self._header.line, None)
            for index, line in pick_lines(lines_below_header, indexes):
                yield self._header.line + index + 1, line.decode().rstrip("\r\n")

    def _parse_rows(self) -> Iterator[ParsedRow]:
        header, width = self._header, len(self._header.names)
        empty_positions = self._empty_positions
        positions = [header.positions.get(index) for index in range(len(self._contract.properties))]
        header_as_values = [None if position is None else header.names[position] for position in positions]
        with open_text(self._file, self._contract) as stream:
            for line, text, cells in _split_lines(islice(stream, header.line, None), header):
                if cells is None:
                    yield ParsedRow(line, text, [], _BROKEN_QUOTE)
                    continue
                is_short = len(cells) < width
                is_blank = not any(cells) or (is_short and not "".join(cells).strip()) or not text.strip()
                if is_blank:
                    continue
                if self._is_header_again(line, cells):
                    yield ParsedRow(line, text, [], _REPEATED_HEADER)
                elif is_short and not set(range(len(cells), width)).issubset(empty_positions):
                    yield ParsedRow(line, text, [], "the row has fewer fields than the header")
                elif any(cells[width:]):
                    yield ParsedRow(line, text, [], "the row has more fields than the header")
                else:
                    values = [None if position is None else cells[position] or None for position in positions]
                    if values == header_as_values:
                        yield ParsedRow(line, text, [], _REPEATED_HEADER)
                    elif empty_positions and _has_value_at(cells, empty_positions):
                        yield ParsedRow(line, text, [], _VALUE_IN_UNNAMED_COLUMN)
                    else:
                        yield ParsedRow(line, text, values)

    def _cells_that_show_a_header(self, cells: list[str]) -> list[str]:
        """Returns the first cells of a line: so many that a line that names every column has a name among them.

        Returns none if the file has only one of the contract's columns, since one name alone proves nothing.
        """
        names_needed = len(self._header.positions)
        if names_needed <= 1:
            return []
        return cells[: max(len(cells) - names_needed + 1, 0)]

    def _is_header_again(self, line: int, cells: list[str]) -> bool:
        """Says whether a line names all the header's columns. If it does so in another order, refuses the file."""
        if not any(normalized_name(cell) in self._property_indexes for cell in self._cells_that_show_a_header(cells)):
            return False
        positions = {self._property_indexes.get(normalized_name(cell)): position for position, cell in enumerate(cells)}
        if not positions.keys() >= self._header.positions.keys():
            return False
        if not positions.items() >= self._header.positions.items():
            raise UnreadableFileError(f"line {line} is a header with the columns in another order: split the file")
        return True


def _is_irregular(chunk: str, delimiter: str) -> bool:
    """Says whether whole lines hold a NUL, a byte order mark, a lone carriage return or a space outside a quote."""
    if "\0" in chunk or _BYTE_ORDER_MARK in chunk:
        return True
    if "\r" in chunk and chunk.count("\r") != chunk.count("\r\n"):
        return True
    return '"' in chunk and any(spaced_quote in f"\n{chunk}" for spaced_quote in (f'{delimiter} "', '\n "', '" '))


def _has_value_at(cells: list[str], positions: list[int]) -> bool:
    return any(cells[position] for position in positions if position < len(cells))


def _split_lines(lines: Iterator[str], header: CsvHeader) -> Iterator[tuple[int, str, list[str] | None]]:
    """Yields each row's line number, text and cells. The cells are None for a line with a broken quote.

    A broken quote costs its own line only: the lines that it swallowed are read again.
    """
    line_number = header.line + 1
    row_lines: list[str] = []  # what the csv module has taken for the current row
    lines_to_reread: deque[str] = deque()

    def feed_lines() -> Iterator[str]:
        while line := lines_to_reread.popleft() if lines_to_reread else next(lines, ""):
            if "\0" in line:
                raise UnreadableFileError(HOLDS_NUL_BYTES)
            row_lines.append(line)
            # A row starts with a byte order mark where two files were joined.
            yield line.removeprefix(_BYTE_ORDER_MARK) if len(row_lines) == 1 else line

    while True:
        reader = csv.reader(feed_lines(), delimiter=header.delimiter, skipinitialspace=header.is_padded, strict=True)
        try:
            for cells in reader:
                yield line_number, "".join(row_lines).rstrip("\r\n"), cells
                line_number += len(row_lines)
                row_lines.clear()
            return
        except csv.Error:
            yield line_number, row_lines[0].rstrip("\r\n"), None
            line_number += 1
            lines_to_reread.extendleft(reversed(row_lines[1:]))
            row_lines.clear()


def read_delimited(database: Database, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Yields the ways to read a CSV or TSV file, quickest first."""
    delimited = DelimitedFile(file, contract)
    if rows := delimited.read_with_duckdb():
        yield rows
    yield delimited.read_line_by_line(scratch)
