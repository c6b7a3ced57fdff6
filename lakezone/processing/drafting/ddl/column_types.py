"""Chooses the property that holds every value of a database's column exactly."""

import re
from dataclasses import dataclass

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS
from lakezone.contracts.odcs.physical_types import logical_type_of
from lakezone.contracts.value_limits import LONGEST_CODE

from .definitions import SqlType
from .dialects import Dialect

_DIGITS_IN_AN_INTEGER = 18
_DIGITS_IN_A_MICROSECOND = 6
_DECIMALS = ("decimal", "dec", "numeric", "number", "fixed")
_BYTES = ("binary", "varbinary", "bytea", "blob", "tinyblob", "mediumblob", "longblob", "raw", "long raw", "image")
# The types whose size no value can exceed in characters. That of MySQL's `text(8)` is no limit.
_LIMITED_TEXT = re.compile(r"(national )?(n?(var)?char(acter|2)?|bpchar)( varying)?")
_WITH_ZONE = ("datetimeoffset", "timestamptz", "timestamp with time zone", "timestamp with local time zone")

# The names that mean something of their own in a dialect, each with the type that it stands for.
_TEXT, _WHOLE = SqlType("text"), SqlType("decimal", ("38", "0"))
_SAME_AS: dict[Dialect, dict[str, SqlType]] = {
    "sql_server": {
        **dict.fromkeys(("timestamp", "rowversion", "hierarchyid", "geography", "geometry"), SqlType("binary")),
        **dict.fromkeys(("json", "vector"), _TEXT),
        "money": SqlType("decimal", ("19", "4")),
        "smallmoney": SqlType("decimal", ("10", "4")),
    },
    "postgres": {
        **dict.fromkeys(("json", "jsonb", "hstore", "bit", "bit varying", "varbit", "macaddr", "tsvector"), _TEXT),
        **dict.fromkeys(("timetz", "time with time zone", "name", "vector"), _TEXT),
        "money": SqlType("decimal", ("19", "2")),
    },
    "mysql": {
        **dict.fromkeys(("json", "set"), _TEXT),
        **dict.fromkeys(("year", "bool", "boolean"), SqlType("int")),  # a boolean is a tinyint, and may hold 2
        **dict.fromkeys(("geometry", "point", "linestring", "polygon"), SqlType("binary")),
        "timestamp": SqlType("timestamptz"),
        "serial": SqlType("bigint unsigned"),
    },
    "oracle": {
        **dict.fromkeys(("long", "xmltype", "json"), _TEXT),
        **dict.fromkeys(("int", "integer", "smallint"), _WHOLE),
        "date": SqlType("timestamp", ("0",)),
    },
}


@dataclass(frozen=True)
class PropertyType:
    kind: str  # as a Property has it
    physical_type: str | None = None
    remark: str | None = None
    has_zone: bool = False
    has_sub_microseconds: bool = False
    max_length: int | None = None


BYTES = PropertyType("bytes")  # no property holds them


def any_type_as_text(dialect: Dialect) -> PropertyType:
    """Returns text whose physicalType has a query convert it. A query converts all of PostgreSQL's text anyway."""
    return PropertyType("string", {"sql_server": "sql_variant", "oracle": "anydata"}.get(dialect))


def property_type(declared: SqlType, dialect: Dialect) -> PropertyType | None:
    """Returns None for a type that it doesn't know."""
    if declared.is_array:
        return PropertyType("array")
    if declared.name == "sql_variant":
        return any_type_as_text(dialect)
    type_ = _SAME_AS[dialect].get(declared.name, declared)
    is_unsigned = bool({"unsigned", "zerofill"} & set(type_.name.split()))
    name = " ".join(word for word in type_.name.split() if word not in ("unsigned", "signed", "zerofill"))
    if name in _DECIMALS:
        return _decimal(type_.sizes, dialect)
    if name == "bigint" and is_unsigned:
        return PropertyType("decimal", "decimal(20,0)")
    if name in _BYTES:
        return PropertyType("string") if dialect == "postgres" else BYTES  # PostgreSQL gives them as hexadecimal
    if name == "bit" and type_.sizes not in ((), ("1",)):
        return PropertyType("decimal", "decimal(20,0)")
    match kind := logical_type_of(name.replace(" ", "")):
        case "number":
            return PropertyType("float", "double")
        case "timestamp" | "time":
            return _time(kind, name, type_.sizes, dialect)
        case "string":
            return PropertyType(kind, max_length=_length_of_a_code(name, type_.sizes))
        case "integer" | "boolean" | "date":
            return PropertyType(kind)
    return None


def _length_of_a_code(name: str, sizes: tuple[str, ...]) -> int | None:
    """A short length shows that a column is no free text. A longer one is left out, since such columns get widened."""
    length = int(sizes[0]) if _LIMITED_TEXT.fullmatch(name) and sizes and sizes[0].isdecimal() else 0
    return length if 0 < length <= LONGEST_CODE else None


def _decimal(sizes: tuple[str, ...], dialect: Dialect) -> PropertyType | None:
    sizes = sizes or {"sql_server": ("18",), "mysql": ("10",)}.get(dialect, ())
    if sizes in ((), ("*",)):
        remark = "It has no declared size, so it gets 20 digits before the point and 18 after. Give it a physicalType."
        return PropertyType("decimal", remark=remark)
    try:
        precision, scale = (int(size.replace("*", "38")) for size in [*sizes, "0"][:2])
    except ValueError:
        return None
    precision, scale = max(precision - min(scale, 0), scale), max(scale, 0)  # as of Oracle's (5,-2) and (2,5)
    if precision > MAX_DECIMAL_DIGITS:
        remark = f"It has over {MAX_DECIMAL_DIGITS} digits, so it is kept exactly as text."
        return PropertyType("string", f"decimal({precision},{scale})", remark)
    if dialect == "oracle" and not scale and precision <= _DIGITS_IN_AN_INTEGER:  # Oracle has no other integers
        return PropertyType("integer")
    return PropertyType("decimal", f"decimal({precision},{scale})") if precision else None


def _time(kind: str, name: str, sizes: tuple[str, ...], dialect: Dialect) -> PropertyType:
    default_digits = 7 if dialect == "sql_server" and name in ("time", "datetime2", "datetimeoffset") else 6
    digits = int(sizes[0]) if sizes and sizes[0].isdecimal() else default_digits
    is_also_a_duration = kind == "time" and dialect == "mysql"
    return PropertyType(
        kind,
        remark="If it holds lengths of time of 24 hours or more, make it a string." if is_also_a_duration else None,
        has_zone=name in _WITH_ZONE,
        has_sub_microseconds=digits > _DIGITS_IN_A_MICROSECOND,
    )
