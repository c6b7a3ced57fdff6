"""Turns batches of JSON texts into columns: most rows in one of two quick ways, and the odd ones the careful way."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import pyarrow

from lakezone.processing.database import Database

from .field_names import FieldMatcher, RowFaultError
from .json_members import Array, MemberSorter, SortedBatch, compute, has_odd_text
from .json_parser import JsonRowParser, is_valid_json
from .json_uniform import sort_uniform_rows
from .limits import MAX_ROW_BYTES, ROW_TOO_LONG

AFTER_A_ROW = " \t\r\n,"  # what a document may have between one row and the next

_THREADS = 2


class TextBatch(NamedTuple):
    """The texts of some rows, and a number for each by which its reader finds it again."""

    texts: Array
    places: Array
    faults: Mapping[int, str] = {}  # any that the reader has found already, by the row's position in the batch


class ParsedBatch(NamedTuple):
    source: TextBatch
    faults: dict[int, str]  # by the row's position in the batch
    values: list[Array]  # a column for each property

    def columns(self) -> list[Array]:
        """Returns the faults as a column, and then the values."""
        rows = pyarrow.array(list(self.faults), pyarrow.int32())
        faults = pyarrow.array(list(self.faults.values()), pyarrow.string())
        return [faults.take(compute.inverse_permutation(rows, max_index=len(self.source.texts) - 1)), *self.values]


def text_array(texts: list[bytes], trailing: str = "") -> Array:
    """Returns the texts without any of the `trailing` characters at their ends. They must be UTF-8."""
    try:
        array = pyarrow.array(texts, pyarrow.binary()).cast(pyarrow.string())
    except pyarrow.ArrowInvalid:
        raise UnicodeError from None
    return compute.ascii_rtrim(array, trailing) if trailing else array


def count_valid(database: Database, texts: Array) -> int:
    """Counts the texts that come before the first one that DuckDB does not take as JSON."""
    first_invalid = compute.index(_is_valid_for_duckdb(database, texts), False).as_py()
    return len(texts) if first_invalid < 0 else first_invalid


def invalid_rows(database: Database, texts: Array) -> list[int]:
    """Returns the positions of the texts that are not JSON."""
    is_doubtful = compute.or_(compute.invert(_is_valid_for_duckdb(database, texts)), has_odd_text(texts))
    return [row for row in compute.indices_nonzero(is_doubtful).to_pylist() if not is_valid_json(texts[row].as_py())]


def _is_valid_for_duckdb(database: Database, texts: Array) -> Array:
    with database.cursor() as cursor:
        cursor.register("texts", pyarrow.table({"text": texts}))
        return cursor.execute("SELECT json_valid(text) FROM texts").to_arrow_table().column(0).combine_chunks()


class BatchParser:
    """Parses the batches of one file."""

    def __init__(self, database: Database, matcher: FieldMatcher) -> None:
        self._database = database
        self._matcher = matcher
        self._row_parser = JsonRowParser(matcher)

    def parse(self, batches: Iterable[TextBatch]) -> Iterator[ParsedBatch]:
        """Yields the batches in their order. The quick ways need little of Python, so they run ahead in threads."""
        waiting: deque[tuple[TextBatch, Future[SortedBatch]]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            for batch in batches:
                if len(batch.texts):
                    waiting.append((batch, pool.submit(self._sort, self._database.cursor(), batch)))
                if len(waiting) > _THREADS:
                    yield self._finish(*waiting.popleft())
            while waiting:
                yield self._finish(*waiting.popleft())

    def _sort(self, cursor: Database, batch: TextBatch) -> SortedBatch:
        texts = batch.texts
        if batch.faults:  # with no text, these rows give no values and count as odd
            texts = pyarrow.array(["" if row in batch.faults else text for row, text in enumerate(texts.to_pylist())])
        with cursor:
            return sort_uniform_rows(self._matcher, texts) or MemberSorter(cursor, self._matcher, texts).sort()

    def _finish(self, source: TextBatch, sorting: Future[SortedBatch]) -> ParsedBatch:
        batch = sorting.result()
        odd_rows = pyarrow.chunked_array(batch.odd_rows, pyarrow.int32()).unique().sort()
        self._note_paths(batch)
        odd_texts = zip(odd_rows.to_pylist(), source.texts.take(odd_rows).to_pylist(), strict=True)
        faults = self._add_carefully(batch, {row: text for row, text in odd_texts if row not in source.faults})
        faults.update(source.faults)
        return ParsedBatch(source, faults, _in_columns(batch, len(self._matcher.contract.properties)))

    def _note_paths(self, batch: SortedBatch) -> None:
        for path, count in batch.rows_by_path.items():
            field = self._matcher.field(path)
            if field.position is not None:
                self._matcher.indexes_in_file.add(field.position)
            elif field.is_extra and not field.is_parent:
                self._matcher.note_extra(path, count)

    def _add_carefully(self, batch: SortedBatch, texts_by_row: dict[int, str]) -> dict[int, str]:
        """Adds the values of these rows to the batch, and returns the faults of those that have none."""
        faults: dict[int, str] = {}
        cells: list[int] = []
        values: list[str | None] = []
        for row, text in texts_by_row.items():
            try:
                if len(text.encode()) > MAX_ROW_BYTES:
                    raise RowFaultError(ROW_TOO_LONG)
                row_values = self._row_parser.values(text)
            except RowFaultError as fault:
                faults[row] = str(fault)
                continue
            cells += (index * batch.row_count + row for index in row_values)
            values += row_values.values()
        if cells:
            batch.cells.append(pyarrow.array(cells, pyarrow.int32()))
            batch.values.append(pyarrow.array(values, pyarrow.string()))
        return faults


def _in_columns(batch: SortedBatch, width: int) -> list[Array]:
    """Returns a column for each property."""
    height = batch.row_count
    if not batch.cells:
        nulls = pyarrow.nulls(height, pyarrow.string())
        return [batch.columns.get(index, nulls) for index in range(width)]
    value_of_cell = compute.inverse_permutation(pyarrow.concat_arrays(batch.cells), max_index=height * width - 1)
    cells = pyarrow.concat_arrays(batch.values).take(value_of_cell)
    columns = [cells.slice(index * height, height) for index in range(width)]
    for index, column in batch.columns.items():
        columns[index] = compute.coalesce(column, columns[index])
    return columns
