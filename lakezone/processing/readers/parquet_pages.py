"""Checks what DuckDB doesn't of a Parquet file's pages: their checksums, and whether it can decode them."""

import re
from pathlib import Path

from lakezone.processing.database import Database, literal
from lakezone.processing.errors import UnreadableFileError

# A page's header in Thrift's compact form. Its first three fields are numbers, and a fourth number is its checksum.
_HEADER_WITH_CHECKSUM = re.compile(rb"(\x15[\x80-\xff]{0,4}[\0-\x7f]){3}\x15")


def needs_arrow(database: Database, file: Path) -> bool:
    """Says whether only Arrow can decode the file. DuckDB would report that as damage."""
    query = (
        "SELECT bool_or(compression = 'LZO'), bool_or(type = 'INT96'), "
        "any_value(CASE WHEN compression = 'LZ4' THEN 'the old LZ4 codec' WHEN type NOT IN ('FLOAT', 'DOUBLE') "
        f"AND encodings LIKE '%BYTE_STREAM_SPLIT%' THEN 'BYTE_STREAM_SPLIT' END) FROM parquet_metadata({literal(file)})"
    )
    ((has_lzo, has_int96, encoding),) = database.execute(query).fetchall()
    if has_lzo:
        raise UnreadableFileError("it is compressed with LZO, which is not supported: use Snappy, Zstandard or gzip")
    if encoding and has_int96:  # Arrow's copy would have another type, which can't hold every year
        raise UnreadableFileError(f"it has both {encoding} and INT96 timestamps, which is not supported")
    return bool(encoding)


def verify_checksums(database: Database, file: Path) -> None:
    """Refuses a file with a page that fails its checksum. Most writers give pages none, and those cost no reading."""
    if not _has_checksums(database, file):
        return
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(file, page_checksum_verification=True) as reader:
            for _ in reader.iter_batches(max(2**20 // max(reader.metadata.num_columns, 1), 1)):
                pass  # reading a page verifies it
    except (ArrowException, OSError, UnicodeError) as error:  # any other fault is left for DuckDB to judge
        if "checksum verification failed" in str(error):
            raise UnreadableFileError("the file is damaged: a checksum does not match") from None


def _has_checksums(database: Database, file: Path) -> bool:
    query = f"SELECT data_page_offset FROM parquet_metadata({literal(file)}) WHERE data_page_offset BETWEEN 0 AND ?"
    with file.open("rb") as stream:
        for (offset,) in database.execute(query, [file.stat().st_size]).fetchall():
            stream.seek(offset)
            if _HEADER_WITH_CHECKSUM.match(stream.read(32)):
                return True
    return False
