"""Finds the delimiter or the sheet of a CSV file or a workbook, and then its header."""

import csv
import re
from collections import Counter, deque
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lakezone.contracts.contract import Contract, FileFormat, normalized_name
from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.limits import MAX_ROW_BYTES
from lakezone.processing.readers.text_files import USUAL_DELIMITERS, open_text

from .layout import Hints, Layout, SampleColumn
from .names import is_usual_column_name

Rows = list[list[str]]

_TOP_ROWS = 200
_TYPED_VALUE = re.compile(
    r"(?i)[-+($€£]?\.?[0-9][-+0-9 .,:/tz%)]*|true|false|\S+@\S+\.\S+|https?://\S+|[-0-9a-f]{32,36}"
)
_YEAR_OR_MONTH = re.compile(r"(19|20)[0-9]{2}(-[01][0-9])?")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum)\W*")


def delimited_layout(file: Path, file_format: FileFormat, hints: Hints) -> Layout:
    """Takes the delimiter that gives most of the first rows one width."""
    csv.field_size_limit(MAX_ROW_BYTES)
    with open_text(file, Contract("", "", (), file_format=file_format)) as stream:
        lines = [stream.readline(MAX_ROW_BYTES) for _ in range(_TOP_ROWS)]
    while len(lines) > 1 and re.match(r'"?(sep=|# )|\s*$', lines[0]) and lines[1]:
        del lines[0]
    quote = "'" if re.fullmatch(r"'[^']*'([,;\t|] ?'[^']*')+\s*", lines[0]) else '"'

    def split(delimiter: str) -> Rows:
        rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
        return [row for row in rows if "".join(row).strip(" \t-")]

    def regularity(delimiter: str) -> tuple[int, bool, int]:
        rows = split(delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (1, 0)
        is_regular = count > len(rows) / 2 or (count > 1 and len(rows[-1]) == width) or len(rows[0]) == width
        return count * is_regular, delimiter != ",", width  # commas are often inside values, and the others seldom

    if not split(","):
        raise UnreadableFileError("it has no rows")
    delimiter = max(USUAL_DELIMITERS, key=regularity)
    delimiter = delimiter if regularity(delimiter)[0] else ","
    file_format = replace(file_format, delimiter=delimiter, quote=quote)
    layout = _with_header(split(delimiter), file_format, hints)
    dialects = ({}, {"escape": "\\"}, {"quote": ""}, {"quote": "", "escape": "\\"})
    file_formats = [replace(likely, **dialect) for dialect in dialects for likely in layout.file_formats]
    return replace(layout, file_formats=file_formats, has_local_numbers=True)


def workbook_layout(file: Path, file_format: FileFormat, hints: Hints) -> Layout:
    """Takes the sheet that `hints` names, or else the only one that holds anything."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    from lakezone.processing.readers.excel.cells import plain_text
    from lakezone.processing.readers.excel.sheets import rows_of

    try:
        with file.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            wanted = [name for name in names if normalized_name(name) == normalized_name(hints.sheet or name)]
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in wanted]
    except CalamineError:
        raise UnreadableFileError("the workbook is damaged, or has a password") from None
    sheets = [sheet for sheet in sheets if sheet.start]
    if len(sheets) != 1:
        listed = ", ".join(map(repr, [sheet.name for sheet in sheets] or names))
        raise UnreadableFileError(f"choose a sheet that holds rows, with --sheet: {listed}")
    texts = (list(map(plain_text, row)) for row in rows_of(sheets[0]))
    rows = (row for row in texts if "".join(row).strip())
    if not (top := list(islice(rows, _TOP_ROWS))):
        raise UnreadableFileError("it has no rows")
    last_label = next(filter(str.strip, (deque(rows, maxlen=1) or top)[-1]))
    footer_lines = 1 if len(top) > 2 and _TOTAL.fullmatch(last_label.strip()) else 0
    sheet = sheets[0].name if hints.sheet else None
    return _with_header(top, replace(file_format, sheet=sheet, footer_lines=footer_lines), hints)


def _with_header(rows: Rows, file_format: FileFormat, hints: Hints) -> Layout:
    """The header, or else the first row, is the first that is about as full as those below it. Titles are not."""
    usual_width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    fullest = max(count for count, row in zip(filled, rows, strict=True) if len(row) == usual_width)
    least_filled = max(fullest // 2 + 1, min(fullest - 1, 3))
    is_indexed = [not row[0].strip() and count == fullest - 1 > 0 for count, row in zip(filled, rows, strict=True)]
    start = next(index for index, count in enumerate(filled) if count >= least_filled or is_indexed[index])
    first, below = [cell.strip() for cell in rows[start]], rows[start + 1 :]
    has_header = _is_header(first, below) if hints.has_header is None else hints.has_header
    if has_header is None:
        raise UnreadableFileError("its first row could be a header or data: pass --header or --no-header")
    if not has_header:
        columns = [SampleColumn(f"column_{number}") for number in range(1, usual_width + 1)]
        note = "The sample has no header, so the properties go by their order. Give them better names."
        return Layout(columns, [replace(file_format, has_header=False)], notes=[note])
    columns = [SampleColumn(name) for name in first if name]
    has_unnamed = len(columns) < len(first) or len(first) == usual_width - 1
    return Layout(columns, [file_format, *[replace(file_format, ignore_extra_columns=True)] * has_unnamed])


def _is_header(first: list[str], below: Rows) -> bool | None:
    """Says whether a row names the columns, or None if that is unclear. A guess could put its values in the draft."""
    values = [cell for cell in first if _TYPED_VALUE.fullmatch(cell)]
    are_periods = len(values) > 1 and all(map(_YEAR_OR_MONTH.fullmatch, values)) and values == sorted(set(values))
    if values:
        return None if are_periods else False
    for position, name in enumerate(first):
        cells = [row[position].strip() for row in below if position < len(row) and row[position].strip()]
        is_marker = name.lower() in ("", "na", "n/a", "null", "nan", "none", "-", "\\n")
        if not is_marker and 2 * sum(bool(_TYPED_VALUE.fullmatch(cell)) for cell in cells) > len(cells):
            return True  # it is text above numbers or dates
    # Values can hold such words too, as Main Street does, so the rows below must have far fewer.
    usual = _count_usual_names(first)
    is_clear = 2 * usual > sum(map(bool, first)) and all(2 * _count_usual_names(row) <= usual for row in below)
    return True if is_clear else None


def _count_usual_names(row: list[str]) -> int:
    return sum(is_usual_column_name(cell) for cell in row if not re.search("[0-9]{2}|@", cell))
