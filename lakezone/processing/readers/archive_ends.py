"""Checks that all of an archive was read, where libarchive takes damage for its end."""

import gzip
import zlib
from pathlib import Path

from lakezone.processing.errors import UnreadableFileError

from .limits import MIB

_TAR_BLOCK_BYTES = 512


def verify_gzip_checksum(file: Path, unpacked_size: int) -> None:
    """Reads the file to its end with Python's gzip, since libarchive doesn't check gzip's checksum."""
    try:
        with gzip.open(file) as stream:
            is_whole = stream.seek(unpacked_size + 1) == unpacked_size
    except (gzip.BadGzipFile, EOFError, zlib.error):
        is_whole = False
    if not is_whole:
        raise UnreadableFileError("the gzip archive is damaged: a checksum does not match")


def verify_end(file: Path, archive_format: str, bytes_read: int) -> None:
    """Checks that only padding follows what libarchive read, and that a tar archive ends with its empty block.

    Where several streams are joined, libarchive takes one whose start is damaged for the end of the file.
    """
    with file.open("rb") as stream:
        if archive_format == "tar":
            stream.seek(max(bytes_read - _TAR_BLOCK_BYTES, 0))
            if stream.read(_TAR_BLOCK_BYTES) != bytes(_TAR_BLOCK_BYTES):
                raise UnreadableFileError("the tar archive is cut short, so not all of its files can be reached")
        stream.seek(bytes_read)
        while chunk := stream.read(MIB):
            if chunk.strip(b"\0"):
                raise UnreadableFileError(f"the {archive_format} archive is damaged: more follows its last whole part")


def verify_zip_directory(file: Path, entry_count: int) -> None:
    """Checks that the archive ends with its directory, and that this lists as many entries as were read."""
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - MIB, 0))
        _, mark, end = stream.read().rpartition(b"PK\5\6")
    declared_count = int.from_bytes(end[6:8], "little")  # its largest value says that a zip64 record has the count
    if not mark or declared_count not in (entry_count, 0xFFFF):
        raise UnreadableFileError("the zip archive is damaged or cut short, so not all of its files can be reached")
