"""Picks the reader for a file by what is in it.

A reader is imported only for a file that needs it, since the libraries are slow to load.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .delimited import read_delimited
from .file_kinds import AVRO, ORC, PARQUET, XLS, XLSB, XLSX, FileKind, binary_kind
from .rows import FileRows
from .text_files import HOLDS_NUL_BYTES, open_text

_START_CHARACTERS = 65536
_SPARK_PART = re.compile(r"(^|/)part-[0-9]{5}[^/]*\.(csv|json)$")


def read_attempts(database: Database, name: str, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Yields the ways to read a file, quickest first. The caller takes the first whose query gives all its rows."""
    if not file.stat().st_size and _SPARK_PART.search(name):  # Spark writes one for a partition with no rows
        values = "".join(f", NULL::VARCHAR AS v{index}" for index in range(len(contract.properties)))
        yield FileRows(f"SELECT NULL::VARCHAR AS fault{values} LIMIT 0", lambda _: iter(()), 0, "text/plain")
        return
    if kind := binary_kind(file):
        yield from _read_binary(kind, database, file, contract, scratch)
        return
    with file.open("rb") as stream:
        start = stream.read(64)
    suffix = Path(name).suffix.lower()
    # XML declares its own encoding, so it is told by its bytes: `<`, after any byte order mark, in UTF-8 or UTF-16.
    start = start.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"").lstrip()
    if start.startswith(b"<?xml") or (start.startswith(b"<") and suffix not in (".csv", ".tsv")):
        if suffix == ".xls" and not start.startswith(b"<?xml"):
            raise UnreadableFileError("it is an HTML page, which is not supported: save it as xlsx or CSV")
        from .xml_rows import read_xml

        yield from read_xml(database, file, contract, scratch)
    elif _is_json(suffix, _first_character(file, contract)):
        from .json_rows import read_json

        yield from read_json(database, name, file, contract, scratch)
    else:
        yield from read_delimited(database, file, contract, scratch)


def _read_binary(
    kind: FileKind, database: Database, file: Path, contract: Contract, scratch: Path
) -> Iterator[FileRows]:
    if kind == AVRO:
        from .avro import is_capture_file, read_capture

        if is_capture_file(file):
            yield from read_capture(database, file, contract, scratch)
            return
    if kind in (PARQUET, ORC, AVRO):
        from .parquet import read_typed_file

        yield read_typed_file(kind, database, file, contract, scratch)
    elif kind in (XLSX, XLSB, XLS):
        from .excel.workbook_rows import read_workbook

        yield read_workbook(kind, database, file, contract, scratch)
    else:
        raise UnreadableFileError(f"it is {kind.name}, which is not supported: {kind.advice}")


def _first_character(file: Path, contract: Contract) -> str:
    """Returns the first character that is not white space. Refuses a file that is empty or is not text."""
    with file.open("rb") as raw:
        if raw.read(3) == BOM_UTF8 and (encoding := contract.file_format.encoding) != "utf-8":
            raise UnreadableFileError(f"it starts as a UTF-8 file does, and the contract declares {encoding}")
    with open_text(file, contract) as stream:
        start = stream.read(_START_CHARACTERS).lstrip()
    if not start:
        raise UnreadableFileError("the file is empty")
    if "\0" in start:
        raise UnreadableFileError(HOLDS_NUL_BYTES)
    return start[0]


def _is_json(suffix: str, first_character: str) -> bool:
    if suffix in (".json", ".jsonl", ".ndjson"):
        return True
    return first_character in "[{" and suffix not in (".csv", ".tsv")
