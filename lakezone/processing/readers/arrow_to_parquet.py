"""Copies to Parquet the files that DuckDB can't read and Arrow can. This runs in its own process."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow
from pyarrow import parquet

from lakezone.processing.errors import UnreadableFileError

from .typed_limits import refuse_past_limits

CELLS_PER_BATCH = 1_000_000


def write_batches(schema: pyarrow.Schema, batches: Iterable[pyarrow.RecordBatch], out: Path) -> None:
    """Writes the batches as one Parquet file, within the size limits."""
    size = row_count = 0
    with parquet.ParquetWriter(out, schema, use_dictionary=False, write_statistics=False, store_schema=False) as writer:
        for batch in batches:
            size += batch.nbytes
            row_count += batch.num_rows
            refuse_past_limits(size, row_count)
            batch.validate()
            writer.write_batch(batch)


def _rows_per_batch(schema: pyarrow.Schema) -> int:
    return min(CELLS_PER_BATCH // max(len(schema), 1), 65_536) + 1


def copy_parquet(file: Path, out: Path) -> None:
    """Writes a Parquet file again, in the plainest encoding."""
    with parquet.ParquetFile(file, page_checksum_verification=True) as reader:
        schema = reader.schema_arrow
        write_batches(schema, reader.iter_batches(_rows_per_batch(schema), use_threads=False), out)


def copy_orc(file: Path, out: Path) -> None:
    """Writes an ORC file's rows as Parquet."""
    from pyarrow import orc

    try:
        reader = orc.ORCFile(file)
        if "_union<" in reader.schema.to_string(truncate_metadata=True, element_size_limit=2**31 - 1):
            raise UnreadableFileError("it has a column of ORC's type uniontype, which is not supported")
        write_batches(reader.schema, reader.iter_batches(_rows_per_batch(reader.schema)), out)
    except (pyarrow.ArrowException, OSError) as error:
        if "out of range for nanosecond" in str(error):
            raise UnreadableFileError(
                "it has an ORC timestamp outside the years 1678 to 2261, which is not supported: send it as Parquet"
            ) from None
        if "time zone" in str(error).lower():
            raise UnreadableFileError("it is ORC in a time zone that this machine lacks: install tzdata") from None
        raise
