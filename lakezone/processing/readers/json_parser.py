"""The careful way to read a JSON row: one at a time, in Python. It alone decides what is wrong with a row."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lakezone.contracts.contract import JSON_KINDS

from .field_names import Field, FieldMatcher, RowFaultError, rows_at_advice
from .json_document import JsonDocument, likeliest_path

NOT_JSON = "the row is not valid JSON"
EXACT_KINDS = ("integer", "decimal")

_MOST_ROWS_SEARCHED = 10


class JsonNumber(str):
    """A JSON number, as the text that it was written as."""


class JsonObject(list[tuple[str, Any]]):
    """A JSON object, as a list of keys and values, so that a key that it repeats can be seen."""


_DECODER = json.JSONDecoder(
    parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=JsonNumber, object_pairs_hook=JsonObject
)


class JsonRowParser:
    """Turns JSON objects into rows, by matching their keys to a contract's properties."""

    def __init__(self, matcher: FieldMatcher) -> None:
        self._matcher = matcher
        self._contract = matcher.contract
        self._likely_path: str | None = None
        self._paths_found: list[str | None] = []

    def values(self, text: str) -> dict[int, str | None]:
        """Returns the text of each value by its property's index, or raises RowFaultError."""
        try:
            return self._values(text, _DECODER.decode(text))
        except (ValueError, RecursionError):
            raise RowFaultError(NOT_JSON) from None

    def _values(self, text: str, decoded: Any) -> dict[int, str | None]:
        if not isinstance(decoded, JsonObject):
            raise RowFaultError("the row is not a JSON object")
        values: dict[int, str | None] = {}
        extra_paths: list[str] = []
        for path, field, value in self._fields(decoded, ""):
            if field.position is None:
                if field.is_extra and not (field.is_parent and value is None):
                    extra_paths.append(path)
                continue
            if field.position in values:
                raise RowFaultError(f"{self._contract.properties[field.position].name}: is given twice")
            values[field.position] = self._text(value, field.position)

        if not values:
            raise RowFaultError(f"the row has none of the contract's keys: {rows_at_advice(self._rows_inside(text))}")
        self._matcher.indexes_in_file.update(values)
        if fault := self._matcher.fault_for_extra(extra_paths):
            raise RowFaultError(fault)
        if "\\u" in text and re.search("[\ud800-\udfff]", "".join(filter(None, values.values()))):
            raise RowFaultError("the row holds half of a Unicode surrogate pair")
        return values

    def _fields(self, members: JsonObject, prefix: str) -> Iterator[tuple[str, Field, Any]]:
        """Yields an object's fields. In place of a parent, it yields the fields inside it."""
        parents: set[str] = set()
        for key, value in members:
            path = prefix + key
            field = self._matcher.field(path)
            if field.is_parent:
                if path in parents:
                    raise RowFaultError("the row repeats a key that a dotted path goes through")
                parents.add(path)
                is_kept = field.position is not None and self._contract.properties[field.position].kind in JSON_KINDS
                if isinstance(value, JsonObject):
                    yield from self._fields(value, f"{path}.")
                    if not is_kept:
                        continue
                elif isinstance(value, list) and not is_kept:
                    raise RowFaultError("the row has an array where a dotted path needs an object")
            yield path, field, value

    def _text(self, value: Any, position: int) -> str | None:
        column = self._contract.properties[position]
        if isinstance(value, JsonNumber) and column.kind != "string":
            number = plain_number(value) if column.kind in EXACT_KINDS else value
            return number.replace(".", self._contract.file_format.decimal_separator)
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, list) and column.kind not in JSON_KINDS:  # a JsonObject is a list too
            raise RowFaultError(f"{column.name}: is an object or array, not a single value")
        return _compact_json(value)

    def _rows_inside(self, text: str) -> str | None:
        """Returns where the rows seem to be, once two objects agree. A key that only one of them has may be data."""
        if not self._likely_path and len(self._paths_found) < _MOST_ROWS_SEARCHED:
            path = likeliest_path(JsonDocument(text.encode()).likely_rows(self._matcher))
            if path and path in self._paths_found:
                rows_at = self._contract.file_format.rows_at
                self._likely_path = f"{rows_at}.{path}" if rows_at else path
            self._paths_found.append(path)
        return self._likely_path


def decoded_or_none(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def is_valid_json(text: str) -> bool:
    return decoded_or_none(text) is not None or text.strip(" \t\r\n") == "null"


def plain_number(number: str) -> str:
    """Writes out a JSON number's exponent, and drops a fraction that is all zeros."""
    if re.fullmatch(r"[-0-9.]+[eE][+-]?[0-9]{1,2}", number):
        number = f"{Decimal(number):f}"
    return re.sub(r"\.0+$", "", number)


def _compact_json(value: Any) -> str:
    """Writes a decoded value as JSON again, with each number as it was written."""
    if isinstance(value, JsonObject):
        return "{" + ",".join(f"{_compact_json(key)}:{_compact_json(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_compact_json, value))}]"
    return value if isinstance(value, JsonNumber) else json.dumps(value, ensure_ascii=False)
