"""Reads with Arrow, as exact text, the Parquet columns that DuckDB would change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import ArrowInvalid, ArrowNotImplementedError, compute, parquet

from lakezone.processing.errors import UnreadableFileError

from .parquet_inexact import InexactColumn, InexactType

_compute: Any = compute  # its functions are made at import, so a type checker sees none
_BATCH_ROWS = 65_536


@contextmanager
def arrow_errors_as_damage() -> Iterator[None]:
    """Turns Arrow's complaints about a file into UnreadableFileError."""
    try:
        yield
    except (ArrowInvalid, ArrowNotImplementedError, OSError) as error:
        if getattr(error, "errno", None):  # a fault of this machine, such as a full disk, and not of the file
            raise
        raise UnreadableFileError("the file is damaged or cut short") from None


def write_exact_text(file: Path, column: InexactColumn, out: Path) -> None:
    """Writes a column's values to the Parquet file `out`, as its one column `text`, in the order of `file`."""
    with parquet.ParquetWriter(out, pyarrow.schema({"text": pyarrow.string()})) as writer:
        for texts in _text_batches(file, column):
            writer.write_table(pyarrow.table({"text": texts}))


def has_nanoseconds(file: Path, column: InexactColumn) -> bool:
    """Says whether any value of an INT96 column has a digit past the microsecond."""
    batches = _int96_batches(file, column)
    return any(_compute.any(_compute.not_equal(nanoseconds, 0)).as_py() for _, nanoseconds in batches)


def _leaf_batches(file: Path, column: InexactColumn, int96_unit: str = "ns") -> Iterator[Any]:
    """Yields the leaf's values as Arrow arrays, taken out of any lists and structs around them."""
    with parquet.ParquetFile(file, coerce_int96_timestamp_unit=int96_unit) as opened:
        for batch in opened.reader.iter_batches(_BATCH_ROWS, range(opened.num_row_groups), [column.leaf_index]):
            values = batch.column(0)
            while pyarrow.types.is_nested(values.type):
                values = values.flatten()[0] if pyarrow.types.is_struct(values.type) else values.flatten()
            yield values


def _int96_batches(file: Path, column: InexactColumn) -> Iterator[tuple[Any, Any]]:
    """Yields pairs of arrays: the timestamps to the microsecond, and the nanoseconds past those.

    For a distant date, a count of nanoseconds wraps around in 64 bits, but the difference still holds.
    """
    batches = zip(_leaf_batches(file, column, "us"), _leaf_batches(file, column, "ns"), strict=True)
    for in_microseconds, in_nanoseconds in batches:
        rounded_down = _compute.multiply(in_microseconds.cast("int64"), 1000)
        yield in_microseconds, _compute.subtract(in_nanoseconds.cast("int64"), rounded_down)


def _text_batches(file: Path, column: InexactColumn) -> Iterator[Any]:
    if column.type is InexactType.DECIMAL:  # formatted in Python, since Arrow's own text may have an exponent
        for values in _leaf_batches(file, column):
            yield pyarrow.array([None if value is None else f"{value:f}" for value in values.to_pylist()], "string")
    elif column.type is InexactType.INT96:
        for timestamps, nanoseconds in _int96_batches(file, column):
            last_digits = _compute.utf8_lpad(nanoseconds.cast("string"), 3, "0")
            yield _trim_fraction(_compute.binary_join_element_wise(timestamps.cast("string"), last_digits, ""))
    else:
        for values in _leaf_batches(file, column):
            in_utc = values.cast(pyarrow.timestamp("ns")).cast("string")
            yield _compute.binary_join_element_wise(_trim_fraction(in_utc), "+00", "")


def _trim_fraction(timestamps: Any) -> Any:
    """Drops the zeros at the end of each fraction of a second, as DuckDB does when it writes a timestamp."""
    return _compute.utf8_rtrim(_compute.utf8_rtrim(timestamps, "0"), ".")
