"""Unpacks a delivered file with libarchive, within limits. No name in an archive ever becomes a path on disk."""

import gzip
import re
import zlib
from collections.abc import Iterator
from ctypes import create_string_buffer
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from lakezone.processing.errors import ProcessingError, UnreadableFileError

from .ignored_files import is_ignored_file
from .limits import MAX_UNPACKED_BYTES, MIB

MAX_RATIO = 200
RATIO_FREE_BYTES = 32 * MIB  # up to this unpacked size, a file may have any compression ratio
MAX_DEPTH = 4
MAX_MEMBERS = 10_000

# The first bytes of each format, by libarchive's name for it. libarchive is told the one format to try: left to choose,
# it would run programs and follow mtree's paths.
_COMPRESSIONS = {  # these hold one stream with no name. libarchive calls them filters
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "lzip": rb"LZIP[\x00\x01]",
    "xz": rb"\xfd7zXZ\0",
}
_ARCHIVES = {
    "zip": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "7zip": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07\x00",
    "rar5": rb"Rar!\x1a\x07\x01\x00",
    "tar": rb".{257}ustar(\0| {2}\0)",
}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|gzip|bz2|lz|xz|tgz|tbz2?|tlz|txz)$", re.IGNORECASE)
_OFFICE_DOCUMENT_ENTRIES = ("[Content_Types].xml", "META-INF/manifest.xml")


@dataclass(frozen=True)
class NamedFile:
    """A file on this machine, with the name that it has in the delivery, such as `orders.zip/a.csv`."""

    name: str
    file: Path
    fault: str | None = None  # why this member of an archive is rejected. `file` then holds what could be unpacked


def detect_archive_format(file: Path) -> str | None:
    """Returns libarchive's name for the file's archive format or compression, or None for a plain file."""
    with file.open("rb") as stream:
        head = stream.read(512)
    for archive_format, magic in (_COMPRESSIONS | _ARCHIVES).items():
        if re.match(magic, head, re.DOTALL):
            return archive_format
    return None


def unpack(name: str, file: Path, scratch: Path) -> list[NamedFile]:
    """Returns the plain files in an archive and in the archives inside it, or the file itself if it is plain.

    Raises UnreadableFileError at any fault, so that no part of a damaged archive is used.
    """
    unpacker = _Unpacker(file.stat().st_size, scratch)
    members = list(unpacker.plain_files(NamedFile(name, file), depth=0))
    if not members:
        raise UnreadableFileError("the archive holds no files")
    return members


def _import_libarchive() -> Any:
    try:
        import libarchive
    except (OSError, AttributeError, TypeError):
        raise ProcessingError(
            "Unpacking needs the libarchive system library: `apt-get install libarchive13`, or "
            "`brew install libarchive` with LIBARCHIVE set to the library's path."
        ) from None
    return libarchive


class _Unpacker:
    """Unpacks one delivered file, and counts everything in it, at any depth, against the same limits."""

    def __init__(self, packed_bytes: int, scratch: Path) -> None:
        self._bytes_allowed_by_ratio = max(RATIO_FREE_BYTES, packed_bytes * MAX_RATIO)
        self._scratch = scratch
        self._file_numbers = count(1)
        self._unpacked_bytes = 0
        self._entry_count = 0
        self._buffer = create_string_buffer(MIB)

    def plain_files(self, packed: NamedFile, depth: int) -> Iterator[NamedFile]:
        archive_format = detect_archive_format(packed.file)
        if not archive_format:
            yield packed
            return
        if depth == MAX_DEPTH:
            raise UnreadableFileError(f"archives are nested past the depth limit of {MAX_DEPTH}")
        is_nested = depth > 0
        if is_nested and archive_format == "tar":  # so that the bytes of a .tar.gz count once
            self._unpacked_bytes -= packed.file.stat().st_size
        bytes_before = self._unpacked_bytes
        members = self._extract(packed, archive_format)
        if archive_format == "gzip":
            _verify_gzip_checksum(packed.file, self._unpacked_bytes - bytes_before)
        if is_nested:
            packed.file.unlink()
        for member in members:
            yield from self.plain_files(member, depth + 1)

    def _extract(self, packed: NamedFile, archive_format: str) -> list[NamedFile]:
        """Writes the members of one archive into the scratch folder, under numbers."""
        libarchive = _import_libarchive()
        is_compression = archive_format in _COMPRESSIONS
        format_and_filter = ("raw", archive_format) if is_compression else (archive_format, "none")
        members: list[NamedFile] = []
        try:
            with libarchive.file_reader(str(packed.file), *format_and_filter, block_size=MIB) as archive:
                for entry in archive:
                    if is_compression:
                        name = _COMPRESSION_SUFFIX.sub("", packed.name)
                    else:
                        self._count_entry()
                        name = f"{packed.name}/{_checked_entry_name(entry)}"
                    if entry.isdir or is_ignored_file(name):
                        continue
                    self._check_size(self._unpacked_bytes + (entry.size or 0))
                    members.append(NamedFile(name, self._copy_entry(libarchive, archive)))
                if archive_format in ("bzip2", "lzip") and members:
                    _verify_nothing_follows(packed.file, archive_format, archive.bytes_read)
        except libarchive.ArchiveError as error:
            if re.search("passphrase|encrypt", str(error.msg), re.IGNORECASE):
                raise UnreadableFileError("the archive is encrypted with a password") from None
            raise UnreadableFileError(
                f"the {archive_format} archive is damaged, cut short or packed in an unsupported way"
            ) from None
        return members

    def _copy_entry(self, libarchive: Any, archive: Any) -> Path:
        target = self._scratch / f"member-{next(self._file_numbers)}"
        with target.open("wb") as stream:
            # Not the binding's own reader, which takes a failed checksum, reported as a negative count, for data.
            while bytes_read := libarchive.ffi.read_data(archive._pointer, self._buffer, MIB):
                if bytes_read < 0:
                    raise UnreadableFileError("the archive is damaged: a checksum does not match")
                self._unpacked_bytes += bytes_read
                self._check_size(self._unpacked_bytes)
                stream.write(memoryview(self._buffer)[:bytes_read])
        return target

    def _count_entry(self) -> None:
        self._entry_count += 1
        if self._entry_count > MAX_MEMBERS:
            raise UnreadableFileError(f"the archive holds more than the limit of {MAX_MEMBERS:,} entries")

    def _check_size(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise UnreadableFileError(f"the archive unpacks past the size limit of {MAX_UNPACKED_BYTES // MIB:,} MiB")
        if size > self._bytes_allowed_by_ratio:
            raise UnreadableFileError(f"the archive unpacks past the ratio limit of {MAX_RATIO} times its size")


def _checked_entry_name(entry: Any) -> str:
    """Returns an entry's path in its archive. Refuses an entry that could escape, or that marks an office document."""
    name = entry.pathname or "unnamed"
    if isinstance(name, bytes):
        name = name.decode(errors="replace")
    name = name.replace("\\", "/")
    if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
        raise UnreadableFileError("the archive holds a path that escapes its folder")
    if entry.islnk or not (entry.isreg or entry.isdir):
        raise UnreadableFileError("the archive holds a link or a device, which could escape its folder")
    if name in _OFFICE_DOCUMENT_ENTRIES:
        raise UnreadableFileError("it is an Excel workbook or another office document: save it as CSV")
    return name.removeprefix("./")


def _verify_gzip_checksum(file: Path, unpacked_size: int) -> None:
    """Reads the file to its end with Python's gzip, since libarchive doesn't check gzip's checksum."""
    try:
        with gzip.open(file) as stream:
            stream.seek(unpacked_size + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UnreadableFileError("the gzip archive is damaged: a checksum does not match") from None


def _verify_nothing_follows(file: Path, archive_format: str, bytes_read: int) -> None:
    """Checks that only padding follows what libarchive read.

    Where several streams are joined, libarchive takes one whose start is damaged for the end of the file.
    """
    with file.open("rb") as stream:
        stream.seek(bytes_read)
        while chunk := stream.read(MIB):
            if chunk.strip(b"\0"):
                raise UnreadableFileError(f"the {archive_format} archive is damaged: more follows its last whole part")
