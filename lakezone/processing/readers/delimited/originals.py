"""Finds a rejected row's line number and text again, from a few numbers that were kept about each block."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count

from .header import CsvHeader
from .lines import TextWindow, count_lines


@dataclass(frozen=True)
class BlockOutline:
    """What is kept of a block once its rows are loaded."""

    size: int  # in bytes
    first_line: int
    line_count: int
    row_count: int
    odd_spans: Sequence[int] = ()  # the start and the end of each odd row in turn, unless each line is a row

    def originals(self, text: bytes, indexes: Iterable[int], header: CsvHeader) -> Iterator[tuple[int, str]]:
        """Yields the line number and the text of the rows at these rising indexes in the block."""
        rows = text.splitlines()
        if len(rows) == self.row_count:
            found = ((index, rows[index]) for index in indexes)
        elif len(filled := list(compress(count(), rows))) == self.row_count:
            found = ((filled[index], rows[filled[index]]) for index in indexes)
        else:
            found = self._among_rows_of_several_lines(text, indexes, header)
        for lines_before, row in found:
            yield self.first_line + lines_before, row.decode(errors="ignore")  # a long line is cut at any byte

    def _among_rows_of_several_lines(
        self, text: bytes, indexes: Iterable[int], header: CsvHeader
    ) -> Iterator[tuple[int, bytes]]:
        rows: list[bytes] = []  # each with the line ends that follow it
        position = len(text) - len(text.lstrip(b"\r\n"))
        lines_before, row_regex = count_lines(text[:position]), header.dialect.row_and_line_ends
        for start, end in zip(self.odd_spans[::2], self.odd_spans[1::2], strict=True):
            rows += row_regex.findall(text, position, start)
            position = end
            while text[position : position + 1] in (b"\r", b"\n"):
                position += 1
            rows.append(text[start:position])
        rows += row_regex.findall(text, position)
        rows_before = 0
        for index in indexes:
            lines_before += count_lines(b"".join(rows[rows_before:index]))
            rows_before = index
            yield lines_before, rows[index].rstrip(b"\r\n")


def find_originals(
    chunks: Iterator[bytes], outlines: list[BlockOutline], header: CsvHeader, indexes: Iterable[int]
) -> Iterator[tuple[int, str]]:
    """Yields the line number and the text of the rows at these rising indexes in the file."""
    window, wanted = TextWindow(chunks), iter(indexes)
    index, rows_before = next(wanted, None), 0
    for outline in outlines:
        if index is None:
            return
        in_block: list[int] = []
        while index is not None and index < rows_before + outline.row_count:
            in_block.append(index - rows_before)
            index = next(wanted, None)
        window.fill(outline.size)
        if in_block:
            yield from outline.originals(window.text[window.start : window.start + outline.size], in_block, header)
        window.start += outline.size
        rows_before += outline.row_count
