"""Judges, one at a time, the few rows that are not plain: ragged, wrongly quoted, too long, or over several lines."""

import re
from dataclasses import dataclass, replace

from lakezone.contracts.contract import Contract
from lakezone.processing.errors import UnreadableFileError

from ..limits import MAX_ROW_BYTES, ROW_TOO_LONG
from ..repeated_headers import REPEATED_HEADER, HeaderJudge
from ..rows import BLANK_LINE
from .dialect import BYTE_ORDER_MARK, Dialect
from .escapes import ESCAPED_WITH_BACKSLASH, may_be_escaped
from .header import CsvHeader
from .lines import LINE
from .shapes import RowShape

FEWER_FIELDS = "the row has fewer fields than the header"
MORE_FIELDS = "the row has more fields than the header"
VALUE_IN_UNNAMED_COLUMN = "the row has a value in a column with no name"
BROKEN_QUOTE = (
    "the row has a quote that is not closed, or text after a closing quote: if quotes are text, set `quote: none`"
)
STRAY_QUOTES = "the row is one of several that two stray quotes would join: if quotes are text, set `quote: none`"

_BYTE_ORDER_MARKS = re.compile(b"(?:%s)*" % BYTE_ORDER_MARK)
_ROWS_THAT_PROVE_STRAY_QUOTES = 3
_LINES_THAT_PROVE_IT_IN_ONE_COLUMN = 50


@dataclass(frozen=True)
class OddRow:
    """A row's place in the text, and either its fault or its fields as a plain line."""

    start: int
    end: int
    fault: str | None
    line: bytes = b""


class OddRowReader:
    """Reads the row at some offset in a text. The text must go on for a longest row, or to the end of the file."""

    def __init__(self, header: CsvHeader, contract: Contract) -> None:
        self._header = header
        self._dialect = header.dialect
        self._shape = RowShape(contract, header.positions)
        self._headers = HeaderJudge(header.names, header.positions, contract)
        self._with_backslash = replace(header.dialect, escape="\\") if may_be_escaped(contract) else None
        self._is_quoting_declared = contract.file_format.escape == contract.file_format.quote
        self._ignores_extra_columns = contract.file_format.ignore_extra_columns
        self._fewest_fields = max(position for position, name in enumerate(header.names) if name.strip()) + 1

    def read(self, text: bytes, start: int) -> list[OddRow]:
        """Returns the row at `start`, or each of the lines that stray quotes would make one row of.

        A broken quote costs its own line only.
        """
        first_line = _matched(LINE, text, start)
        if len(first_line[0].rstrip(b"\r\n")) > MAX_ROW_BYTES:
            return [OddRow(start, first_line.end(), ROW_TOO_LONG)]
        fields, end = self._split(self._dialect, text, start, first_line.end())
        if len(fields) != self._header.width:
            self._refuse_backslash_escapes(text, start, first_line.end())
        if not fields:
            return [OddRow(start, first_line.end(), BROKEN_QUOTE)]
        if end > first_line.end() and self._dialect.quote and self._are_rows(text[start:end].splitlines()):
            lines = LINE.finditer(text, start, end)
            return [OddRow(*line.span(), STRAY_QUOTES) for line in lines if line[0].strip(b"\r\n")]
        if fault := self._fault(fields):
            return [OddRow(start, end, fault)]
        fields = [*map(self._dialect.in_plain_form, fields), *[b""] * self._header.width][: self._header.width]
        return [OddRow(start, end, None, self._dialect.delimiter.encode().join(fields) + b"\n")]

    def _split(self, dialect: Dialect, text: bytes, start: int, end_of_line: int) -> tuple[list[bytes], int]:
        """Returns a row's fields and its end. There are no fields if its quotes are broken."""
        fields: list[bytes] = []
        delimiter = dialect.delimiter.encode()
        position = _matched(_BYTE_ORDER_MARKS, text, start).end()  # a row starts with one where two files were joined
        while field := dialect.field.match(text, position, start + MAX_ROW_BYTES + 2):
            fields.append(field[1])
            position = field.end()
            if field[2] != delimiter:
                return fields, position
            # In lines like `1","Ann","5.00`, each line closes the quote of the one before, to the end of the file.
            if position > end_of_line and len(fields) > 2 * self._header.width:
                break
        return [], end_of_line

    def _fault(self, fields: list[bytes]) -> str | None:
        is_short = len(fields) < len(self._header.names)
        if len(fields) == 1 and not fields[0].strip():
            return BLANK_LINE
        if len(fields) == self._header.width:
            return None
        cells = [self._text_of(field) for field in fields]
        if not any(cells) or (is_short and not "".join(cells).strip()):
            return BLANK_LINE
        if self._headers.is_header_again(cells):
            return REPEATED_HEADER
        if len(cells) < self._fewest_fields:
            return FEWER_FIELDS
        if any(cells[len(self._header.names) :]):
            return MORE_FIELDS
        return VALUE_IN_UNNAMED_COLUMN if any(cells[self._header.width :]) and not self._ignores_extra_columns else None

    def _text_of(self, field: bytes) -> str:
        """Returns enough of a field's value to tell whether it is empty, or is the name of a column."""
        text, quote = field.decode().lstrip(" " if self._dialect.is_padded else ""), self._dialect.quote
        return text[1:-1] if quote and text.startswith(quote) else text

    def _refuse_backslash_escapes(self, text: bytes, start: int, end_of_line: int) -> None:
        """Refuses the file if a faulty row is sound with backslashes as escapes, since others may then be misread."""
        if not self._with_backslash:
            return
        escaped_mark = f"\\{self._dialect.quote or self._dialect.delimiter}".encode()
        line = text[start:end_of_line]
        may_go_on = self._dialect.quote and line.count(self._dialect.quote.encode()) % 2
        if escaped_mark not in line and not may_go_on:
            return
        fields, end = self._split(self._with_backslash, text, start, end_of_line)
        if len(fields) != self._header.width or escaped_mark not in text[start:end]:
            return
        if fields != self._split(self._dialect, text, start, end_of_line)[0]:
            raise UnreadableFileError(ESCAPED_WITH_BACKSLASH)

    def _are_rows(self, lines: list[bytes]) -> bool:
        """Says whether the lines of one quoted row look like rows themselves, so that its quotes are mere text."""
        if self._is_quoting_declared:
            return False
        lines = [line for line in lines if line.strip()]
        rows = sum(self._looks_like_a_row(line.decode()) for line in lines)
        if self._header.width == 1:
            return rows == len(lines) >= _LINES_THAT_PROVE_IT_IN_ONE_COLUMN
        return rows == len(lines) > 1 or (rows >= _ROWS_THAT_PROVE_STRAY_QUOTES and rows > len(lines) / 2)

    def _looks_like_a_row(self, line: str) -> bool:
        delimiter, quote = self._dialect.delimiter, self._dialect.quote
        if line.count(delimiter) != self._header.width - 1 or (f"{delimiter} " in line and not self._dialect.is_padded):
            return False
        cells = [cell.strip() for cell in line.split(delimiter)]
        # A writer that quotes whole values, or doubles the quotes in them, means its quotes.
        if any(cell.count(quote) > 1 and cell != quote * 2 for cell in cells):
            return False
        return self._shape.fits([cell.strip(quote) for cell in cells])


def _matched(pattern: re.Pattern[bytes], text: bytes, start: int) -> re.Match[bytes]:
    match = pattern.match(text, start)
    assert match, "the pattern matches at the start of any line"
    return match
