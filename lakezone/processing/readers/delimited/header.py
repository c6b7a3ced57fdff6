"""Finds the header of a CSV or TSV file, and with it the file's dialect and the place of each column."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from lakezone.contracts.contract import Contract, normalized_name
from lakezone.processing.errors import UnreadableFileError

from ..columns import column_positions, property_indexes
from ..limits import MAX_ROW_BYTES
from ..text_files import USUAL_DELIMITERS, open_text
from .dialect import Dialect
from .shapes import RowShape

MAX_LINES_ABOVE_HEADER = 50
_SAMPLE_LINES = 50
_INDEX_COLUMN = "(the first column, which has no name)"


@dataclass(frozen=True)
class CsvHeader:
    """The line that names a file's columns, or what the contract says in its place."""

    line: int  # its number, from 1. It is 0 if the file has no header
    dialect: Dialect
    names: list[str]  # "" for a column with no name
    positions: dict[int, int]  # each property's position in `names`, by its index in the contract
    width: int  # how many fields most rows have. It differs from the names by a trailing delimiter, for example
    has_index_column: bool = False

    @property
    def ignored_columns(self) -> tuple[str, ...]:
        """The names of the columns that the contract lacks."""
        known = set(self.positions.values())
        named = tuple(name for position, name in enumerate(self.names) if name.strip() and position not in known)
        return (_INDEX_COLUMN, *named) if self.has_index_column else named


def find_header(file: Path, contract: Contract) -> CsvHeader:
    """Finds the header among the first lines, and compares it with the rows just below."""
    csv.field_size_limit(MAX_ROW_BYTES)
    with open_text(file, contract) as stream:
        lines = [stream.readline(MAX_ROW_BYTES) for _ in range(MAX_LINES_ABOVE_HEADER + 1 + _SAMPLE_LINES)]
    file_format = contract.file_format
    dialects = [Dialect.declared(file_format, delimiter) for delimiter in file_format.delimiter or USUAL_DELIMITERS]
    if not file_format.has_header:
        return _from_contract(lines, dialects, contract)
    header = _naming_most_columns(lines[: MAX_LINES_ABOVE_HEADER + 1], dialects, contract)
    _refuse_rows_above(header, lines[: header.line - 1])
    if _is_underline(_split(lines[header.line], header.dialect), header):
        header = replace(header, line=header.line + 1)
    rows = _sample_rows(lines[header.line :], header.dialect)
    if not rows:
        return header
    header = _with_width_of(rows, header)
    rows = [cells for cells in rows if len(cells) == header.width]
    if header.width == len(header.names) + 1 and _lacks_first_name(header, rows, lines[header.line], contract):
        positions = {index: position + 1 for index, position in header.positions.items()}
        header = replace(header, names=["", *header.names], positions=positions)
    return _with_index_column(header, rows, contract)


def _is_underline(cells: list[str], header: CsvHeader) -> bool:
    """Says whether a line is the dashes that sqlcmd and SQL*Plus write below each name."""
    dashes = [cell.strip() for cell in cells]
    return len(dashes) == len(header.names) and all(set(cell) == {"-"} for cell in dashes) and "--" in max(dashes)


def _naming_most_columns(lines: list[str], dialects: list[Dialect], contract: Contract) -> CsvHeader:
    """Picks the line and the delimiter that name most of the contract's columns."""
    indexes = property_indexes(contract)

    def count_properties_named(candidate: tuple[int, Dialect]) -> int:
        line_index, dialect = candidate
        names = map(normalized_name, _split(lines[line_index], dialect))
        return len({indexes[name] for name in names if name in indexes})

    best, most_named = (0, dialects[0]), 0
    for candidate in ((line_index, dialect) for line_index in range(len(lines)) for dialect in dialects):
        if (named := count_properties_named(candidate)) > most_named:
            best, most_named = candidate, named
        if most_named == len(contract.properties):
            break
    if not most_named:
        raise UnreadableFileError(
            f"no header: none of its first {len(lines)} lines names a column of the contract, such as "
            f"{contract.properties[0].source!r}. If it has none, set `header: false` in the contract. "
            "Otherwise check its header, its delimiter, its quote and its encoding"
        )
    line_index, dialect = best
    names = _split(lines[line_index], dialect)
    dialect = replace(dialect, is_padded=_is_padded(lines[line_index], dialect))
    return CsvHeader(line_index + 1, dialect, names, column_positions(names, contract), len(names))


def _from_contract(lines: list[str], dialects: list[Dialect], contract: Contract) -> CsvHeader:
    """Takes the contract's properties as the columns, with the delimiter that gives most rows a field for each."""
    names = [column.source for column in contract.properties]
    positions = {index: index for index in range(len(names))}
    shape, ignores_extra = RowShape(contract, positions), contract.file_format.ignore_extra_columns

    def count_whole_rows(dialect: Dialect) -> tuple[int, int]:
        rows = [cells for cells in _sample_rows(lines, dialect) if len(cells) >= len(names)]
        rows = [cells for cells in rows if ignores_extra or not any(cells[len(names) :])]
        return len(rows), sum(map(shape.fits, rows))

    dialect = dialects[0] if len(names) == 1 and not ignores_extra else max(dialects, key=count_whole_rows)
    if not count_whole_rows(dialect)[0]:
        raise UnreadableFileError(
            f"under `header: false` a row needs a field for each of the contract's {len(names)} properties, and none "
            "of its first rows has that many: check its delimiter, or set extraColumns to ignore if it has more"
        )
    # With no header to go by, one value that starts with a space is no proof of padding.
    first_lines = [line for line in lines[:5] if line.strip()]
    is_padded = len(first_lines) > 1 and all(_is_padded(line, dialect) for line in first_lines)
    width = max(_usual_width(_sample_rows(lines, dialect)), len(names))
    names += [""] * (width - len(names))
    return CsvHeader(0, replace(dialect, is_padded=is_padded), names, positions, width)


def _split(line: str, dialect: Dialect) -> list[str]:
    return next(dialect.split_loosely([line]), [])


def _is_padded(line: str, dialect: Dialect) -> bool:
    delimiters = len(_split(line, dialect)) - 1
    return 0 < delimiters <= line.count(f"{dialect.delimiter} ")


def _sample_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """Returns the first rows that are not blank. A quote that is never closed ends the sample."""
    rows: list[list[str]] = []
    try:
        for cells in islice(dialect.split_loosely(lines), _SAMPLE_LINES):
            if "".join(cells).strip():
                rows.append(cells)
    except csv.Error:
        pass  # the rows are judged when they are read
    return rows


def _usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _with_width_of(rows: list[list[str]], header: CsvHeader) -> CsvHeader:
    """Takes the width of most rows, if they reach the last named column, so that those rows are read in bulk."""
    width = _usual_width(rows)
    lacks_a_named_column = any(name.strip() for name in header.names[width:])
    # Every short row is filled up to this width, so the first rows of a file can't make it huge.
    return header if lacks_a_named_column or width > 2 * len(header.names) + 50 else replace(header, width=width)


def _with_index_column(header: CsvHeader, rows: list[list[str]], contract: Contract) -> CsvHeader:
    """Finds the labels that pandas and R write before each row. The header has an empty name for them, or none."""
    if header.names[0].strip() or not rows or not all(cells[0] for cells in rows):
        return header
    if not contract.file_format.ignore_extra_columns:
        raise UnreadableFileError(
            "its first column has no name, like the index that pandas and R write: "
            "leave it out, or set `extraColumns: ignore` in the contract"
        )
    return replace(header, has_index_column=True)


def _lacks_first_name(header: CsvHeader, rows: list[list[str]], first_line: str, contract: Contract) -> bool:
    """For rows with one field more than the header has names, says whether the field with no name is the first.

    Otherwise it is the last, which must be empty. Refuses a file in which it could be either.
    """
    shape = RowShape(contract, header.positions)
    fit_as_named = sum(map(shape.fits, rows))
    fit_after_index = sum(shape.fits(cells[1:]) for cells in rows)
    labels = [cells[0] for cells in rows]
    last_filled = sum(bool(cells[-1]) for cells in rows)
    if not all(labels) or len(set(labels)) < len(labels) or fit_after_index <= len(rows) / 2:
        return False
    if _quotes_only_its_row_number(first_line, header.dialect) and shape.is_typed(0):
        return True
    if not last_filled or len(rows) == 1 or fit_after_index < fit_as_named:
        return False
    if fit_as_named <= len(rows) / 2:
        return True
    are_row_numbers = all(map(str.isdigit, labels))
    is_last_mostly_filled = last_filled > len(rows) / 2
    if are_row_numbers and is_last_mostly_filled and _numbers_follow_types(shape, rows):
        return True
    if not are_row_numbers and not is_last_mostly_filled:
        return False
    raise UnreadableFileError(
        "its rows have one field more than its header has names, and that could be the first or the last: "
        "add a name for it, even an empty one, and set `extraColumns: ignore` in the contract"
    )


def _quotes_only_its_row_number(line: str, dialect: Dialect) -> bool:
    """Says whether a line is as R writes it: its number is in quotes, and another number is not."""
    label, *fields = line.strip().split(dialect.delimiter)
    return bool(re.fullmatch('"[0-9]+"', label)) and any(re.fullmatch("[-0-9.]+", field) for field in fields)


def _numbers_follow_types(shape: RowShape, rows: list[list[str]]) -> bool:
    """Says whether leaving out the first field, and not the last, puts fewer numbers under the names of text."""

    def count_numbers_as_text(part: slice) -> int:
        cells = (cell for row in rows for position, cell in enumerate(row[part]) if not shape.is_typed(position))
        return sum(bool(re.fullmatch("[-0-9.]+", cell)) for cell in cells)

    return shape.is_typed(0) and count_numbers_as_text(slice(1, None)) < count_numbers_as_text(slice(-1))


def _refuse_rows_above(header: CsvHeader, lines_above: list[str]) -> None:
    """Refuses a line above the header that looks like data. Such lines are skipped, so its row would be lost."""
    for number, line in enumerate(lines_above, 1):
        cells = _split(line, header.dialect)
        filled_cells = [cell for cell in cells if cell.strip()]
        looks_like_a_row = len(cells) >= len(header.names) and len(filled_cells) > len(header.positions) / 2
        if looks_like_a_row and not line.startswith(("#", "sep=")):
            raise UnreadableFileError(
                f"line {number} is above the header and could be a row: remove it, or move it below"
            )
