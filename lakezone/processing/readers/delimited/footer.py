"""Keeps the lines that end a file out of its rows: the footer that the contract declares, and one that it does not."""

import re
from collections.abc import Callable, Iterator

from lakezone.contracts.contract import Contract
from lakezone.processing.errors import UnreadableFileError

from ..limits import MAX_ROW_BYTES
from .header import CsvHeader
from .lines import start_of_line
from .shapes import RowShape
from .totals import ColumnTotals, TotalJudge

UNDECLARED_FOOTER = "the line is a total or a trailer, and not a row: set `footerLines` to leave it out"

_LINES_TO_JUDGE = 12
_MOST_BYTES_HELD_BACK = 4 * MAX_ROW_BYTES
_COUNTED = r"(?:rows?|records?|lines?|row\(s\)|record\(s\))"
# A line that is nothing but one of these, once its cells are joined by spaces.
_TRAILER = re.compile(
    r"(?i)\x1a"
    r"|[\W_]*(?:eof|end[ _]of[ _](?:file|report|data|export))[\W_]*[0-9]*"
    r"|[-*=#<\[]+ ?end ?[-*=#>\]]+"
    rf"|\W*[0-9][0-9,.]* {_COUNTED}(?: (?:affected|selected|exported|returned))\W*"
    rf"|\([0-9][0-9,.]* {_COUNTED}\)"
    rf"|\W*(?:(?:row|record|line)[ _]?count|(?:total|number of) {_COUNTED})\W*[0-9][0-9,.]*"
)
# These could start a row, so they start a trailer only if it also has the number of rows.
_TRAILER_LABEL = re.compile(r"(?i)\W*(?:trailer|trlr?|footer|count|rows|records)\W*")
_LONGEST_TRAILER = 200


class Footer:
    """Passes on a file's lines but for its footer. Afterwards `undeclared` has the lines that should be declared."""

    def __init__(
        self, header: CsvHeader, contract: Contract, totals_above: Callable[[int, set[int]], ColumnTotals]
    ) -> None:
        """`totals_above` reads so many bytes of the lines again, and sums the columns at some positions."""
        self._header = header
        self._declared_lines = contract.file_format.footer_lines
        self._shape = RowShape(contract, header.positions)
        self._judge = TotalJudge(contract.file_format)
        self._totals_above = totals_above
        self._bytes_passed = 0
        self.undeclared = b""

    def cut_from(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Yields the chunks. It holds the last lines back until it knows whether they end the file."""
        held = b""
        for chunk in chunks:
            held += chunk
            start = max(self._start_of_last_lines(held), start_of_line(held, max(len(held) - _MOST_BYTES_HELD_BACK, 0)))
            yield held[:start]
            held, self._bytes_passed = held[start:], self._bytes_passed + start
        lines = self._without_declared(held.splitlines(keepends=True))
        first = self._first_undeclared(lines)
        self.undeclared = b"".join(lines[first:])
        yield b"".join(lines[:first])

    def _start_of_last_lines(self, text: bytes) -> int:
        position = len(text.rstrip(f" \t\r\n{self._header.dialect.delimiter}".encode()))
        for _ in range(self._declared_lines + 2 * _LINES_TO_JUDGE):
            position = start_of_line(text, max(position - 1, 0))
        return position

    def _without_declared(self, lines: list[bytes]) -> list[bytes]:
        """Drops the declared footer, and the blank lines after it. Refuses a file that seems to have none."""
        if not self._declared_lines:
            return lines
        while lines and not lines[-1].strip(b" \r\n\x1a"):
            lines.pop()
        first = len(lines) - self._declared_lines
        if first < 0 or self._is_surely_a_row(lines, first):
            raise UnreadableFileError(
                f"it ends with fewer lines of footer than `footerLines` declares ({self._declared_lines}), "
                "so a row would be lost: correct the setting, or see whether the file was cut short"
            )
        return lines[:first]

    def _is_surely_a_row(self, lines: list[bytes], index: int) -> bool:
        """Says whether a line has a row's fields, with a typed value where a footer would have a label or a gap."""
        cells = self._header.dialect.cells(lines[index])
        if len(cells) != self._header.width or not self._shape.fits(cells):
            return False
        if not self._shape.is_typed(0) and (not self._shape.is_full(cells) or _TRAILER_LABEL.fullmatch(cells[0])):
            return False
        if not cells[0].strip("9") or self._judge.has_label(cells):  # mainframes mark a trailer with nines
            return False
        return not self._judge.counts_or_sums(cells, self._totals_of(lines, index))

    def _first_undeclared(self, lines: list[bytes]) -> int:
        """Returns the index of the first total or trailer that has only notes and others of its kind below it."""
        dialect = self._header.dialect
        blank = f" \t\r\n{dialect.delimiter}".encode()
        last_lines = [index for index, line in enumerate(lines) if line.strip(blank)][-2 * _LINES_TO_JUDGE :]
        first = len(lines)
        for index in reversed(last_lines[-_LINES_TO_JUDGE:]):
            if self._may_end_a_value(lines, index):
                break
            cells = dialect.cells(lines[index])
            above = (dialect.cells(lines[other]) for other in reversed(last_lines) if other < index)
            totals = self._totals_of(lines, index)
            if self._is_trailer(cells, totals) or self._judge.is_total(cells, above, totals):
                first = index
            elif len(cells) >= self._header.width:
                break
        return first

    def _may_end_a_value(self, lines: list[bytes], index: int) -> bool:
        """Says whether a line may be the last of a value that has several."""
        quote, escape = self._header.dialect.quote.encode(), self._header.dialect.escape.encode()
        if quote:
            return bool(lines[index].count(quote) % 2)
        return bool(escape and index and lines[index - 1].rstrip(b"\r\n").endswith(escape))

    def _is_trailer(self, cells: list[str], totals: Callable[[set[int]], ColumnTotals]) -> bool:
        filled = [cell for cell in cells if cell]
        text = " ".join(filled)
        if not filled or len(text) > _LONGEST_TRAILER:
            return False
        if _TRAILER.fullmatch(text):
            return True
        numbers = {int(cell) for cell in filled if cell.isascii() and cell.isdigit()}
        if not numbers or not _TRAILER_LABEL.fullmatch(filled[0]):
            return False
        row_count = totals(set()).row_count
        return bool(numbers & {row_count, row_count + 2})  # some count the header and the trailer too

    def _totals_of(self, lines: list[bytes], index: int) -> Callable[[set[int]], ColumnTotals]:
        return lambda positions: self._totals_above(self._bytes_passed + sum(map(len, lines[:index])), positions)
