"""Reads a file of a FHIR bulk export, one line at a time, and flattens the resources of a view's type."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow

from lakezone.contracts.contract import Contract
from lakezone.fhir.errors import ResourceError
from lakezone.fhir.moments import sortable_instant
from lakezone.fhir.properties import column_indexes
from lakezone.fhir.values import parse_json, to_json, to_text
from lakezone.fhir.view import Row, View
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .field_spool import ArrowFile, batch_rows
from .file_kinds import binary_kind
from .json_parser import NOT_JSON
from .limits import MAX_ROW_BYTES, MIB
from .rows import BLANK_LINE, FileRows

MAX_RESOURCE_BYTES = 32 * MIB  # one may hold an attachment
_BATCH_BYTES = 4 * MIB
_VERSION_DIGITS = 20
_FIRST_KEY = re.compile(rb'\s*\{\s*"resourceType"\s*:\s*"([A-Za-z]+)"')
_HALF_A_CHARACTER = re.compile(rb"\\u[dD][89a-fA-F]")
# The entries of any other Bundle, such as a document, are copies that were made at the time.
_BUNDLES_OF_RESOURCES = ("batch", "transaction", "searchset", "history", "collection")
_ORIGIN_TYPES = {
    **dict.fromkeys(("entry", "line", "start", "length"), pyarrow.int64()),
    **dict.fromkeys(("id", "version"), pyarrow.string()),
    "has_row": pyarrow.bool_(),
}
_view_numbers = count()


class ListedFiles(NamedTuple):
    """What an export's manifest lists of one resource type."""

    files: int
    resources: int | None


@dataclass(frozen=True)
class ExportFile:
    # A resource that gives no row has a blank one, since it still takes the place of its earlier version.
    rows: FileRows
    origins: str  # a DuckDB view with the `entry`, `line`, `id`, `version` and `has_row` of each of the rows
    manifest: ListedFiles | None


class _Flattened(NamedTuple):
    rows: list[Row]
    fault: str | None = None
    id: str | None = None
    version: str | None = None


def read_export(database: Database, file: Path, view: View, contract: Contract, scratch: Path) -> ExportFile:
    """Raises UnreadableFileError for a file that is not text. Any other fault costs only its own line."""
    with file.open("rb") as stream:
        start = stream.read(4096)
    if binary_kind(file) or b"\0" in start:
        raise UnreadableFileError("it is not NDJSON in UTF-8, which a dataset with a `view` needs")
    manifest = _read_manifest(file, view.resource) if b'"resourceType"' not in start else None
    names = ["fault", *(f"v{index}" for index in range(len(contract.properties)))]
    values = ArrowFile(scratch / "values.arrows", dict.fromkeys(names, pyarrow.string()))
    origins = ArrowFile(scratch / "origins.arrows", _ORIGIN_TYPES)
    with closing(values), closing(origins):
        entries = 0 if manifest else _spool(file, view, column_indexes(view, contract), values, origins)

    def originals(indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        with file.open("rb") as stream:
            for _, line, offset, length, *_ in origins.rows_at(indexes):
                stream.seek(offset)
                yield line, stream.read(min(length, MAX_ROW_BYTES)).rstrip(b"\r\n").decode(errors="ignore")

    name = f"export_{next(_view_numbers)}"
    database.register(name, values)
    database.register(f"{name}_origins", origins)
    # FHIR says how each type is written, so no format of the contract applies.
    typed = frozenset(range(len(contract.properties)))
    rows = FileRows(f"FROM {name}", originals, entries, "application/fhir+ndjson", typed)
    return ExportFile(rows, f"{name}_origins", manifest)


def _read_manifest(file: Path, resource_type: str) -> ListedFiles | None:
    if file.stat().st_size > MAX_RESOURCE_BYTES:
        return None
    with suppress(ValueError, RecursionError):
        match parse_json(file.read_text(encoding="utf-8-sig")):
            case {"transactionTime": str(), "output": list(output)}:
                own = (item for item in output if isinstance(item, dict) and item.get("type") == resource_type)
                counts = [item.get("count") for item in own]
                known = [number for number in counts if isinstance(number, int)]
                return ListedFiles(len(counts), sum(known) if known == counts else None)
    return None


def _lines(file: Path) -> Iterator[tuple[int, int, bytes]]:
    """Yields each line's number, its offset and its bytes. One that is too long is cut just above the limit."""
    with file.open("rb") as stream:
        offset = len(BOM_UTF8) if stream.read(len(BOM_UTF8)) == BOM_UTF8 else 0
        stream.seek(offset)
        for number in count(1):
            if not (line := stream.readline(MAX_RESOURCE_BYTES + 1)):
                return
            yield number, offset, line
            offset += len(line)
            while not line.endswith(b"\n") and (line := stream.readline(MIB)):
                offset += len(line)


def _spool(file: Path, view: View, indexes: list[int | None], values: ArrowFile, origins: ArrowFile) -> int:
    """Writes the file's rows in batches, and returns their count."""
    rows: list[Row] = []
    faults: list[str | None] = []
    places: list[tuple[Any, ...]] = []

    def write_batch() -> None:
        columns = list(zip(*rows, strict=True))
        texts = (_as_texts([None] * len(rows) if index is None else columns[index]) for index in indexes)
        values.write([faults, *texts])
        origins.write(list(map(list, zip(*places, strict=True))))
        for batch in (rows, faults, places):
            batch.clear()

    entries, size, most_rows = 0, 0, batch_rows(len(view.columns))
    own_type, no_values = f'"{view.resource}"'.encode(), [[None] * len(view.columns)]
    for number, offset, line in _lines(file):
        # Most lines of an export are of other types, and those need no parsing.
        if line.isspace() or (_starts_as_another_type(line, own_type)):
            continue
        if not (found := _flatten(line, view)):
            continue
        fault, has_row = found.fault or (None if found.rows else BLANK_LINE), bool(found.rows)
        for row in found.rows or no_values:
            rows.append(row)
            faults.append(fault)
            places.append((entries, number, offset, len(line), found.id, found.version, has_row))
            entries += 1
            size += len(line)
            if len(rows) >= most_rows or size >= _BATCH_BYTES:
                write_batch()
                size = 0
    if rows:
        write_batch()
    return entries


def _starts_as_another_type(line: bytes, own_type: bytes) -> bool:
    """A line that names the view's type anywhere is parsed all the same, since it may be two that have run together."""
    return own_type not in line and bool((match := _FIRST_KEY.match(line)) and match[1] != b"Bundle")


def _as_texts(values: Iterable[Any]) -> list[str | None]:
    return [value if value is None or value.__class__ is str else to_text(value) for value in values]


def _flatten(line: bytes, view: View) -> _Flattened | None:
    """Returns None for a resource of another type."""
    if len(line) > MAX_RESOURCE_BYTES:
        return _Flattened([], f"the line is longer than the limit of {MAX_RESOURCE_BYTES // MIB} MiB")
    try:
        resource = parse_json(line.decode())
        if _HALF_A_CHARACTER.search(line):
            to_json(resource).encode()  # which fails unless each has its other half
    except (ValueError, RecursionError):
        return _Flattened([], NOT_JSON)
    resource_type = resource.get("resourceType") if isinstance(resource, dict) else None
    if resource_type != view.resource:
        if not isinstance(resource_type, str):
            return _Flattened([], "the line is no FHIR resource: it has no resourceType")
        if resource_type == "Bundle" and resource.get("type") in _BUNDLES_OF_RESOURCES and _concerns(resource, view):
            return _Flattened([], f"the line is a Bundle with entries for {view.resource}, which is not unpacked")
        return None
    resource_id, version = resource.get("id"), None
    resource_id = resource_id if resource_id and isinstance(resource_id, str) else None
    try:
        if not resource_id:
            raise ResourceError("the resource has no id")
        version = _version_of(resource)
        return _Flattened(view.rows(resource), None, resource_id, version)
    except ResourceError as error:
        return _Flattened([view.readable_values(resource)], str(error), resource_id, version)


def _concerns(bundle: dict[str, Any], view: View) -> bool:
    for entry in entries if isinstance(entries := bundle.get("entry"), list) else ():
        match entry:
            case {"resource": {"resourceType": view.resource}}:
                return True
            case {"request": {"url": str(url)}} if url.startswith(f"{view.resource}/"):
                return True
    return False


def _version_of(resource: dict[str, Any]) -> str:
    """Returns text that sorts as the resource's versions do. A versionId that is no number says nothing of that."""
    meta = resource.get("meta") or {}
    if not isinstance(meta, dict):
        raise ResourceError("meta is not of the type Meta")
    updated, number = meta.get("lastUpdated"), str(meta.get("versionId"))
    instant = "" if updated is None else sortable_instant(str(updated))
    if instant is None:
        raise ResourceError("meta.lastUpdated is no instant, so it can't be told which version is the latest")
    is_a_number = number.isascii() and number.isdigit() and len(number) <= _VERSION_DIGITS
    return f"{instant} {number.zfill(_VERSION_DIGITS) if is_a_number else ''}"
