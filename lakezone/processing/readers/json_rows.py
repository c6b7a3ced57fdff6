"""Reads JSON and JSON Lines. Numbers stay as they were written, and never pass through a float."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from lakezone.contracts.contract import JSON_KINDS, Contract, normalized_name
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .columns import property_indexes
from .limits import MAX_ROW_BYTES, MIB
from .rows import FileRows, ParsedRow, spool_rows
from .text_files import open_text

MAX_DOCUMENT_BYTES = 256 * MIB
_LINES_SAMPLED = 200
_NOT_SPACE = re.compile(r"[^ \t\r\n]")


class JsonNumber(str):
    """A JSON number, as the text that it was written as."""


class JsonObject(list[tuple[str, Any]]):
    """A JSON object, as a list of keys and values, so that a key that it repeats can be seen."""


_DECODER = json.JSONDecoder(
    parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=JsonNumber, object_pairs_hook=JsonObject
)


def read_json_rows(name: str, file: Path, contract: Contract, scratch: Path) -> FileRows:
    """Reads JSON Lines, where a bad line costs only itself, or a JSON document, which must be valid as a whole."""
    parser = JsonRowParser(contract)
    with open_text(file, contract) as stream:
        start = stream.read(MAX_ROW_BYTES)
        stream.seek(0)
        if _is_json_lines(name, start):
            lines = enumerate(stream, 1)
            rows = (parser.from_text(number, line.rstrip("\r\n")) for number, line in lines if line.strip())
            return parser.with_column_set(spool_rows(rows, contract, scratch, "application/jsonl"))
        if file.stat().st_size > MAX_DOCUMENT_BYTES:
            raise UnreadableFileError(f"one JSON document may hold {MAX_DOCUMENT_BYTES // MIB} MiB: send JSON Lines")
        text = stream.read()
    try:
        return parser.with_column_set(spool_rows(_document_rows(text, parser), contract, scratch, "application/json"))
    except json.JSONDecodeError as error:
        raise UnreadableFileError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except RecursionError:
        raise UnreadableFileError("its JSON is nested too deeply") from None


def _is_json_lines(name: str, start: str) -> bool:
    """Decides by the first two lines that are not blank, and then by the file's name."""
    sampled_lines = start.split("\n", _LINES_SAMPLED)[:_LINES_SAMPLED]
    first_lines = [line for line in sampled_lines if line.strip()][:2]
    starts_an_array = re.match(r"\s*\[\s*[{\]]", "".join(first_lines))
    if starts_an_array:
        return False
    has_object_on_one_line = any(re.fullmatch(r"\{.*\}", line.rstrip()) for line in first_lines)
    return has_object_on_one_line or name.lower().endswith((".jsonl", ".ndjson"))


def _document_rows(text: str, parser: "JsonRowParser") -> Iterator[ParsedRow]:
    line, previous_offset = 1, 0
    for offset, original, value in json_values(text):
        line += text.count("\n", previous_offset, offset)
        previous_offset = offset
        yield parser.from_value(line, original, value)


def json_values(text: str) -> Iterator[tuple[int, str, Any]]:
    """Yields the offset, the text and the value of each item of an array, or of values that follow one another.

    Raises ValueError where the text is not valid JSON.
    """

    def skip_space(position: int) -> int:
        match = _NOT_SPACE.search(text, position)
        return match.start() if match else len(text)

    offset = skip_space(0)
    if not text.startswith("[", offset):
        while offset < len(text):
            value, end = _DECODER.raw_decode(text, offset)
            yield offset, text[offset:end], value
            offset = skip_space(end)
        return

    offset = skip_space(offset + 1)
    has_item = not text.startswith("]", offset)
    while has_item:
        value, end = _DECODER.raw_decode(text, offset)
        yield offset, text[offset:end], value
        offset = skip_space(end)
        has_item = text.startswith(",", offset)
        if has_item:
            offset = skip_space(offset + 1)
    if text[offset:].strip() != "]":
        raise json.JSONDecodeError("Expecting ',' or a final ']'", text, offset)


class JsonRowParser:
    """Turns JSON objects into rows, by matching their keys to a contract's properties."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        indexes = property_indexes(contract)
        self._property_index = lru_cache(4096)(lambda key: indexes.get(normalized_name(key)))
        self._indexes_in_file: set[int] = set()

    def with_column_set(self, rows: FileRows) -> FileRows:
        """Adds the properties that any of the rows parsed so far had a key for."""
        names = frozenset(self._contract.properties[index].name for index in self._indexes_in_file)
        return replace(rows, column_set=names)

    def from_text(self, place: int, text: str) -> ParsedRow:
        """Makes a row from the text of one JSON value."""
        try:
            return self.from_value(place, text, _DECODER.decode(text))
        except (ValueError, RecursionError):
            return ParsedRow(place, text, [], "the row is not valid JSON")

    def from_value(self, place: int, text: str, decoded: Any) -> ParsedRow:
        """Makes a row from a value that `json_values` decoded from `text`."""
        if not isinstance(decoded, JsonObject):
            return ParsedRow(place, text, [], "the row is not a JSON object")
        properties = self._contract.properties
        values: list[str | None] = [None] * len(properties)
        indexes_seen: set[int] = set()
        has_unknown_key = False
        for key, value in decoded:
            index = self._property_index(key)
            if index is None:
                has_unknown_key = True
                continue
            column = properties[index]
            if index in indexes_seen:
                return ParsedRow(place, text, [], f"{column.name}: is given twice")
            indexes_seen.add(index)
            if isinstance(value, list) and column.kind not in JSON_KINDS:  # a JsonObject is a list too
                return ParsedRow(place, text, [], f"{column.name}: is an object or array, not a single value")
            if isinstance(value, JsonNumber) and column.kind != "string":
                values[index] = self._number_text(value, column.kind)
            elif value is not None:
                values[index] = value if isinstance(value, str) else _compact_json(value)

        self._indexes_in_file |= indexes_seen
        fault = None
        if not indexes_seen:
            fault = "the row has none of the contract's keys: send the rows with nothing around them"
        elif has_unknown_key and not self._contract.file_format.ignore_extra_columns:
            fault = "the row has a key that the contract lacks, and extraColumns is reject"
        elif "\\u" in text and re.search("[\ud800-\udfff]", "".join(filter(None, values))):
            fault = "the row holds half of a Unicode surrogate pair"
        return ParsedRow(place, text, values, fault)

    def _number_text(self, number: str, kind: str) -> str:
        """Writes a JSON number as the checks expect it from a CSV file, with the contract's decimal separator.

        For an integer or a decimal, this also writes out an exponent, and drops a fraction that is all zeros.
        """
        if kind in ("integer", "decimal") and re.fullmatch(r"[-0-9.]+([eE][+-]?[0-9]{1,2}|\.0+)", number):
            number = re.sub(r"\.0+$", "", f"{Decimal(number):f}")
        return number.replace(".", self._contract.file_format.decimal_separator)


def _compact_json(value: Any) -> str:
    """Writes a decoded value as JSON again, with each number as it was written."""
    if isinstance(value, JsonObject):
        return "{" + ",".join(f"{_compact_json(key)}:{_compact_json(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_compact_json, value))}]"
    return value if isinstance(value, JsonNumber) else json.dumps(value, ensure_ascii=False)


def read_json(database: Database, name: str, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Yields the ways to read a JSON or JSON Lines file."""
    yield read_json_rows(name, file, contract, scratch)
