"""Copies a plain Avro file to Parquet, with the same types. This runs in its own process."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

import fastavro
import pyarrow
from fastavro.read import LOGICAL_READERS

from lakezone.processing.errors import UnreadableFileError

from .arrow_to_parquet import CELLS_PER_BATCH, write_batches
from .limits import MIB

_CODECS = ("null", "deflate", "snappy", "zstandard", "bzip2", "xz")
_BATCH_FILE_BYTES = 4 * MIB
_MAX_DECIMAL_DIGITS = 76  # Arrow's
_PRIMITIVE_TYPES = {
    "null": pyarrow.string(),
    "boolean": pyarrow.bool_(),
    "int": pyarrow.int32(),
    "long": pyarrow.int64(),
    "float": pyarrow.float32(),
    "double": pyarrow.float64(),
    "string": pyarrow.string(),
    "enum": pyarrow.string(),
    "bytes": pyarrow.binary(),
    "fixed": pyarrow.binary(),
}
_TIME_TYPES = {
    "int-date": pyarrow.date32(),
    "int-time-millis": pyarrow.time32("ms"),
    "long-time-micros": pyarrow.time64("us"),
    "long-timestamp-millis": pyarrow.timestamp("ms", "UTC"),
    "long-timestamp-micros": pyarrow.timestamp("us", "UTC"),
    "long-timestamp-nanos": pyarrow.timestamp("ns", "UTC"),
    "long-local-timestamp-millis": pyarrow.timestamp("ms"),
    "long-local-timestamp-micros": pyarrow.timestamp("us"),
    "long-local-timestamp-nanos": pyarrow.timestamp("ns"),
}


@dataclass(frozen=True)
class _Mapping:
    """How the values of one Avro type become Arrow's."""

    type: pyarrow.DataType
    convert: Callable[[Any], Any] | None = None  # for the few types whose values Arrow can't take as they are
    storage: pyarrow.DataType | None = None  # the type with text in place of JSON, which Arrow can't build directly

    @property
    def built_as(self) -> pyarrow.DataType:
        return self.type if self.storage is None else self.storage

    def apply(self, value: Any) -> Any:
        return value if value is None or self.convert is None else self.convert(value)


def copy_avro(file: Path, out: Path) -> None:
    """Writes an Avro file's records as Parquet."""
    # Times stay the numbers that the file holds. Arrow takes those as they are, in any year and to the nanosecond.
    for name in [name for name in LOGICAL_READERS if not name.endswith("-decimal")]:
        del LOGICAL_READERS[name]
    with file.open("rb") as stream:
        blocks = fastavro.block_reader(stream)
        if blocks.codec not in _CODECS:
            codec = blocks.codec[:20] if blocks.codec.isalnum() else "an unknown codec"
            raise UnreadableFileError(f"it is Avro compressed with {codec}, which is not supported: use Snappy")
        row = _Types().of_row(blocks.writer_schema)
        schema = pyarrow.schema(list(row.type))

        def batch_of(records: list[Any]) -> pyarrow.RecordBatch:
            rows = pyarrow.array(list(map(row.convert, records)) if row.convert else records, row.built_as)
            return pyarrow.RecordBatch.from_struct_array(rows.cast(row.type))

        def batches() -> Iterator[pyarrow.RecordBatch]:
            records: list[Any] = []
            start, rows_per_batch = 0, CELLS_PER_BATCH // len(schema)
            for block in blocks:
                records.extend(block)
                if len(records) >= rows_per_batch or block.offset - start >= _BATCH_FILE_BYTES:
                    yield batch_of(records)
                    records, start = [], block.offset
            yield batch_of(records)

        write_batches(schema, batches(), out)


class _Types:
    """Maps the types of one schema, in which a named type is defined once and then referred to."""

    def __init__(self) -> None:
        self._named: dict[str, _Mapping | None] = {}  # None while a record's own fields are mapped
        self._with_logical_types: set[str] = set()
        self._logical_count = 0  # rises at each use of a logical type, so a union can tell whether it holds one
        self._recursive: set[str] = set()

    def of_row(self, schema: Any) -> _Mapping:
        if not (isinstance(schema, dict) and schema["type"] == "record" and schema["fields"]):
            raise UnreadableFileError("it is Avro whose values are not records with fields, which is not supported")
        return self._of(schema)

    def _of(self, schema: Any) -> _Mapping:
        if isinstance(schema, list):
            return self._of_union([branch for branch in schema if branch not in ("null", {"type": "null"})] or ["null"])
        if isinstance(schema, str):
            return _Mapping(_PRIMITIVE_TYPES[schema]) if schema in _PRIMITIVE_TYPES else self._of_name(schema)
        if not (name := schema.get("name")):
            return self._of_definition(schema)
        logical_count, self._named[name] = self._logical_count, None
        self._named[name] = mapping = self._of_definition(schema)
        if self._logical_count > logical_count:
            self._with_logical_types.add(name)
            if name in self._recursive:
                raise UnreadableFileError("it has a recursive Avro record with a logical type, which is not supported")
        return mapping

    def _of_name(self, name: str) -> _Mapping:
        self._logical_count += name in self._with_logical_types
        if mapping := self._named[name]:
            return mapping
        self._recursive.add(name)
        return _AS_JSON

    def _of_union(self, branches: list[Any]) -> _Mapping:
        logical_count = self._logical_count
        mappings = [self._of(branch) for branch in branches]
        if len(mappings) == 1:
            return mappings[0]
        if self._logical_count > logical_count:
            raise UnreadableFileError("it has an Avro union of a logical type and another, which is not supported")
        return _AS_JSON

    def _of_definition(self, schema: dict[str, Any]) -> _Mapping:
        kind = schema["type"]
        if logical := _logical_mapping(schema):
            self._logical_count += 1
            return logical
        if kind == "record":
            return _record_mapping({field["name"]: self._of(field["type"]) for field in schema["fields"]})
        if kind == "array":
            item = self._of(schema["items"])
            convert = item.convert and (lambda values: list(map(item.apply, values)))
            return _Mapping(pyarrow.list_(item.type), convert, pyarrow.list_(item.built_as))
        if kind == "map":
            item, text = self._of(schema["values"]), pyarrow.string()
            convert = item.convert and (lambda values: {key: item.apply(value) for key, value in values.items()})
            return _Mapping(pyarrow.map_(text, item.type), convert, pyarrow.map_(text, item.built_as))
        return self._of(kind)


def _logical_mapping(schema: dict[str, Any]) -> _Mapping | None:
    """Returns None for a logical type that Avro doesn't define, whose values are read as the type that stores them."""
    name = f"{schema['type']}-{schema.get('logicalType')}"
    if name in ("bytes-decimal", "fixed-decimal"):
        precision = schema["precision"]
        if precision > _MAX_DECIMAL_DIGITS:
            raise UnreadableFileError(f"it has a decimal of over {_MAX_DECIMAL_DIGITS} digits, which is not supported")
        return _Mapping(
            (pyarrow.decimal128 if precision <= 38 else pyarrow.decimal256)(precision, schema.get("scale", 0))
        )
    if name == "fixed-uuid":
        return _Mapping(pyarrow.string(), lambda value: str(UUID(bytes=value)))
    if name == "fixed-duration":
        return _Mapping(pyarrow.string(), _iso_duration)
    return _Mapping(_TIME_TYPES[name]) if name in _TIME_TYPES else None


def _iso_duration(value: bytes) -> str:
    months, days, milliseconds = (int.from_bytes(value[start : start + 4], "little") for start in (0, 4, 8))
    return f"P{months}M{days}DT{milliseconds // 1000}.{milliseconds % 1000:03}S"


def _record_mapping(fields: dict[str, _Mapping]) -> _Mapping:
    if not fields:
        return _AS_JSON
    converted = {name: field for name, field in fields.items() if field.convert}

    def convert(record: dict[str, Any]) -> dict[str, Any]:
        return record | {name: field.apply(record[name]) for name, field in converted.items()}

    return _Mapping(
        pyarrow.struct({name: field.type for name, field in fields.items()}),
        convert if converted else None,
        pyarrow.struct({name: field.built_as for name, field in fields.items()}),
    )


def _to_json(value: Any) -> str:
    # Avro's own JSON writes each byte as the character with its number.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda raw: raw.decode("latin-1"))


_AS_JSON = _Mapping(pyarrow.json_(), _to_json, pyarrow.string())  # for a value that has no one type
