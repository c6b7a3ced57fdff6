"""Splits a file's lines into blocks of rows, in one of two ways that give the same rows.

The quick way checks a whole block's quotes in one call, and lets Arrow parse it as it is. The careful way is for a
block that fails that: it passes over each run of plain rows in one call, and judges the odd rows between them.
"""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow

from lakezone.contracts.contract import Contract
from lakezone.processing.errors import UnreadableFileError

from ..limits import MAX_ROW_BYTES, MIB
from ..repeated_headers import REPEATED_HEADER, ReorderedHeaderError
from ..rows import BLANK_LINE
from .arrow import compute, matches, parse_rows, true_indexes
from .dialect import BYTE_ORDER_MARK
from .header import CsvHeader
from .lines import TextWindow, count_lines, start_of_line
from .odd_rows import MORE_FIELDS, VALUE_IN_UNNAMED_COLUMN, OddRowReader
from .originals import BlockOutline
from .repeated_headers import HeaderMatcher

BLOCK_BYTES = MIB  # less than the longest row, so that no plain row is too long
_FAULTY_ROW = "\0"  # the first cell of a line that stands in for a faulty row. No file holds this character
_LINES_TO_STEP_BACK = 20


@dataclass(frozen=True)
class Block:
    """Some rows that follow one another in a file."""

    text: bytes
    outline: BlockOutline
    cells: pyarrow.Table  # a column of text for each field
    faults: dict[int, str]  # by the row's index in the block


class BlockReader:
    """Parses the lines below a header."""

    def __init__(self, header: CsvHeader, contract: Contract) -> None:
        self._header = header
        self._dialect = header.dialect
        self._odd_rows = OddRowReader(header, contract)
        self._headers = HeaderMatcher(header, contract)
        self._stand_in = (_FAULTY_ROW + header.dialect.delimiter * (header.width - 1) + "\n").encode()
        self._fault_if_filled = dict.fromkeys(range(len(header.names), header.width), MORE_FIELDS)
        if not contract.file_format.ignore_extra_columns:
            unnamed = (position for position, name in enumerate(header.names[: header.width]) if not name.strip())
            self._fault_if_filled |= dict.fromkeys(unnamed, VALUE_IN_UNNAMED_COLUMN if header.line else MORE_FIELDS)

    def read(self, chunks: Iterator[bytes]) -> Iterator[Block]:
        """Yields the blocks in the file's order. Together they hold every byte of the chunks."""
        window, line = TextWindow(chunks), self._header.line + 1
        while window.fill(BLOCK_BYTES + MAX_ROW_BYTES + 2):
            end = self._end_of_block(window.text, window.start)
            block = self._read_quickly(window.text[window.start : end], line)
            block = block or self._read_carefully(window.text, window.start, end, line)
            self._add_faults_of_cells(block)
            yield block
            window.start += len(block.text)
            line += block.outline.line_count

    def _end_of_block(self, text: bytes, start: int) -> int:
        """Returns a line end about one block away, if it can one that is outside quotes. Or else returns `start`."""
        end = start_of_line(text, min(start + BLOCK_BYTES, len(text)), start)
        quote = self._dialect.quote.encode()
        if not quote or text.find(quote, start, end) < 0 or not text.count(quote, start, end) % 2:
            return end
        earlier = end
        for _ in range(_LINES_TO_STEP_BACK):
            earlier = start_of_line(text, max(earlier - 1, start), start)
            if earlier > (start + end) // 2 and text.count(quote, earlier, end) % 2:
                return earlier
        return end

    def _read_quickly(self, text: bytes, first_line: int) -> Block | None:
        """Returns the text as a block, or None unless all its rows are plain."""
        width = self._header.width
        if not text or (BYTE_ORDER_MARK[:1] in text and BYTE_ORDER_MARK in text):
            return None
        needs_check = width == 1 or self._dialect.may_need_judging(text)
        if needs_check and not matches(text, self._dialect.plain_text_regex(width)):
            return None
        try:
            cells = parse_rows(text, self._dialect, width)
        except pyarrow.ArrowInvalid:
            return None
        line_count = count_lines(text)
        if self._dialect.is_padded and line_count > len(cells) and matches(text, r"(?:^|[\r\n]) +[\r\n]"):
            return None  # a line of spaces counts as a blank row, and Arrow skipped it once its padding was gone
        return Block(text, BlockOutline(len(text), first_line, line_count, len(cells)), cells, {})

    def _read_carefully(self, text: bytes, start: int, end: int, first_line: int) -> Block:
        """Reads from `start` to about `end`. An odd row may go past that, and many faulty ones may stop it early."""
        plain_rows = self._dialect.plain_rows(self._header.width)
        lines: list[bytes] = []
        faults: list[str] = []
        odd_spans = array("I")
        position = start
        while position == start or (position < end and len(faults) * len(self._stand_in) < BLOCK_BYTES):
            run = plain_rows.match(text, position, end)
            if run and run.end() > position:
                lines.append(run[0])
                position = run.end()
                if position >= end:
                    break
            try:
                rows = self._odd_rows.read(text, position)
            except ReorderedHeaderError:
                raise _reordered_header(first_line + count_lines(text[start:position])) from None
            for row in rows:
                lines.append(self._stand_in if row.fault else row.line)
                faults += [row.fault] if row.fault else []
                odd_spans.extend((row.start - start, row.end - start))
                position = row.end

        cells, text = parse_rows(b"".join(lines), self._dialect, self._header.width), text[start:position]
        faults_by_index: dict[int, str] = {}
        if faults:
            is_faulty = compute.equal(cells[0], _FAULTY_ROW)
            faults_by_index = dict(zip(true_indexes(is_faulty), faults, strict=True))
            cells = cells.set_column(0, "c0", compute.if_else(is_faulty, None, cells[0]))
        line_count = count_lines(text)
        outline = BlockOutline(
            len(text), first_line, line_count, len(cells), odd_spans if line_count > len(cells) else ()
        )
        return Block(text, outline, cells, faults_by_index)

    def _add_faults_of_cells(self, block: Block) -> None:
        """Finds the rows of the right width that are blank, repeat the header, or fill a column that must be empty."""
        cells, faults = block.cells, block.faults
        columns = cells.columns
        if all(column.null_count > len(faults) for column in columns):
            for index in true_indexes(compute.is_null(compute.coalesce(*columns))):
                faults.setdefault(index, BLANK_LINE)
        if indexes := self._headers.possible_headers(cells):
            for index, row in zip(indexes, cells.take(indexes).to_pylist(), strict=True):
                try:
                    if self._headers.is_header_again([cell or "" for cell in row.values()]):
                        faults[index] = REPEATED_HEADER
                except ReorderedHeaderError:
                    line, _ = next(block.outline.originals(block.text, [index], self._header))
                    raise _reordered_header(line) from None
        for position, fault in self._fault_if_filled.items():
            if columns[position].null_count < len(cells):
                for index in true_indexes(compute.is_valid(columns[position])):
                    faults.setdefault(index, fault)


def _reordered_header(line: int) -> UnreadableFileError:
    return UnreadableFileError(f"line {line} is a header with the columns in another order: split the file")
