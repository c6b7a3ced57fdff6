"""Makes the Parquet files that DuckDB writes readable by Spark with its default settings."""

from contextlib import suppress
from pathlib import Path

from lakezone.processing.database import Database, literal, parquet_columns, query_integer

# DuckDB pads a bit-packed run to this many values. Spark 3.5.10 refuses a run that is longer than its page.
_PADDED_RUN = 256
# Spark refuses a date before 1582 or a timestamp before 1900, such as a database's 0001-01-01, unless the file says
# that it has the calendar of Spark 3. That is everyone else's calendar, and this key is the only way to say so.
_CALENDAR_KEY, _CALENDAR_VERSION = "org.apache.spark.version", "3.5.0"
_NARROW_COLUMNS = 40
_DEFAULT_GROUP_ROWS, _VECTOR_ROWS = 122_880, 2048
_DEFAULT_DICTIONARY_BYTES, _LEAST_DICTIONARY_BYTES = 2**20, 2**15


def parquet_options(columns: int) -> str:
    """Returns DuckDB's options for writing any Parquet file that users read.

    The writer holds a whole row group, and a dictionary for each column. So both shrink as a table gets wider.
    """
    options = f"FORMAT parquet, DICTIONARY_SIZE_LIMIT 4096, KV_METADATA {{'{_CALENDAR_KEY}': '{_CALENDAR_VERSION}'}}"
    if columns <= _NARROW_COLUMNS:
        return options
    group_rows = max(_VECTOR_ROWS, _DEFAULT_GROUP_ROWS * _NARROW_COLUMNS // columns)
    dictionary_bytes = max(_LEAST_DICTIONARY_BYTES, _DEFAULT_DICTIONARY_BYTES * _NARROW_COLUMNS // columns)
    return f"{options}, ROW_GROUP_SIZE {group_rows}, STRING_DICTIONARY_PAGE_SIZE_LIMIT {dictionary_bytes}"


def make_readable_by_spark(database: Database, file: Path) -> None:
    """Writes a file again with Arrow if it has a short row group, as every small file does."""
    short_groups = f"SELECT count(*) FROM parquet_metadata({literal(file)}) WHERE row_group_num_rows < {_PADDED_RUN}"
    if not query_integer(database, short_groups):
        return
    from pyarrow import ArrowInvalid, ArrowNotImplementedError, parquet  # slow to load, and few large files need it

    copy = file.with_suffix(".portable")
    # The file stays as it is if Arrow fails on a type, as on a fixed-size array, or turns one into bytes, as INTERVAL.
    with suppress(ArrowInvalid, ArrowNotImplementedError), parquet.ParquetFile(file) as reader:
        schema = reader.schema_arrow
        with parquet.ParquetWriter(copy, schema, store_schema=False, store_decimal_as_integer=True) as writer:
            for group in range(reader.num_row_groups):
                writer.write_table(reader.read_row_group(group))
            writer.add_key_value_metadata({_CALENDAR_KEY: _CALENDAR_VERSION})
        if list(parquet_columns(database, file).items()) == list(parquet_columns(database, copy).items()):
            copy.replace(file)
    copy.unlink(missing_ok=True)
