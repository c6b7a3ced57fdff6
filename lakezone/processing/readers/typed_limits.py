"""The size limits of Parquet, ORC and Avro, which are compressed inside."""

from lakezone.processing.errors import UnreadableFileError

from .limits import MAX_UNPACKED_BYTES, MIB

MAX_ROWS = 30_000_000  # a limit on bytes is not enough, since a few bytes can describe any number of equal rows


def refuse_past_limits(unpacked_bytes: int, row_count: int) -> None:
    """Raises UnreadableFileError for a file that holds too much."""
    if unpacked_bytes > MAX_UNPACKED_BYTES or row_count > MAX_ROWS:
        raise UnreadableFileError(
            f"it unpacks past the size limit of {MAX_UNPACKED_BYTES // MIB:,} MiB or {MAX_ROWS:,} rows"
        )
