"""Reads the Avro files that Event Hubs Capture writes, in which each event's body holds JSON."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import fastavro

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .json_rows import JsonRowParser, json_values
from .rows import FileRows, ParsedRow, spool_rows
from .text_files import codec_name


def read_capture_rows(file: Path, contract: Contract, scratch: Path) -> FileRows:
    """Reads a Capture file. An event may hold several rows, and a row's place is its event's number."""
    rows = spool_rows(_parse_events(file, contract), contract, scratch, "application/avro")
    return replace(rows, place_unit="event")


def _parse_events(file: Path, contract: Contract) -> Iterator[ParsedRow]:
    parser = JsonRowParser(contract)
    codec = codec_name(contract)
    for number, body in enumerate(_event_bodies(file), 1):
        try:
            text = body.decode(codec)
            rows = [parser.from_value(number, original, value) for _, original, value in json_values(text)]
        except (ValueError, RecursionError):
            yield ParsedRow(number, body.decode(errors="backslashreplace"), [], "the event's body is not valid JSON")
            continue
        if rows:
            yield from rows
        else:
            yield ParsedRow(number, text, [], "the event's body is empty")


def _event_bodies(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        try:
            events: Any = fastavro.reader(stream)
            for event in events:
                if not (isinstance(event, dict) and "Body" in event and isinstance(event["Body"], bytes | None)):
                    raise UnreadableFileError(
                        "it is Avro, but not from Event Hubs Capture: its records have no Body of bytes"
                    )
                yield event["Body"] or b""
        except UnreadableFileError:
            raise
        except Exception:  # fastavro has no error class of its own
            raise UnreadableFileError(
                "the Avro file is damaged, cut short or compressed in an unsupported way"
            ) from None


def is_capture_file(file: Path) -> bool:
    """Says whether an Avro file has the schema of Event Hubs Capture. One whose header can't be read has not."""
    with file.open("rb") as stream:
        try:
            schema: Any = fastavro.reader(stream).writer_schema
            names = {field["name"] for field in schema["fields"]}
        except (OSError, MemoryError):
            raise
        except Exception:  # fastavro has no error class of its own
            return False
    return names >= {"SequenceNumber", "Offset", "EnqueuedTimeUtc", "Body"}


def read_capture(database: Database, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Yields the ways to read a Capture file."""
    yield read_capture_rows(file, contract, scratch)
