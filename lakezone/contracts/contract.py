"""A data contract, reduced to the rules that lakezone enforces.

The names and defaults of these classes' fields are part of a contract's checksum and of the job's spec, so they can't
change freely.
"""

import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, with_config

TEMPORAL_KINDS = ("date", "time", "timestamp")
JSON_KINDS = ("object", "array")  # kept as JSON text
NUMBER_KINDS = ("integer", "decimal", "float")
ANY_KIND = "any"  # of a nested property that has no type
# Every row of an enriched table also has these two columns: its delivery's name, and that delivery's stamp.
DELIVERY_COLUMN, LOADED_AT_COLUMN = "_delivery", "_loaded_at"

_NOT_ABOUT_ROWS: dict[str, Any] = {
    **dict.fromkeys(("primary_key", "table", "rules", "max_age_seconds", "unenforced"), True),
    "properties": {"__all__": {"renamed_from", "is_plain_number", "is_declared_as_date", "is_converted_to_text"}},
}
# The settings that every checksum covers. Any other counts only once it is set, so adding one changes no checksum.
_ALWAYS_IN_CHECKSUM = {
    *("name", "source", "kind", "precision", "scale", "required", "bounds", "multiple_of", "min_length", "max_length"),
    *("patterns", "format", "has_offset", "timezone", "valid_values", "reference_values", "forbidden_values", "tags"),
    *("encoding", "delimiter", "decimal_separator", "ignore_extra_columns"),
}
# A plain `number` has these digits after the point in a new column, and keeps the fewer that a stored one has.
PLAIN_NUMBER_SCALE, STORED_PLAIN_NUMBER_SCALE = 18, 9
_MIDNIGHT = "T00:00:00"
_SQL_TYPES = {"integer": "BIGINT", "float": "DOUBLE", "string": "VARCHAR", "object": "VARCHAR", "array": "VARCHAR"}


@dataclass(frozen=True)
class Property:
    """A column of a dataset, with its type and the rules that its values must meet. ODCS calls a column a property."""

    name: str
    source: str  # its name in the delivered files: ODCS's physicalName
    kind: str  # string, integer, decimal, float, boolean, date, timestamp, time, object or array
    precision: int = 0
    scale: int = 0
    required: bool = False
    bounds: tuple[tuple[str, str], ...] = ()  # pairs of an operator that must hold and a limit, in ISO or plain form
    multiple_of: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    patterns: tuple[str, ...] = ()
    format: str | None = None  # a string's named format, such as email, or a date's pattern, such as dd/MM/yyyy
    has_offset: bool | None = None  # whether a timestamp is written with a UTC offset. None allows both
    timezone: str = "UTC"  # of a timestamp that is written with no offset
    valid_values: tuple[str, ...] | None = None  # listed in the contract. None allows any value
    reference_values: tuple[str, ...] | None = None  # read from a file of reference data. None allows any value
    forbidden_values: tuple[str, ...] = ()  # ODCS's missingValues
    tags: tuple[str, ...] = ()
    renamed_from: tuple[str, ...] = ()  # its earlier names, in the table and in older files
    null_values: tuple[str, ...] | None = None  # in place of those of the file format
    is_plain_number: bool = False  # a number with no declared size, whose table decides its scale
    is_declared_as_date: bool = False  # a timestamp or a time only by its physicalType. See `as_declared_date`
    is_converted_to_text: bool = False  # a string whose physicalType is a number, a time, or may be any type
    # The rules on the inside of an object or an array.
    properties: tuple["Property", ...] = ()  # an object's. `source` is the key, exactly
    items: "Property | None" = None  # each item of an array, or each value of a map
    map_keys: "Property | None" = None
    required_keys: tuple[str, ...] = ()  # which an object must have, though their values may be null
    min_entries: int | None = None  # of an object's keys, or an array's items
    max_entries: int | None = None
    has_unique_items: bool = False


@dataclass(frozen=True)
class DeliveryRule:
    """A rule on a whole delivery. It measures one number on the good rows, and the delivery is held if that fails."""

    label: str  # names the rule in a message, such as `nullValues of email`
    # rowCount, nullValues, missingValues, invalidValues, duplicateValues, sql, or freshness: the seconds by which the
    # column's latest value is older than the delivery's stamp
    metric: str
    limits: tuple[tuple[str, str], ...]  # pairs of an SQL operator and a number. All must hold
    is_negated: bool = False  # if so, they must not all hold, as for mustNotBeBetween
    is_percent: bool = False  # whether the number is a percentage of the rows
    columns: tuple[str, ...] = ()
    values: tuple[str, ...] | None = None  # the valid values in ISO or plain form, or the missing values as written
    pattern: str | None = None
    query: str | None = None  # one SELECT, which reads the rows as the table that the contract's `table` names


@dataclass(frozen=True)
class FileFormat:
    """How the delivered files are written, as the contract's custom properties declare it."""

    encoding: str = "utf-8"
    delimiter: str | None = None  # None: detect it from the header
    decimal_separator: str = "."
    null_values: tuple[str, ...] = ()
    ignore_extra_columns: bool = False
    has_header: bool = True  # if not, the columns are the contract's properties, in order
    quote: str = '"'  # "" if values are never quoted
    escape: str | None = None  # None: a quote inside a value is doubled
    footer_lines: int = 0
    rows_at: str | None = None  # the path of the rows in a JSON or XML document
    sheet: str | None = None
    thousands_separator: str | None = None
    truncates_sub_microseconds: bool = False


@with_config(extra="forbid")  # which also holds for the classes inside it
@dataclass(frozen=True)
class Contract:
    """The columns, keys and file format that the deliveries of one dataset must have."""

    id: str
    version: str
    properties: tuple[Property, ...]
    keys: tuple[tuple[str, ...], ...] = ()  # each key names properties that together are unique within a delivery
    personal: tuple[str, ...] = ()  # the names of the properties that hold personal data
    tags: tuple[str, ...] = ()
    file_format: FileFormat = FileFormat()
    primary_key: tuple[str, ...] = ()  # it is also among `keys`
    table: tuple[str, ...] = ()  # the object's name and any other physicalName, by which a rule's SQL reads the rows
    rules: tuple[DeliveryRule, ...] = ()
    max_age_seconds: int | None = None  # how long the table may go without a delivery
    unenforced: tuple[str, ...] = ()  # labels of what the contract promises and lakezone does not check
    # The files of reference data, as paths on the machine that read the contract. Their values are in the properties,
    # so JSON leaves them out.
    reference_files: Annotated[tuple[Path, ...], Field(exclude=True)] = field(default=(), compare=False)
    # The names of the properties whose classification says that they are not personal. No job needs them.
    not_personal: Annotated[tuple[str, ...], Field(exclude=True)] = field(default=(), compare=False)

    def to_json(self) -> dict[str, Any]:
        """Returns the contract as plain dictionaries and lists."""
        return _codec().dump_python(self, mode="json")

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Contract":
        """Reads what `to_json` returns. Raises ValueError for an unknown key or a value of the wrong type."""
        return _codec().validate_python(data)

    def checksum(self) -> str:
        """Returns the SHA-256 by which a delivery's record says which contract its rows were validated against.

        It covers what decides whether a row is good, and not what is done with the good rows.
        """
        declared = replace(self, properties=tuple(map(as_declared_date, self.properties)))
        row_rules = _codec().dump_python(declared, mode="json", exclude=_NOT_ABOUT_ROWS)
        _drop_unset(row_rules["file_format"], self.file_format, _ALWAYS_IN_CHECKSUM | {"null_values"})
        for column, described in zip(self.properties, row_rules["properties"], strict=True):
            _drop_unset(described, column, _ALWAYS_IN_CHECKSUM)
            if column.is_plain_number:
                described["scale"] = STORED_PLAIN_NUMBER_SCALE
        return hashlib.sha256(json.dumps(row_rules, sort_keys=True).encode()).hexdigest()


def _drop_unset(described: dict[str, Any], settings: Property | FileFormat, kept: set[str]) -> None:
    for setting in fields(settings):
        if setting.name not in kept and getattr(settings, setting.name) == setting.default:
            described.pop(setting.name, None)
    if isinstance(settings, Property):
        parts = [(described.get("items"), settings.items), (described.get("map_keys"), settings.map_keys)]
        for described_part, part in [*parts, *zip(described.get("properties", ()), settings.properties, strict=True)]:
            if described_part and part:
                _drop_unset(described_part, part, set())


def as_declared_date(column: Property) -> Property:
    """Returns a `date` whose physicalType has a time of day as release 0.1 read it, and stored it: as a date."""
    if not column.is_declared_as_date:
        return column

    def days(values: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return values and tuple(value.removesuffix(_MIDNIGHT) for value in values)

    bounds = tuple((operator, limit.removesuffix(_MIDNIGHT)) for operator, limit in column.bounds)
    valid, reference = days(column.valid_values), days(column.reference_values)
    return replace(column, kind="date", bounds=bounds, valid_values=valid, reference_values=reference)


@cache
def _codec() -> TypeAdapter[Contract]:
    """Builds the codec on first use, so that a command with no contract doesn't wait for it."""
    return TypeAdapter(Contract)


def null_values_of(column: Property, file_format: FileFormat) -> tuple[str, ...]:
    """Returns the texts that count as missing in a property: its own if it has a list, or else the file format's."""
    return file_format.null_values if column.null_values is None else column.null_values


def sql_type(column: Property) -> str:
    """Returns the DuckDB type that holds the property's values."""
    if column.kind == "decimal":
        return f"DECIMAL({column.precision},{column.scale})"
    return _SQL_TYPES.get(column.kind, column.kind.upper())


def normalized_name(name: str) -> str:
    """Returns the form in which column names are compared: `Order ID`, `order-id` and `order_id` are the same."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())
