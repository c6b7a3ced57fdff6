"""Reads the Avro files that Event Hubs Capture writes, in which each event's body holds JSON."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import fastavro
import pyarrow

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .field_names import FieldMatcher
from .field_spool import FieldSpool, batch_bytes, batch_rows
from .json_batches import AFTER_A_ROW, BatchParser, TextBatch, invalid_rows, text_array
from .json_document import InvalidJsonError, JsonDocument, RowsNotFoundError
from .json_members import compute
from .json_parser import NOT_JSON
from .limits import MIB
from .rows import FileRows

MAX_BODIES_BYTES = 1024 * MIB  # Capture starts a new file after 500 MB at the most

_BODY_NOT_JSON = "the event's body is not valid JSON"
_ANOTHER_VALUE = r"\}\s*[{\[]"
_find_another_value = re.compile(_ANOTHER_VALUE.encode()).search
_BYTES_FOR_AN_EVENT = 32  # counted beside its body, so that a flood of empty events meets the limits too


class _Rows(NamedTuple):
    """The rows of some events. A body that can't be split into rows counts as one row, with a fault."""

    texts: list[bytes]
    events: list[int]
    faults: dict[int, str]  # by the event's number


def is_capture_file(file: Path) -> bool:
    """Says whether an Avro file holds events, as Capture and IoT Hub write them. One with a damaged header does not."""
    with file.open("rb") as stream:
        try:
            schema: Any = fastavro.reader(stream).writer_schema
            types = {field["name"]: field["type"] for field in schema["fields"]}
        except (OSError, MemoryError):
            raise
        except Exception:  # fastavro has no error class of its own
            return False
    return "EnqueuedTimeUtc" in types and types.get("Body") in ("bytes", ["null", "bytes"], ["bytes", "null"])


def read_capture(database: Database, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Reads a Capture file. An event may hold several rows, and a row's place is its event's number."""
    matcher = FieldMatcher(contract, "a key")
    with FieldSpool(matcher, scratch, [pyarrow.int64(), pyarrow.string()]) as spool:
        for batch in BatchParser(database, matcher).parse(_batches(database, file, contract)):
            batch.faults.update({row: _BODY_NOT_JSON for row, fault in batch.faults.items() if fault == NOT_JSON})
            spool.write(batch.columns(), [batch.source.places, batch.source.texts])
    yield spool.file_rows(database, spool.origins, "application/avro", "event")


def _batches(database: Database, file: Path, contract: Contract) -> Iterator[TextBatch]:
    width = len(contract.properties)
    for bodies in _body_batches(file, batch_bytes(width)):
        rows = _one_row_each(bodies, contract) or _split_bodies(bodies, contract, broken_events=set())
        texts = text_array(rows.texts)
        if len(rows.texts) > len(bodies) or contract.file_format.rows_at:  # one bad row spoils the whole of its body
            broken_events = {rows.events[row] for row in invalid_rows(database, texts)} - rows.faults.keys()
            if broken_events:
                rows = _split_bodies(bodies, contract, broken_events)
                texts = text_array(rows.texts)
        for first in range(0, len(texts), most_rows := batch_rows(width)):
            events = rows.events[first : first + most_rows]
            faults = {row: rows.faults[event] for row, event in enumerate(events) if event in rows.faults}
            yield TextBatch(texts.slice(first, most_rows), pyarrow.array(events, pyarrow.int64()), faults)


def _one_row_each(bodies: dict[int, bytes], contract: Contract) -> _Rows | None:
    """Returns the bodies as they are, if each is plainly one object."""
    if contract.file_format.rows_at or contract.file_format.encoding != "utf-8":
        return None
    texts = list(bodies.values())
    try:
        needs_splitting = compute.match_substring_regex(text_array(texts), rf"^[^{{]|^$|{_ANOTHER_VALUE}")
    except UnicodeError:
        return None
    return None if needs_splitting.true_count else _Rows(texts, list(bodies), {})


def _split_bodies(bodies: dict[int, bytes], contract: Contract, broken_events: set[int]) -> _Rows:
    rows = _Rows([], [], {})
    encoding, rows_at = contract.file_format.encoding, contract.file_format.rows_at
    for number, body in bodies.items():
        fault, texts = _BODY_NOT_JSON, []
        try:
            text = body if encoding == "utf-8" and body.isascii() else body.decode(encoding).encode()
            if number not in broken_events:
                texts, fault = _row_texts(text.removeprefix(BOM_UTF8), rows_at), "the event's body is empty"
        except (UnicodeError, InvalidJsonError, RecursionError):
            pass
        except RowsNotFoundError as error:
            fault = f"the body's {rows_at!r}, which rowsAt names, {error}"
        if not texts:
            rows.faults[number] = fault
            texts = [body.decode(errors="backslashreplace").encode()]
        rows.texts.extend(texts)
        rows.events.extend([number] * len(texts))
    return rows


def _row_texts(body: bytes, rows_at: str | None) -> list[bytes]:
    if not rows_at and body.startswith(b"{") and not _find_another_value(body):
        return [body]
    trailing = AFTER_A_ROW.encode()
    return [text.rstrip(trailing) for run in JsonDocument(body).runs(rows_at) for text in run.texts]


def _body_batches(file: Path, most_bytes: int) -> Iterator[dict[int, bytes]]:
    """Yields the bodies of the events, a batch at a time, by each event's number."""
    bodies: dict[int, bytes] = {}
    size, end_of_batch, codec = 0, most_bytes, "null"
    with file.open("rb") as stream:
        try:
            events: Any = fastavro.reader(stream)
            codec = events.codec
            for number, event in enumerate(events, 1):
                body = bodies[number] = event["Body"] or b""
                size += len(body) + _BYTES_FOR_AN_EVENT
                if size > MAX_BODIES_BYTES:
                    raise UnreadableFileError(f"its rows pass the size limit of {MAX_BODIES_BYTES // MIB:,} MiB")
                if size > end_of_batch:
                    yield bodies
                    bodies, end_of_batch = {}, size + most_bytes
        except (UnreadableFileError, OSError, MemoryError):
            raise
        except Exception:  # fastavro has no error class of its own
            if codec == "lz4":
                raise UnreadableFileError(f"it is Avro that is compressed with {codec}: use deflate") from None
            raise UnreadableFileError("the Avro file is damaged or cut short") from None
    yield bodies
