"""The columns of a table, and the types that hold them at Delta's reader version 1.

A column has two types. A product's SQL sees its own type, such as TIME. The files hold its stored type, such as
VARCHAR. A timestamp with no zone is stored as one in UTC, since Delta's other kind needs reader version 3.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import duckdb
from duckdb.sqltypes import DuckDBPyType

from lakezone.contracts.column_types import decimal_digits
from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN, Contract, sql_type
from lakezone.processing.database import identifier, list_sql, literal
from lakezone.processing.errors import ProcessingError

UTC_TIMESTAMP = "TIMESTAMP WITH TIME ZONE"


class TypedColumn(NamedTuple):
    """A column's name and type."""

    name: str
    type: str  # as DuckDB names it


DELIVERY_COLUMNS = (TypedColumn(DELIVERY_COLUMN, "VARCHAR"), TypedColumn(LOADED_AT_COLUMN, "TIMESTAMP"))
# The files of a table with no key have one column that its schema leaves out, so no reader sees it. It is a hash of
# the name of the file that each row came in, by which `resent: replace` finds the rows to replace.
FILE_COLUMN = TypedColumn("_lakezone_file", "VARCHAR")
# Rows that are on their way to a table may have their position in their delivery, to settle which change is later.
ROW_COLUMN = TypedColumn("_lakezone_row", "BIGINT")
# A FHIR resource's version, as text that sorts. It is only in the lists of keys that go with a delivery's rows.
VERSION_COLUMN = TypedColumn("_lakezone_version", "VARCHAR")
# It is true in an erased person's row. In a delivery such a row deletes its key, and in an old output it is empty.
ERASED_COLUMN = TypedColumn("_lakezone_erased", "BOOLEAN")

# The types that a table does not keep apart from another. A sum of integers is a HUGEINT.
_PLAINER_TYPES = {
    "hugeint": "DECIMAL(38,0)",
    "uhugeint": "DECIMAL(38,0)",
    "null": "INTEGER",
    "enum": "VARCHAR",
    "bit": "VARCHAR",
    "bignum": "VARCHAR",
    **dict.fromkeys(("timestamp_s", "timestamp_ms", "timestamp_ns"), "TIMESTAMP"),
}
_STORED_TYPES = {
    "timestamp": UTC_TIMESTAMP,
    "utinyint": "SMALLINT",
    "usmallint": "INTEGER",
    "uinteger": "BIGINT",
    "ubigint": "DECIMAL(20,0)",
    # JSON is a kind of varchar.
    **dict.fromkeys(("varchar", "time", "time with time zone", "interval", "uuid"), "VARCHAR"),
}
_DELTA_TYPES = {
    "tinyint": "byte",
    "smallint": "short",
    "bigint": "long",
    "varchar": "string",
    "blob": "binary",
    "timestamp with time zone": "timestamp",
    **{name: name for name in ("integer", "float", "double", "boolean", "date")},
}


def contract_columns(contract: Contract) -> tuple[TypedColumn, ...]:
    return tuple(TypedColumn(column.name, sql_type(column)) for column in contract.properties)


def table_type(query_type: str) -> str:
    """Returns the type that a column of a query's result has once it is in a table."""
    return _with_types_replaced(_parsed(query_type), _PLAINER_TYPES)


@cache
def stored_type(column_type: str) -> str:
    return _with_types_replaced(_parsed(column_type), _STORED_TYPES)


def to_stored_sql(value: str, column_type: str) -> str:
    """Returns the SQL that turns a value of the column's own type into its stored type."""
    if column_type == "TIMESTAMP":  # a plain cast goes through the time zone library, and takes many times as long
        return f"CASE WHEN isfinite({value}) THEN make_timestamptz(epoch_us({value})) ELSE {value}::TIMESTAMPTZ END"
    return f"{value}::{stored_type(column_type)}"


def stored_values_sql(columns: Iterable[TypedColumn]) -> str:
    """Returns the list for a SELECT that takes these columns in their own types, and gives their stored types."""
    return ", ".join(f"{to_stored_sql(identifier(name), type_)} AS {identifier(name)}" for name, type_ in columns)


def from_stored_sql(value: str, column_type: str) -> str:
    """Returns the SQL that turns a stored value into the column's own type."""
    if column_type == "TIMESTAMP":
        return f"CASE WHEN isfinite({value}) THEN make_timestamp(epoch_us({value})) ELSE {value}::TIMESTAMP END"
    return f"{value}::{_parsed(column_type)}"


def stamp_sql(stamp: object) -> str:
    """Returns a time as a constant of the stored type of `_loaded_at`."""
    return f"{literal(stamp)}::TIMESTAMPTZ"


def came_in_sql(deliveries: Iterable[str]) -> str:
    """Returns the condition that a row came in one of these deliveries."""
    return f"{DELIVERY_COLUMN} IN {list_sql(tuple(deliveries))}"


def in_order_sql(value: str, column_type: str) -> str:
    """Returns what a value of `order_by` is sorted by.

    Text that is a number, in decimal or hexadecimal, goes by its value: 10 is after 9.
    """
    if column_type != "VARCHAR":
        return value
    digits = f"upper(regexp_replace({value}, '^0[xX]', ''))"
    is_number = f"regexp_full_match({digits}, '[0-9A-F]{{1,40}}([.][0-9]+)?')"
    padded = f"lpad(split_part({digits}, '.', 1), 40, '0') || '.' || rtrim(split_part({digits}, '.', 2), '0')"
    return f"(CASE WHEN {is_number} THEN {padded} ELSE {value} END)"


def exact_text_sql(value: str, column_type: str) -> str:
    """Returns a value as text that is the same for equal values, even if a decimal is widened."""
    if (digits := decimal_digits(column_type)) and digits.fraction:
        return f"rtrim(rtrim({value}::VARCHAR, '0'), '.')"
    if column_type == "DOUBLE":
        return f"({value} + 0.0)::VARCHAR"  # which makes -0.0 into 0.0
    return f"{value}::VARCHAR"


def content_sql(columns: Iterable[TypedColumn]) -> str:
    """Returns a hash of a row's stored values in these columns. DuckDB's own `hash` gives some decimals the same."""
    texts = []
    for name, column_type in columns:
        is_time = stored_type(column_type) == UTC_TIMESTAMP
        text = f"({from_stored_sql(identifier(name), 'TIMESTAMP') if is_time else identifier(name)})::VARCHAR"
        texts.append(f"coalesce(strlen({text}) || ':' || {text}, '-')")
    return f"md5_number(concat({', '.join(texts)}))"


def names_sql(columns: Iterable[TypedColumn]) -> str:
    return ", ".join(identifier(column.name) for column in columns)


def delta_schema(columns: Iterable[TypedColumn]) -> dict[str, Any]:
    """Returns the schema of the stored columns in Delta's JSON, which is also Spark's."""
    return _delta_struct((column.name, _parsed(stored_type(column.type))) for column in columns)


@cache
def _parsed(column_type: str) -> DuckDBPyType:
    """Parses a type. Text from a table's state goes through this before it is put into SQL, so it stays a type."""
    return duckdb.sqltype(column_type)


def _children(nested: DuckDBPyType) -> list[tuple[str, DuckDBPyType]]:
    return [(name, child) for name, child in nested.children if isinstance(child, DuckDBPyType)]


def _with_types_replaced(column_type: DuckDBPyType, replacements: dict[str, str]) -> str:
    if column_type.id not in ("list", "array", "map", "struct"):
        return replacements.get(column_type.id, str(column_type))
    children = {name: _with_types_replaced(child, replacements) for name, child in _children(column_type)}
    if column_type.id == "map":
        return f"MAP({children['key']}, {children['value']})"
    if column_type.id == "struct":
        return str(_parsed(f"STRUCT({', '.join(f'{identifier(name)} {child}' for name, child in children.items())})"))
    return f"{children['child']}[]"


def _delta_struct(fields: Iterable[tuple[str, DuckDBPyType]]) -> dict[str, Any]:
    described = [
        {"name": name, "type": _delta_type(name, field_type), "nullable": True, "metadata": {}}
        for name, field_type in fields
    ]
    return {"type": "struct", "fields": described}


def _delta_type(name: str, stored: DuckDBPyType) -> Any:
    if stored.id == "decimal":
        return str(stored).lower()
    if stored.id == "struct":
        return _delta_struct(_children(stored))
    if stored.id == "list":
        ((_, element),) = _children(stored)
        return {"type": "array", "elementType": _delta_type(name, element), "containsNull": True}
    if stored.id == "map":
        key, value = (_delta_type(name, child) for _, child in _children(stored))
        return {"type": "map", "keyType": key, "valueType": value, "valueContainsNull": True}
    if stored.id not in _DELTA_TYPES:
        raise ProcessingError(f"A Delta table has no type for the column {name!r}, a {stored}: cast it in the SQL.")
    return _DELTA_TYPES[stored.id]
