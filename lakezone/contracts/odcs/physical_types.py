"""Knows the names that databases, warehouses, Spark, Avro, Parquet and XML Schema give to types."""

import re

from lakezone.core.yaml_tree import Node

from .nodes import optional_text

# Each pattern matches a name in lower case, with no spaces and nothing in brackets.
_LOGICAL_TYPES = {
    "string": (
        r"(national)?(n|bp|var|nvar)?char(acter)?(varying|2)?|(large_?)?(str|string|utf8)|(n|ci|tiny|medium|long)?text"
        r"|n?clob|fixedstring|sysname|enum|uuid|guid|uniqueidentifier|u?rowid|xml|inet|cidr|token|anyuri|interval\w*"
        r"|(var)?binary|bytes|bytea|byte_array|(tiny|medium|long)?blob|raw|fixed|geography|geometry"
    ),
    "integer": (
        r"(u|s|unsigned)?((tiny|small|medium|big|byte)?int(eger)?(2|4|8|16|32|64)?|long|short|byte)(unsigned)?"
        r"|(small|big)?serial[248]?|[iu](8|16|32|64)|(non)?(positive|negative)integer"
    ),
    "number": (
        r"(big)?(decimal|numeric)(128|256)?|dec|number|(small)?money|real|(binary_)?(double|float)(precision|4|8|16|32|64)?"
        r"|f(32|64)"
    ),
    "boolean": r"bool(ean)?|bit",
    "date": r"date(32)?",
    "time": r"time(32|64|-millis|-micros|withouttimezone)?",
    "timestamp": (
        r"(local-)?timestamp(_?[nl]?tz|_[mnu]?s|-millis|-micros|-nanos|with(out|local)?timezone)?"
        r"|(small)?datetime(2|64|offset)?|date-time|instant"
    ),
    "object": r"object|struct|record|row|message|map|jsonb?|variant|super|hstore",
    "array": r"array|(large_?)?list|set|vector|repeated\w+",
}
_BRACKETS = r"[(<\[].*[)>\]]"
_SAME_AS = {"money": "decimal(19,4)", "smallmoney": "decimal(10,4)", "f32": "float", "f64": "double"}
_UNSIGNED_64_BITS = r"(u|unsigned)(bigint|int64|long|64)|bigintunsigned"


def physical_type(node: Node) -> str:
    """Returns a property's physicalType in lower case and with no spaces. It is empty if there is none."""
    return (optional_text(node, "physicalType") or "").lower().replace(" ", "")


def logical_type_of(physical: str) -> str | None:
    """Returns the logicalType that a physicalType stands for, or None if it is unknown."""
    if physical.endswith("[]"):  # as in Postgres
        return "array"
    name = _name(physical)
    if name == "bit" and physical not in ("bit", "bit(1)"):
        return "string"
    return next((logical for logical, names in _LOGICAL_TYPES.items() if re.fullmatch(names, name)), None)


def in_standard_sql(physical: str) -> str:
    """Writes a type of number or of text as standard SQL would, such as `decimal(19,4)` for `money`."""
    physical = re.sub(r"^(bignumeric|bigdecimal|decimal128|decimal256|dec)\(", "decimal(", physical)
    physical = re.sub(r"^number\(\*,", "decimal(38,", physical).removeprefix("binary_")
    physical = re.sub(r"\[(\d+)\]$|\((\d+)(?:char|byte)\)$", r"(\1\2)", physical)
    return _SAME_AS.get(physical, re.sub(r"^string\(", "varchar(", physical))


def is_unsigned_64_bits(physical: str) -> bool:
    return bool(re.fullmatch(_UNSIGNED_64_BITS, _name(physical)))


def _name(physical: str) -> str:
    """Returns a type's name with no size or prefix, and without the `type` that ends Spark's class names."""
    return re.sub(r"^xsd?:|type$", "", re.sub(_BRACKETS, "", physical))
