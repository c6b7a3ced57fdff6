import bz2
import gzip
import io
import struct
import sys
import tarfile
import zipfile
from zlib import crc32

import pytest

from lakezone.processing.errors import ProcessingError
from lakezone.processing.readers import archives
from lakezone.processing.readers.rar_headers import RarEntry
from tests.processing.helpers import CLEAN_CSV, CLEAN_ROWS, HEADER
from tests.processing.readers.sample_files import zipped
from tests.support.tools import needs_libarchive

libarchive = needs_libarchive()
DATA = CLEAN_CSV.encode()


def tarred(name="./a.csv", **fields):
    member = tarfile.TarInfo(name)
    for key, value in (fields or {"size": len(DATA)}).items():
        setattr(member, key, value)
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(DATA))
    return stream.getvalue()


def packed_by_libarchive(*kind, **options):
    with libarchive.custom_writer((stream := io.BytesIO()).write, *kind, **options) as archive:
        archive.add_file_from_memory("a.csv", len(DATA), DATA)
    return stream.getvalue()


def rar4(names=("a.csv",), flags=0):
    """No free tool writes RAR, so these store files as the format's notes describe."""

    def block(kind, flags, body):
        header = struct.pack("<BHH", kind, flags, len(body) + 7) + body
        return struct.pack("<H", crc32(header) & 0xFFFF) + header

    file = struct.pack("<IIBIIBBHI", len(DATA), len(DATA), 3, crc32(DATA), 0, 20, 0x30, 5, 0o100644)
    files = b"".join(block(0x74, 0x8000, file + name.encode()) + DATA for name in names)
    return b"Rar!\x1a\x07\0" + block(0x73, flags, bytes(6)) + files + block(0x7B, 0, b"")


def rar5(names=("a.csv",), extra=b""):
    def block(body):
        return struct.pack("<I", crc32(bytes([len(body)]) + body)) + bytes([len(body)]) + body

    size = bytes([len(DATA) & 0x7F | 0x80, len(DATA) >> 7])
    start = bytes([2, 3, len(extra)]) if extra else b"\2\2"
    file = start + size + b"\4" + size + b"\x20" + struct.pack("<I", crc32(DATA)) + b"\0\0\5"
    files = b"".join(block(file + name.encode() + extra) + DATA for name in names)
    return b"Rar!\x1a\x07\1\0" + block(b"\1\0\0") + files + block(b"\5\0\0")


def flipped(content):
    """Changes one digit in the first member."""
    return content.replace(b"19.99", b"19.98", 1)


def with_first_entry(content, offset, value):
    """Sets a field of a zip archive's first entry, by its offset in the entry's own header."""
    content, listed = bytearray(content), content.index(b"PK\1\2") + 2
    content[offset] = content[listed + offset] = value
    return bytes(content)


def nested_zips(depth):
    return zipped({"inner": nested_zips(depth - 1)}) if depth else DATA


GOOD_ARCHIVES = {
    "a.zip": zipped({"dossier é/a.csv": DATA, "__MACOSX/._a.csv": b"\0", ".DS_Store": b"\0", "empty/": b""}),
    "a.tar": tarred(),
    "a.tgz": gzip.compress(tarred()),
    "a.csv.gz": gzip.compress(DATA[:50]) + gzip.compress(DATA[50:]),
    "a.csv.bz2": bz2.compress(DATA),
    "joined.bz2": bz2.compress(DATA[:50]) + bz2.compress(DATA[50:]) + bytes(100),
    "a.7z": packed_by_libarchive("7zip"),
    "a.tar.lz": packed_by_libarchive("ustar", "lzip"),
    "a.tar.xz": packed_by_libarchive("ustar", "xz"),
    "a.tar.zst": packed_by_libarchive("ustar", "zstd", block_size=0),
    "4.rar": rar4(),
    "5.rar": rar5(),
    "misnamed.csv": nested_zips(archives.MAX_DEPTH),
}
BAD_ARCHIVES = {
    "up": (zipped({"a.csv": DATA, "../a.csv": DATA}), "escapes"),
    "windows": (zipped({"..\\a.csv": DATA}), "escapes"),
    "absolute": (tarred("/a.csv"), "escapes"),
    "symlink": (tarred(type=tarfile.SYMTYPE, linkname="other"), "link"),
    "hard link": (tarred(type=tarfile.LNKTYPE, linkname="other"), "link"),
    "deep": (nested_zips(archives.MAX_DEPTH + 1), "depth limit"),
    "ratio": (gzip.compress(bytes(40 * archives.MIB)), "ratio limit"),
    "cut gzip": (gzip.compress(DATA)[:-12], "damaged"),
    "cut zip": (zipped({"a.csv": DATA})[:90], "damaged"),
    "cut zip at a member": (zipped({"a.csv": DATA, "b.csv": DATA}).rpartition(b"PK\3\4")[0], "damaged"),
    "flipped zip": (zipped({"a.csv": DATA}, zipfile.ZIP_STORED).replace(b"19.99", b"19.98"), "damaged"),
    "flipped gzip": (gzip.compress(DATA, 0).replace(b"19.99", b"19.98"), "checksum"),
    "bzip2 with a bad second part": (bz2.compress(DATA) + b"X" + bz2.compress(DATA)[1:], "more follows"),
    "lzip with a cut second part": (packed_by_libarchive("raw", "lzip", block_size=0) + b"LZIP", "more follows"),
    "cut rar": (rar5()[:-40], "damaged"),
    "flipped 7z": (packed_by_libarchive("7zip", options="compression=store").replace(b"19.99", b"19.98"), "damaged"),
    "password": (packed_by_libarchive("zip", options="zip:encryption=zipcrypt", passphrase="secret"), "password"),
    "flipped rar 4": (flipped(rar4()), "checksum"),
    "flipped rar 5": (flipped(rar5()), "checksum"),
    "rar 5 with a wrong hash": (rar5(extra=b"\x22\2\0" + bytes(32)), "checksum"),
    "rar cut at a member": (rar5()[:-8], "not all of its files can be reached"),
    "rar volume": (rar4(flags=1), "one volume"),
    "rar with a password": (rar5(extra=b"\1\1"), "password"),
    "tar cut at a member": (tarred()[:1024], "not all of its files can be reached"),
    "tar with a wiped header": (tarred()[:1024] + bytes(1024) + tarred(), "more follows"),
    "tar with a bad header": (tarred()[:1024] + tarred().replace(b"a.csv", b"b.csv"), "not all of its files"),
    "flipped tgz": (flipped(gzip.compress(tarred(), 0)), "checksum"),
    "cut zstd": (packed_by_libarchive("raw", "zstd", block_size=0)[:-2], "damaged"),
    "empty": (zipped({}), "no files"),
}
TWO_FILES = {"a.csv": DATA, "b.csv": DATA}
ONE_BAD_MEMBER = {
    "flipped": (flipped(zipped(TWO_FILES, zipfile.ZIP_STORED)), "checksum"),
    "not deflate": (with_first_entry(zipped(TWO_FILES, zipfile.ZIP_STORED), 8, 8), "damaged"),
    "encrypted": (with_first_entry(zipped(TWO_FILES), 6, 1), "password"),
    "deflate64": (with_first_entry(zipped(TWO_FILES), 8, 9), "method that is not supported"),
    "rar 4": (flipped(rar4(TWO_FILES)), "checksum"),
    "rar 5": (flipped(rar5(TWO_FILES)), "checksum"),
    "inner zip": (zipped({"a.csv": zipped(TWO_FILES)[:-30], "b.csv": DATA}), "not all of its files can be reached"),
    "inner gzip": (zipped({"a.csv": flipped(gzip.compress(DATA, 0)), "b.csv": DATA}), "checksum"),
}


@pytest.mark.parametrize("case", ONE_BAD_MEMBER)
def test_one_unreadable_member_is_rejected_alone_by_its_name(workdir, case):
    content, cause = ONE_BAD_MEMBER[case]

    outcome = workdir.process(content, name="d")

    assert outcome.accepted == CLEAN_ROWS and cause in outcome.causes[0]
    assert [(file["name"], "rejected" in file) for file in outcome.record["files"]] == [
        ("d/b.csv", False),
        ("d/a.csv", True),
    ]


def test_the_hash_of_rar_5_is_blake2sp(workdir):
    of_nothing = bytes.fromhex("dd0e891776933f43c7d032b08a917e25741f8aa9a12c12e1cac8801500f2ca4f")

    assert RarEntry(None, of_nothing).matches(workdir.write("empty", b""))
    assert not RarEntry(None, of_nothing).matches(workdir.write("one", b"1"))


@pytest.mark.parametrize("name", GOOD_ARCHIVES)
def test_an_archive_gives_the_plain_files_result(workdir, name):
    outcome = workdir.process(GOOD_ARCHIVES[name], name=name)

    assert (outcome.causes, outcome.accepted) == ([], CLEAN_ROWS)


@pytest.mark.parametrize("case", BAD_ARCHIVES)
def test_a_bad_archive_is_refused_whole(workdir, case):
    content, cause = BAD_ARCHIVES[case]

    outcome = workdir.process(content, name="delivery")

    assert outcome.record["rows_read"] == 0 and cause in outcome.causes[0]
    assert outcome.error_file(".rejected").read_bytes() == content


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", len(DATA) + 1), ("MAX_MEMBERS", 1)])
def test_limits_count_all_members_together(workdir, monkeypatch, limit, value):
    monkeypatch.setattr(archives, limit, value)

    assert not workdir.process(zipped({"a": DATA})).causes
    assert "limit" in workdir.process(zipped({"a": DATA, "b": DATA})).causes[0]


def test_a_compressed_member_is_one_entry(workdir, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 1)

    assert workdir.process(zipped({"a.gz": gzip.compress(DATA)})).accepted == CLEAN_ROWS


def test_members_share_their_keys_and_a_bad_one_spares_the_others(workdir):
    irregular = f"{HEADER}\n\n3,again,,,,,\n4,new,,,,,\n"

    outcome = workdir.process(zipped({"a.csv": DATA, "notes.pdf": b"%PDF\0", "b.csv": irregular}), name="d.zip")

    assert [row[0] for row in outcome.accepted] == [1, 2, 3, 4]
    assert [row[:2] for row in outcome.rejected] == [(3, "3,again,,,,,")]
    assert [(file["name"], file.get("rows_rejected")) for file in outcome.record["files"]] == [
        ("d.zip/a.csv", 0),
        ("d.zip/b.csv", 1),
        ("d.zip/notes.pdf", None),
    ]


def test_without_the_system_library_the_error_says_what_to_install(workdir, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("libarchive")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setenv("LIBARCHIVE", str(workdir.path / "missing.so"))

    with pytest.raises(ProcessingError, match="apt-get install"):
        workdir.process(GOOD_ARCHIVES["a.zip"])
    assert workdir.process(DATA).accepted == CLEAN_ROWS
