"""Reads JSON and JSON Lines. Numbers stay as they were written, and never pass through a float."""

import mmap
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path

import pyarrow

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .field_names import FieldMatcher, rows_at_advice
from .field_spool import FieldSpool, batch_bytes, batch_rows
from .json_batches import AFTER_A_ROW, BatchParser, TextBatch, count_valid, text_array
from .json_document import (
    InvalidJsonError,
    JsonBytes,
    JsonDocument,
    RowsNotFoundError,
    Run,
    clipped_row,
    likeliest_path,
)
from .json_members import compute, int32
from .json_parser import NOT_JSON
from .limits import MAX_ROW_BYTES, MIB
from .rows import FileRows
from .text_files import open_text

MAX_DOCUMENT_BYTES = 1536 * MIB  # what the temporary disk of the default job can take

_LINES_SAMPLED = 200
_LINE_END = re.compile(rb"[\r\n]|\Z")
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def read_json(database: Database, name: str, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Reads JSON Lines, where a bad line costs only itself, or a JSON document, which must be valid as a whole."""
    file = _in_utf_8(file, contract, scratch)
    matcher = FieldMatcher(contract, "a key")
    rows_at = contract.file_format.rows_at
    with _mapped(file) as data, FieldSpool(matcher, scratch, [pyarrow.int64(), pyarrow.int32()]) as spool:
        start = _start_of_text(data)
        if not rows_at:
            _refuse_an_envelope(data, matcher)
        is_lines = not rows_at and _is_json_lines(name, data[start : start + MAX_ROW_BYTES])
        if is_lines:
            batches = map(_without_blank_lines, _line_batches(data, len(contract.properties)))
        elif len(data) > MAX_DOCUMENT_BYTES:
            raise UnreadableFileError(f"one JSON document may hold {MAX_DOCUMENT_BYTES // MIB:,} MiB: split it")
        else:
            document = JsonDocument(data, start, lambda texts: count_valid(database, text_array(texts, AFTER_A_ROW)))
            batches = _batches(document.runs(rows_at), len(contract.properties))
        with _explained_errors(data, matcher):
            for batch in BatchParser(database, matcher).parse(batches):
                texts, offsets, _ = batch.source
                for row, fault in batch.faults.items():
                    if fault == NOT_JSON and not is_lines:
                        JsonDocument(data, offsets[row].as_py()).skip_value()  # which raises, and says where
                spool.write(batch.columns(), [offsets, compute.binary_length(texts)])
                _release(data)

    def originals(indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        with _mapped(file) as data:
            line, previous_offset = 1, 0
            for offset, length in spool.origins(indexes):
                line += _count_line_ends(data, previous_offset, offset)
                previous_offset = offset
                yield line, data[offset : offset + length].decode(errors="ignore")

    yield spool.file_rows(database, originals, "application/jsonl" if is_lines else "application/json", "line")


def _in_utf_8(file: Path, contract: Contract, scratch: Path) -> Path:
    if contract.file_format.encoding == "utf-8":
        return file
    copy = scratch / "utf-8.json"
    with open_text(file, contract) as source, copy.open("w", encoding="utf-8", newline="") as target:
        shutil.copyfileobj(source, target)
    return copy


@contextmanager
def _mapped(file: Path) -> Iterator[JsonBytes]:
    if not file.stat().st_size:
        raise UnreadableFileError("the file is empty")
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _release(data: JsonBytes) -> None:
    """Lets go of the parts of the file that were read, so that they don't count as this process's memory."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)


def _start_of_text(data: JsonBytes) -> int:
    return len(BOM_UTF8) if data[: len(BOM_UTF8)] == BOM_UTF8 else 0


def _is_json_lines(name: str, start: bytes) -> bool:
    """Decides by the first two lines that are not blank, and then by the file's name."""
    sampled_lines = start.split(b"\n", _LINES_SAMPLED)[:_LINES_SAMPLED]
    first_lines = [line.rstrip() for line in sampled_lines if line.strip()][:2]
    starts_an_array = re.match(rb"\s*\[\s*[{\]]", b"".join(first_lines))
    if starts_an_array:
        return False
    has_object_on_one_line = any(line.startswith(b"{") and line.endswith(b"}") for line in first_lines)
    return has_object_on_one_line or name.lower().endswith((".jsonl", ".ndjson"))


def _refuse_an_envelope(data: JsonBytes, matcher: FieldMatcher) -> None:
    """Refuses a file of one object if something inside it looks more like the rows than the object itself does."""
    document = JsonDocument(data, _start_of_text(data))
    if not document.is_at(b"{"):
        return
    try:
        places = document.likely_rows(matcher)
    except (InvalidJsonError, RecursionError):
        return  # reading the rows finds that too
    own_keys = sum(place.known_keys for place in places if not place.path)
    for place in places if document.is_at_end else ():
        is_unused = matcher.field(place.path.partition(".")[0])[:2] == (None, False)
        if place.known_keys > own_keys and is_unused and (place.is_array or not own_keys):
            raise UnreadableFileError(f"its rows are inside an object: {rows_at_advice(likeliest_path(places))}")


@contextmanager
def _explained_errors(data: JsonBytes, matcher: FieldMatcher) -> Iterator[None]:
    """Turns what is wrong with a document into the cause for which it is rejected."""
    try:
        yield
    except InvalidJsonError as error:
        line = 1 + _count_line_ends(data, 0, error.offset)
        line_start = max(data.rfind(b"\n", 0, error.offset) + 1, _start_of_text(data))
        parts = _parts(data, line_start, error.offset)
        column = 1 + sum(len(part.translate(None, _CONTINUATION_BYTES)) for part in parts)
        raise UnreadableFileError(f"it is not valid JSON at line {line}, column {column}: {error}") from None
    except RecursionError:
        raise UnreadableFileError("its JSON is nested too deeply") from None
    except RowsNotFoundError as error:
        rows_at, advice = matcher.contract.file_format.rows_at, ""
        with suppress(InvalidJsonError, RecursionError):
            path = likeliest_path(JsonDocument(data, _start_of_text(data)).likely_rows(matcher))
            if path not in (None, rows_at):
                advice = f": {rows_at_advice(path)}" if path else ": remove rowsAt, since the rows are at the top"
        raise UnreadableFileError(f"its {rows_at!r}, which rowsAt names, {error}{advice}") from None


def _line_batches(data: JsonBytes, width: int) -> Iterator[TextBatch]:
    """Yields the lines, in batches in which a row's place is its offset in the file."""
    start, most_rows = _start_of_text(data), batch_rows(width)
    while start < len(data):
        chunk = data[start : start + batch_bytes(width)]
        if start + len(chunk) == len(data):
            chunk += b"\n"
        if length := max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1:
            # A CRLF becomes two line ends, which keeps the offsets. The empty line between them is dropped later.
            lines = compute.split_pattern(text_array([chunk[: length - 1].replace(b"\r", b"\n")]), "\n").flatten()
        else:
            length = next(_LINE_END.finditer(data, start)).end() - start
            lines = text_array([clipped_row(data, start, start + length)], "\r\n")
        sizes = compute.add(compute.binary_length(lines).cast(pyarrow.int64()), 1)
        offsets = compute.subtract(compute.cumulative_sum(sizes, start=start), sizes)
        for first in range(0, len(lines), most_rows):
            yield TextBatch(lines.slice(first, most_rows), offsets.slice(first, most_rows))
        start += length


def _batches(runs: Iterable[Run], width: int) -> Iterator[TextBatch]:
    """Gathers runs into batches, in which a row's place is its offset in the file."""
    texts: list[bytes] = []
    offsets: list[int] = []
    size, most_rows = 0, batch_rows(width)

    def gathered() -> Iterator[TextBatch]:
        for first in range(0, len(texts), most_rows):
            rows = slice(first, first + most_rows)
            yield TextBatch(text_array(texts[rows], AFTER_A_ROW), pyarrow.array(offsets[rows], pyarrow.int64()))

    for run in runs:
        texts += run.texts
        offsets += accumulate(map(len, run.texts), initial=run.offset)
        size += offsets.pop() - run.offset
        if size > batch_bytes(width):
            yield from gathered()
            texts, offsets, size = [], [], 0
    yield from gathered()


def _without_blank_lines(batch: TextBatch) -> TextBatch:
    is_blank = compute.or_(
        compute.equal(compute.binary_length(batch.texts), int32(0)), compute.utf8_is_space(batch.texts)
    )
    if not is_blank.true_count:
        return batch
    is_clipped = compute.greater(compute.binary_length(batch.texts), MAX_ROW_BYTES)
    is_row = compute.or_(compute.invert(is_blank), is_clipped)
    return TextBatch(batch.texts.filter(is_row), batch.places.filter(is_row))


def _count_line_ends(data: JsonBytes, start: int, end: int) -> int:
    count, ends_in_return = 0, False
    for part in _parts(data, start, end):
        count += part.count(b"\n") - (ends_in_return and part.startswith(b"\n"))
        if b"\r" in part:
            count += part.count(b"\r") - part.count(b"\r\n")
        ends_in_return = part.endswith(b"\r")
    return count


def _parts(data: JsonBytes, start: int, end: int) -> Iterator[bytes]:
    for offset in range(start, end, MIB):
        yield data[offset : min(offset + MIB, end)]
    if start // (16 * MIB) != end // (16 * MIB):
        _release(data)
