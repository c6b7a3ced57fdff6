"""Reads a CSV or TSV file in one pass, and streams its rows to DuckDB with no temporary file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database

from ..arrow_batches import joined_batches
from ..columns import column_set
from ..rows import BLANK_LINE, FileRows
from .blocks import Block, BlockReader
from .escapes import has_doubled_backslash, may_be_escaped, refuse_if_every_backslash_is_doubled
from .footer import UNDECLARED_FOOTER, Footer
from .header import find_header
from .lines import count_lines, first_bytes, read_lines
from .originals import BlockOutline, find_originals
from .totals import ColumnTotals, TotalJudge

_VIEW = "delimited_rows"


def read_delimited(database: Database, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Yields the one way to read a CSV or TSV file. Its query parses the file as it goes.

    If the query fails because of the file, asking for another way raises the cause.
    """
    delimited = DelimitedFile(file, contract)
    stream = _BatchStream(delimited)
    database.register(_VIEW, stream)
    yield delimited.rows_from(f"FROM {_VIEW}")
    if stream.failure:
        raise stream.failure


class DelimitedFile:
    """A CSV or TSV file whose header has been found and matched to a contract."""

    def __init__(self, file: Path, contract: Contract) -> None:
        self._file = file
        self._contract = contract
        self._header = find_header(file, contract)
        self._reader = BlockReader(self._header, contract)
        self._outlines: list[BlockOutline] = []
        names = ["fault", *(f"v{index}" for index in range(len(contract.properties)))]
        self.schema = pyarrow.schema([(name, pyarrow.string()) for name in names])

    def rows_from(self, query: str) -> FileRows:
        """Describes the file's rows, given a query that reads `batches`."""
        header = self._header
        return FileRows(
            query,
            self._originals,
            count=None,
            content_type="text/tab-separated-values" if header.dialect.delimiter == "\t" else "text/csv",
            lines_above_header=max(header.line - 1, 0),
            lines_in_footer=self._contract.file_format.footer_lines,
            ignored_columns=header.ignored_columns,
            column_set=column_set(header.names, self._contract),
        )

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """Yields the rows in the file's order. What only the whole file can show is raised after the last."""
        dialect = self._header.dialect
        self._outlines.clear()
        footer = Footer(self._header, self._contract, self._totals_above)
        has_doubled_backslashes = False
        for block in self._reader.read(footer.cut_from(self._lines())):
            self._outlines.append(block.outline)
            if may_be_escaped(self._contract) and not has_doubled_backslashes:
                has_doubled_backslashes = has_doubled_backslash(block.text, dialect)
            yield from self._as_batches(block)
        if footer.undeclared:
            yield self._footer_as_batch(footer.undeclared)
        if has_doubled_backslashes:
            refuse_if_every_backslash_is_doubled((block.text for block in self._reader.read(self._lines())), dialect)

    def _lines(self) -> Iterator[bytes]:
        return read_lines(self._file, self._contract, self._header.line)

    def _as_batches(self, block: Block) -> list[pyarrow.RecordBatch]:
        faults = nulls = pyarrow.nulls(len(block.cells), pyarrow.string())
        if block.faults:
            faults_in_order: list[str | None] = [None] * len(block.cells)
            for index, fault in block.faults.items():
                faults_in_order[index] = fault
            faults = pyarrow.array(faults_in_order, pyarrow.string())
        positions, columns = self._header.positions, block.cells.columns
        indexes = range(len(self._contract.properties))
        values = [columns[positions[index]] if index in positions else nulls for index in indexes]
        return pyarrow.table([faults, *values], schema=self.schema).to_batches()

    def _footer_as_batch(self, text: bytes) -> pyarrow.RecordBatch:
        """Gives a row for each line of an undeclared footer that is not empty."""
        blank = f" \t{self._header.dialect.delimiter}".encode()
        faults = [UNDECLARED_FOOTER if line.strip(blank) else BLANK_LINE for line in text.splitlines() if line]
        first_line = self._header.line + 1 + sum(outline.line_count for outline in self._outlines)
        self._outlines.append(BlockOutline(len(text), first_line, count_lines(text), len(faults)))
        values = [pyarrow.nulls(len(faults), pyarrow.string())] * len(self._contract.properties)
        return pyarrow.record_batch([pyarrow.array(faults), *values], schema=self.schema)

    def _totals_above(self, size: int, positions: set[int]) -> ColumnTotals:
        blocks = self._reader.read(first_bytes(self._lines(), size))
        return TotalJudge(self._contract.file_format).add_up(blocks, positions)

    def _originals(self, indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        return find_originals(self._lines(), self._outlines, self._header, indexes)


class _BatchStream:
    """Gives DuckDB a file's rows, from the start for each query, and keeps the error that ends them."""

    def __init__(self, delimited: DelimitedFile) -> None:
        self._delimited = delimited
        self.failure: BaseException | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pyarrow.RecordBatchReader.from_batches(self._delimited.schema, self._batches()).__arrow_c_stream__()

    def _batches(self) -> Iterator[pyarrow.RecordBatch]:
        try:
            yield from joined_batches(self._delimited.batches())
        except (Exception, KeyboardInterrupt, SystemExit) as error:  # DuckDB passes on only its text
            self.failure = error
            raise
