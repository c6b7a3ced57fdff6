"""The temporary Arrow files through which the values of JSON and XML reach DuckDB."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, Self

import pyarrow

from lakezone.processing.database import Database

from .arrow_batches import joined_batches
from .field_names import FieldMatcher
from .limits import MIB
from .rows import FileRows

_MOST_CELLS_IN_A_BATCH = 2_000_000
_OPTIONS = pyarrow.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
_view_numbers = count()


def batch_bytes(width: int) -> int:
    """Returns how much text to parse at once. Each column of a batch has a cost, so wide rows get larger batches."""
    return min(max(2 * MIB, width * 16_384), 8 * MIB)


def batch_rows(width: int) -> int:
    """Returns the most rows for a batch, which bounds its memory when the rows leave most columns out."""
    return max(1, min(_MOST_CELLS_IN_A_BATCH // width, 50_000))


class FieldSpool:
    """Holds each row's fault and values, and its origin: whatever the reader needs in order to report the row."""

    def __init__(self, matcher: FieldMatcher, scratch: Path, origin_types: list[Any]) -> None:
        self._matcher = matcher
        names = ["fault", *(f"v{index}" for index in range(len(matcher.contract.properties)))]
        self._values = ArrowFile(scratch / "values.arrows", dict.fromkeys(names, pyarrow.string()))
        self._origins = ArrowFile(scratch / "origins.arrows", {f"o{n}": kind for n, kind in enumerate(origin_types)})
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._values.close()
        self._origins.close()

    def write(self, faults_and_values: list[Any], origins: list[Any]) -> None:
        """Adds a batch of rows. Both arguments are lists of columns."""
        self._values.write(faults_and_values)
        self._origins.write(origins)
        self._count += len(origins[0])

    def origins(self, indexes: Iterable[int]) -> Iterator[Any]:
        """Yields a tuple with the origin of each of the rows at these rising indexes."""
        return self._origins.rows_at(indexes)

    def file_rows(
        self,
        database: Database,
        originals: Callable[[Iterable[int]], Iterator[tuple[int, str]]],
        content_type: str,
        place_unit: str,
    ) -> FileRows:
        """Hands the rows to DuckDB. Call it once the spool is closed."""
        view = f"spooled_fields_{next(_view_numbers)}"
        database.register(view, self._values)
        return FileRows(
            f"SELECT * REPLACE ({self._matcher.fault_sql(self._count)} AS fault) FROM {view}",
            originals,
            self._count,
            content_type,
            place_unit=place_unit,
            ignored_columns=self._matcher.ignored_columns(self._count),
            column_set=self._matcher.column_set(),
        )


class ArrowFile:
    """A compressed file of batches, which DuckDB can scan any number of times."""

    def __init__(self, file: Path, types: dict[str, Any]) -> None:
        self._file = file
        self._schema = pyarrow.schema(types)
        self._stream = pyarrow.OSFile(str(file), "wb")
        self._writer = pyarrow.ipc.new_stream(self._stream, self._schema, options=_OPTIONS)

    def write(self, columns: list[Any]) -> None:
        self._writer.write_batch(pyarrow.record_batch(columns, schema=self._schema))

    def close(self) -> None:
        with self._stream:
            self._writer.close()

    def open(self) -> Any:
        options = pyarrow.ipc.IpcReadOptions(use_threads=False)
        return pyarrow.ipc.open_stream(pyarrow.OSFile(str(self._file)), options=options)

    def rows_at(self, indexes: Iterable[int]) -> Iterator[Any]:
        """Yields the row at each of these rising indexes, as a tuple."""
        with self.open() as batches:
            columns: list[Any] = []
            first = end = 0
            for index in indexes:
                while index >= end:
                    columns = batches.read_next_batch().columns
                    first, end = end, end + len(columns[0])
                yield tuple(column[index - first].as_py() for column in columns)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = pyarrow.RecordBatchReader.from_batches(self._schema, joined_batches(self.open()))
        return batches.__arrow_c_stream__(requested_schema)
