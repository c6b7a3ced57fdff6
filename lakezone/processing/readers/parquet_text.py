"""Writes a typed column's values as the text that the checks expect, so that a cast can't round them."""

import re

from lakezone.contracts.contract import JSON_KINDS, NUMBER_KINDS, TEMPORAL_KINDS, FileFormat, Property, null_values_of
from lakezone.processing.database import literal
from lakezone.processing.errors import UnreadableFileError

_EXACT_TYPES = {
    "integer": ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"),
    "float": ("DOUBLE",),
    "boolean": ("BOOLEAN",),
    "date": ("DATE",),
}


def int96_offset_sql(wanted: Property) -> str:
    """Returns SQL that appends +00 to an INT96 timestamp's text, if the contract says that it is in UTC.

    The type itself does not say whether it holds UTC, as from Spark, or a local clock's time, as from Impala.
    """
    if wanted.kind != "timestamp":
        return ""
    if wanted.has_offset is None and wanted.timezone != "UTC":
        raise UnreadableFileError(
            f"the column {wanted.source!r} is an INT96 timestamp, which may be in UTC or in {wanted.timezone}: in its "
            "logicalTypeOptions, set timezone to true for UTC, which Spark writes, or to false"
        )
    return " || '+00'" if wanted.has_offset else ""


def not_text_fault_sql(column: str, text: str, wanted: Property) -> str:
    """Returns SQL for the fault of a row whose bytes in this column give no text."""
    reason = literal(f"{wanted.name}: holds bytes that are not UTF-8 text")
    return f"CASE WHEN {column} NOTNULL AND {text} ISNULL THEN {reason} END"


def is_typed(column_type: str, wanted: Property) -> bool:
    """Says whether the file gives a column a type of its own, so that the contract's declared formats don't apply.

    A date that is stored as the integer 20270131 still needs its declared format.
    """
    if column_type in ("VARCHAR", "BLOB"):
        return False
    return wanted.kind not in TEMPORAL_KINDS or column_type.startswith(("DATE", "TIME"))


def needs_no_parsing(column_type: str, wanted: Property, file_format: FileFormat) -> bool:
    """Says whether the property's type holds a column's values exactly, and none of its rules is about their text."""
    null_values = null_values_of(wanted, file_format)
    if null_values or wanted.forbidden_values or wanted.patterns or wanted.min_length or wanted.max_length is not None:
        return False
    if wanted.kind == "decimal" and (decimal := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", column_type)):
        precision, scale = map(int, decimal.groups())
        return scale <= wanted.scale and precision - scale <= wanted.precision - wanted.scale
    if wanted.kind == "timestamp":
        if column_type == "TIMESTAMP":
            return wanted.timezone == "UTC" and wanted.has_offset is not True
        return column_type == "TIMESTAMP WITH TIME ZONE" and wanted.has_offset is not False
    return column_type in _EXACT_TYPES.get(wanted.kind, ())


def text_sql(column: str, column_type: str, wanted: Property) -> str:
    """Returns SQL that writes a column's values as the text that the checks for `wanted` expect."""
    text = f"{column}::VARCHAR"
    is_nested = column_type.endswith(("]", ")")) and not column_type.startswith(("DECIMAL(", "ENUM("))
    if is_nested:
        if wanted.kind not in JSON_KINDS:
            raise UnreadableFileError(f"the column {wanted.source!r} is nested, and the contract says {wanted.kind}")
        return f"to_json({column})::VARCHAR"
    if column_type == "BLOB":
        return f"TRY(decode({column}))"
    if wanted.kind == "date" and column_type.startswith("TIMESTAMP"):
        return rf"regexp_replace({text}, ' 00:00:00(\+00)?$', '')"
    if wanted.kind == "timestamp" and column_type == "DATE":
        return f"{text} || ' 00:00:00'"
    if re.fullmatch(r"DECIMAL\((\d+),\1\)", column_type):  # with no room for a whole part, DuckDB writes .50 for 0.50
        text = rf"regexp_replace({text}, '^(-?)\.', '\10.')"
    if column_type in ("FLOAT", "DOUBLE") and wanted.kind in NUMBER_KINDS:
        text = _float_text_sql(column, column_type, wanted)
    if wanted.kind == "integer" and column_type.startswith(("DECIMAL", "FLOAT", "DOUBLE")):
        return rf"regexp_replace({text}, '\.0+$', '')"
    return text


def _float_text_sql(column: str, column_type: str, wanted: Property) -> str:
    """Returns SQL for the shortest text that gives the same float.

    A large whole number is written out in full, since its shortest text would be padded with zeros.
    """
    text = f"{column}::VARCHAR"
    if_whole = f"WHEN abs({column}) >= 1e7 AND {column} = trunc({column}) THEN printf('%.0f', {column}::DOUBLE)"
    if_fraction = ""
    if wanted.kind != "float":
        without_exponent = f"TRY_CAST({text} AS DECIMAL(38,18))::VARCHAR"  # 0.0000001 for 1e-07
        if_fraction = f"WHEN TRY_CAST({without_exponent} AS {column_type}) = {column} THEN {without_exponent}"
    return f"CASE {if_whole} {if_fraction} ELSE {text} END"
