"""Damages a file of each binary format at random. It must be read or rejected, and never stop the job."""

import gzip
import os
import random
import zipfile

import pyarrow as pa
import pytest

from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.archives import unpack
from tests.processing.readers.sample_files import avro, xlsx, zipped
from tests.processing.readers.test_archives import DATA, TWO_FILES, packed_by_libarchive, rar4, rar5, tarred
from tests.processing.readers.test_excel import xls
from tests.processing.readers.test_orc_and_plain_avro import orc_file
from tests.processing.readers.test_parquet import parquet_file

SCALE = int(os.environ.get("LAKEZONE_FUZZ_SCALE", "1"))
ROWS = [(n, f"name {n}") for n in range(40)]
NAMES = [name for _, name in ROWS]
ARCHIVES = {  # each has a checksum over its members, with their count
    "zip": (zipped(TWO_FILES), 2),
    "stored zip": (zipped(TWO_FILES, zipfile.ZIP_STORED), 2),
    "rar4": (rar4(TWO_FILES), 2),
    "rar5": (rar5(TWO_FILES), 2),
    "7z": (packed_by_libarchive("7zip", block_size=0), 1),
    "tgz": (gzip.compress(tarred(), mtime=0), 1),
}
FILES = {
    "xlsx": xlsx(["id", "x"], *ROWS),
    "xls": xls(["id", "x"], *ROWS),
    "parquet": parquet_file(NAMES, pa.string()),
    "orc": orc_file({"id": range(40), "x": NAMES}),
    "avro": avro({"id": "long", "x": "string"}, [{"id": n, "x": name} for n, name in ROWS]),
}


def damaged_copies(content, count):
    """Yields copies, a third of them cut short and the others with changed bytes. The first bytes are kept."""
    chance = random.Random(16)
    for number in range(count * SCALE):
        copy = bytearray(content)
        if number % 3 == 0:
            del copy[chance.randrange(8, len(copy)) :]
        for _ in range(number % 3):
            copy[chance.randrange(8, len(copy))] = chance.choice((0, 255, chance.randrange(256)))
        yield bytes(copy)


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_damaged_archive_changes_and_loses_no_member_in_silence(workdir, name):
    content, member_count = ARCHIVES[name]
    for copy in damaged_copies(content, 150):
        try:
            members = unpack("d", workdir.write("d", copy), workdir.path)
        except UnreadableFileError:
            continue
        assert len(members) == member_count
        assert all(member.fault or member.file.read_bytes() == DATA for member in members)


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_never_stops_the_job(workdir, name):
    contract = workdir.contract("name: id, logicalType: integer", "name: x, logicalType: string")
    assert workdir.process(FILES[name], contract).accepted == ROWS

    outcomes = [workdir.process(copy, contract, "d") for copy in damaged_copies(FILES[name], 15)]

    assert any(outcome.causes for outcome in outcomes)
    if name == "xlsx":  # the others need not have checksums
        assert all(outcome.causes or outcome.accepted == ROWS for outcome in outcomes)
