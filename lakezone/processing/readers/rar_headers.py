"""Reads the checksums in a RAR archive's headers, which libarchive doesn't hand out and doesn't always verify."""

import hashlib
import io
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from lakezone.processing.errors import UnreadableFileError

from .limits import MIB

_RAR4_MAGIC, _RAR5_MAGIC = b"Rar!\x1a\x07\0", b"Rar!\x1a\x07\1\0"
_MAX_HEADER_BYTES = 2 * MIB
_MAX_HEADERS = 100_000
ENCRYPTED = "it is encrypted with a password"
_VOLUME = "it is one volume of a RAR archive, which is not supported: send the archive as one file"


@dataclass(frozen=True)
class RarEntry:
    """What a header says of one file or folder."""

    crc32: int | None
    blake2sp: bytes | None = None
    is_encrypted: bool = False

    def matches(self, file: Path) -> bool:
        """Says whether an unpacked file has the header's checksums."""
        return (self.crc32 is None or self.crc32 == _crc32(file)) and (
            self.blake2sp is None or self.blake2sp == _blake2sp(file)
        )


def read_rar_entries(file: Path) -> list[RarEntry]:
    """Returns the entries in the archive's order. Raises UnreadableFileError unless the headers reach its end."""
    with file.open("rb") as stream:
        is_rar5 = stream.read(8) == _RAR5_MAGIC
        stream.seek(len(_RAR5_MAGIC if is_rar5 else _RAR4_MAGIC))
        try:
            return list((_rar5_entries if is_rar5 else _rar4_entries)(stream, file.stat().st_size))
        except (struct.error, IndexError, ValueError):
            raise UnreadableFileError(
                "the rar archive is damaged or cut short, so not all of its files can be reached"
            ) from None


def _rar4_entries(stream: BinaryIO, file_size: int) -> Iterator[RarEntry]:
    main, file, end = 0x73, 0x74, 0x7B
    is_volume, has_encrypted_headers, is_encrypted, is_large, has_data = 0x1, 0x80, 0x4, 0x100, 0x8000
    is_solid, stored = 0x10, 0x30
    for _ in range(_MAX_HEADERS):
        _, kind, flags, size = struct.unpack("<HBHH", stream.read(7))  # libarchive verifies these headers' checksums
        if size < 7:
            raise ValueError("the header is too short")
        header = stream.read(size - 7)
        if kind == end:
            return
        if kind == main and flags & (is_volume | has_encrypted_headers):
            raise UnreadableFileError(_VOLUME if flags & is_volume else ENCRYPTED)
        data_size = struct.unpack_from("<I", header)[0] if kind == file or flags & has_data else 0
        if kind == file:
            data_size += struct.unpack_from("<I", header, 25)[0] << 32 if flags & is_large else 0
            version, method = struct.unpack_from("<BB", header, 17)
            if flags & is_solid or (version < 29 and method != stored):
                raise UnreadableFileError(
                    "it is a solid RAR 4 archive, or RAR 2, which is not supported: use zip or RAR 5"
                )
            yield RarEntry(struct.unpack_from("<I", header, 9)[0], is_encrypted=bool(flags & is_encrypted))
        stream.seek(min(stream.tell() + data_size, file_size))
    raise ValueError("there are too many headers")


def _rar5_entries(stream: BinaryIO, file_size: int) -> Iterator[RarEntry]:
    main, file, encryption, end = 1, 2, 4, 5
    has_extra, has_data, is_volume = 0x1, 0x2, 0x1
    for _ in range(_MAX_HEADERS):
        (checksum,), start = struct.unpack("<I", stream.read(4)), stream.tell()
        size = min(_number(stream), _MAX_HEADER_BYTES) + stream.tell() - start
        stream.seek(start)
        content = stream.read(size)
        if zlib.crc32(content) != checksum:
            raise ValueError("the header's checksum does not match")
        header = io.BytesIO(content)
        _, kind, flags = _number(header), _number(header), _number(header)
        extra_size = _number(header) if flags & has_extra else 0
        data_size = _number(header) if flags & has_data else 0
        if kind == end:
            return
        if kind == encryption or (kind == main and _number(header) & is_volume):
            raise UnreadableFileError(ENCRYPTED if kind == encryption else _VOLUME)
        if kind == file:
            yield _rar5_file(header, content[max(size - extra_size, 0) :])
        stream.seek(min(stream.tell() + data_size, file_size))
    raise ValueError("there are too many headers")


def _rar5_file(header: BinaryIO, extra: bytes) -> RarEntry:
    has_time, has_crc32 = 0x2, 0x4
    encryption_record, hash_record = 1, 2
    flags, _, _ = _number(header), _number(header), _number(header)  # then its size and its attributes
    header.read(4 if flags & has_time else 0)
    crc32 = struct.unpack("<I", header.read(4))[0] if flags & has_crc32 else None
    records, stream = {}, io.BytesIO(extra)
    while stream.tell() < len(extra):
        record = io.BytesIO(stream.read(min(_number(stream), len(extra))))
        kind = _number(record)
        records[kind] = record.read()
    blake2sp = records[hash_record][1:33] if hash_record in records else None
    return RarEntry(crc32, blake2sp, encryption_record in records)


def _number(stream: BinaryIO) -> int:
    """Reads a number of seven bits a byte, in which the top bit says that another byte follows."""
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError("the number is too long")


def _crc32(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(MIB):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _blake2sp(file: Path) -> bytes:
    """Deals the file's blocks of 64 bytes out to eight BLAKE2s hashes, and hashes their results."""
    node = partial(hashlib.blake2s, fanout=8, depth=2, inner_size=32)
    leaves = [node(node_offset=index, last_node=index == 7) for index in range(8)]
    with file.open("rb") as stream:
        while chunk := stream.read(MIB):
            for index, leaf in enumerate(leaves):
                leaf.update(b"".join(chunk[start : start + 64] for start in range(index * 64, len(chunk), 512)))
    return node(b"".join(leaf.digest() for leaf in leaves), node_depth=1, last_node=True).digest()
