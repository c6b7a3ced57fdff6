"""Unpacks a delivered file with libarchive, within limits. No name in an archive ever becomes a path on disk."""

import re
from ctypes import create_string_buffer
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from lakezone.processing.errors import ProcessingError, UnreadableFileError

from .archive_ends import verify_end, verify_gzip_checksum, verify_zip_directory
from .commit_markers import is_commit_marker, parts_that_do_not_count
from .file_kinds import binary_kind
from .ignored_files import is_ignored_file
from .limits import MAX_UNPACKED_BYTES, MIB
from .rar_headers import ENCRYPTED, RarEntry, read_rar_entries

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
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
_ARCHIVES = {
    "zip": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "7zip": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07\x00",
    "rar5": rb"Rar!\x1a\x07\x01\x00",
    "tar": rb".{257}ustar(\0| {2}\0)",
}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|gzip|bz2|lz|xz|zstd?|tzst|tgz|tbz2?|tlz|txz)$", re.IGNORECASE)
_UNSUPPORTED = "it is packed by a method that is not supported: use zip with Deflate"
_BAD_CHECKSUM = "it is damaged: a checksum does not match"
_MAX_REOPENINGS = 100  # of one zip archive. Each reads its directory again


@dataclass(frozen=True)
class NamedFile:
    """A file on this machine, with the name that it has in the delivery, such as `orders.zip/a.csv`."""

    name: str
    file: Path
    fault: str | None = None  # why this member of an archive is rejected. `file` then holds what could be unpacked


def detect_archive_format(file: Path) -> str | None:
    """Returns libarchive's name for the file's archive format or compression, or None for a plain file.

    A workbook or another document is a plain file, although it is a zip archive inside.
    """
    with file.open("rb") as stream:
        head = stream.read(512)
    for archive_format, magic in (_COMPRESSIONS | _ARCHIVES).items():
        if re.match(magic, head, re.DOTALL):
            return None if archive_format == "zip" and binary_kind(file) else archive_format
    return None


def unpack(name: str, file: Path, scratch: Path) -> list[NamedFile]:
    """Returns the plain files in an archive and in the archives inside it, or the file itself if it is plain.

    A member that can't be unpacked has a `fault`, and so has an archive inside that can't be read to its end. Raises
    UnreadableFileError if that is true of the delivered file, or if it passes a limit.
    """
    unpacker = _Unpacker(file.stat().st_size, scratch)
    found = unpacker.plain_files(NamedFile(name, file), depth=0)
    files = {member.name: member.file for member in found}
    causes = parts_that_do_not_count(files, lambda marker: files[marker].read_bytes())
    members = [
        replace(member, fault=causes.get(member.name, member.fault))
        for member in found
        if not is_commit_marker(member.name)
    ]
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


class _LimitError(UnreadableFileError):
    """The delivered file passes a limit. All its members count towards that, so none is to blame alone."""


class _Unpacker:
    """Unpacks one delivered file, and counts everything in it, at any depth, against the same limits."""

    def __init__(self, packed_bytes: int, scratch: Path) -> None:
        self._bytes_allowed_by_ratio = max(RATIO_FREE_BYTES, packed_bytes * MAX_RATIO)
        self._scratch = scratch
        self._file_numbers = count(1)
        self._unpacked_bytes = 0
        self._entry_count = 0
        self._buffer = create_string_buffer(MIB)

    def plain_files(self, packed: NamedFile, depth: int) -> list[NamedFile]:
        archive_format = None if packed.fault else detect_archive_format(packed.file)
        if not archive_format:
            return [packed]
        if depth == MAX_DEPTH:
            raise _LimitError(f"archives are nested past the depth limit of {MAX_DEPTH}")
        tar_bytes = packed.file.stat().st_size if depth and archive_format == "tar" else 0
        self._unpacked_bytes -= tar_bytes  # so that the bytes of a .tar.gz count once
        try:
            members = self._extract(packed, archive_format)
        except UnreadableFileError as cause:
            if not depth or isinstance(cause, _LimitError):
                raise
            self._unpacked_bytes += tar_bytes
            return [replace(packed, fault=str(cause))]
        if depth:
            packed.file.unlink()
        return [file for member in members for file in self.plain_files(member, depth + 1)]

    def _extract(self, packed: NamedFile, archive_format: str) -> list[NamedFile]:
        """Writes the members of one archive into the scratch folder, under numbers.

        Raises UnreadableFileError unless every member was reached, and one of them is sound.
        """
        entries: list[NamedFile | None] = []  # None for a folder or a system file
        rar_entries = read_rar_entries(packed.file) if archive_format.startswith("rar") else None
        for _ in range(_MAX_REOPENINGS):
            entry_count = len(entries)
            if self._extract_more(packed, archive_format, entries):
                break
            # libarchive gives up at some faults. Only in a zip archive can the next member be found all the same.
            last = entries[-1] if len(entries) > entry_count else None
            if not (archive_format == "zip" and last and last.fault):
                raise _unreachable_error(archive_format, last)
        else:
            raise _unreachable_error(archive_format, entries[-1])

        if rar_entries is not None:
            entries = _with_rar_faults(entries, rar_entries)
        if archive_format == "zip":
            verify_zip_directory(packed.file, len(entries))
        members = [entry for entry in entries if entry]
        if members and all(member.fault for member in members):
            raise UnreadableFileError(members[0].fault)
        if archive_format == "gzip" and members:
            verify_gzip_checksum(packed.file, members[0].file.stat().st_size)
        return members

    def _extract_more(self, packed: NamedFile, archive_format: str, entries: list[NamedFile | None]) -> bool:
        """Opens the archive and adds the entries after those in `entries`. Says whether it reached the end."""
        libarchive = _import_libarchive()
        is_compression = archive_format in _COMPRESSIONS
        format_and_filter = ("raw", archive_format) if is_compression else (archive_format, "none")
        try:
            with libarchive.file_reader(str(packed.file), *format_and_filter, block_size=MIB) as archive:
                for entry in islice(archive, len(entries), None):
                    if is_compression:
                        name = _COMPRESSION_SUFFIX.sub("", packed.name)
                    else:
                        self._count_entry()
                        name = f"{packed.name}/{_checked_entry_name(entry)}"
                    if entry.isdir or (is_ignored_file(name) and not is_commit_marker(name)):
                        entries.append(None)
                        continue
                    self._check_size(self._unpacked_bytes + (entry.size or 0))
                    target = self._scratch / f"member-{next(self._file_numbers)}"
                    entries.append(NamedFile(name, target, self._copy_entry(libarchive, archive, target)))
                if archive_format in ("bzip2", "lzip", "tar") and any(entries):
                    verify_end(packed.file, archive_format, archive.bytes_read)
        except libarchive.ArchiveError as error:
            if archive_format != "zip" and (fault := _fault_of(str(error.msg))) in (ENCRYPTED, _UNSUPPORTED):
                raise UnreadableFileError(fault) from None
            return False
        return True

    def _copy_entry(self, libarchive: Any, archive: Any, target: Path) -> str | None:
        """Writes the current entry to `target`, and returns its fault if it has one."""
        with target.open("wb") as stream:
            while True:
                # Not the binding's own reader, which takes a failed checksum, reported as a negative count, for data.
                try:
                    bytes_read = libarchive.ffi.read_data(archive._pointer, self._buffer, MIB)
                except libarchive.ArchiveError as error:
                    return _fault_of(str(error.msg))
                if bytes_read <= 0:
                    return _BAD_CHECKSUM if bytes_read else None
                self._unpacked_bytes += bytes_read
                self._check_size(self._unpacked_bytes)
                stream.write(memoryview(self._buffer)[:bytes_read])

    def _count_entry(self) -> None:
        self._entry_count += 1
        if self._entry_count > MAX_MEMBERS:
            raise _LimitError(f"the archive holds more than the limit of {MAX_MEMBERS:,} entries")

    def _check_size(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise _LimitError(f"the archive unpacks past the size limit of {MAX_UNPACKED_BYTES // MIB:,} MiB")
        if size > self._bytes_allowed_by_ratio:
            raise _LimitError(f"the archive unpacks past the ratio limit of {MAX_RATIO} times its size")


def _checked_entry_name(entry: Any) -> str:
    """Returns an entry's path in its archive. Refuses an entry that could escape."""
    name = entry.pathname or "unnamed"
    if isinstance(name, bytes):
        name = name.decode(errors="replace")
    name = name.replace("\\", "/")
    if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
        raise UnreadableFileError("the archive holds a path that escapes its folder")
    if entry.islnk or not (entry.isreg or entry.isdir):
        raise UnreadableFileError("the archive holds a link or a device, which could escape its folder")
    return name.removeprefix("./")


def _fault_of(message: str) -> str:
    """Words one of libarchive's messages about an entry, which may quote its name."""
    if re.search("passphrase|encrypt", message, re.IGNORECASE):
        return ENCRYPTED
    if re.search("unsupported|not supported|unavailable|unknown codec", message, re.IGNORECASE):
        return _UNSUPPORTED
    return _BAD_CHECKSUM if re.search("crc|checksum", message, re.IGNORECASE) else "it is damaged or cut short"


def _unreachable_error(archive_format: str, last: NamedFile | None) -> UnreadableFileError:
    if last and last.fault in (ENCRYPTED, _UNSUPPORTED):
        return UnreadableFileError(last.fault)
    lost = "" if archive_format in _COMPRESSIONS else ", so not all of its files can be reached"
    return UnreadableFileError(f"the {archive_format} archive is damaged or cut short{lost}")


def _with_rar_faults(entries: list[NamedFile | None], headers: list[RarEntry]) -> list[NamedFile | None]:
    """Verifies each member against its header, since libarchive misses a wrong checksum on one that is stored."""
    if len(entries) != len(headers):
        raise _unreachable_error("rar", None)

    def checked(entry: NamedFile, header: RarEntry) -> NamedFile:
        if header.is_encrypted:
            return replace(entry, fault=ENCRYPTED)
        return entry if entry.fault or header.matches(entry.file) else replace(entry, fault=_BAD_CHECKSUM)

    return [entry and checked(entry, header) for entry, header in zip(entries, headers, strict=True)]
