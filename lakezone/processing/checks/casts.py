"""Builds the SQL that turns a value's text into its type.

DuckDB's own casts round and guess, so each value's spelling is matched against a regular expression before its cast.
In these functions, `text` is an SQL expression for the text, and the result is an SQL expression too.
"""

from lakezone.contracts.contract import JSON_KINDS, TEMPORAL_KINDS, FileFormat, Property, sql_type
from lakezone.contracts.text_forms import FALSE_WORDS, TRUE_WORDS
from lakezone.processing.database import literal

from .numbers import number_sql
from .times import temporal_sql

# What DuckDB's json_valid lets pass and JSON doesn't: NaN, Infinity or a trailing comma, outside any string.
_LAX_JSON = r'(?is)^("(\\.|[^"\\])*"|[^"])*(nan|inf|,\s*[\]}])'


def cast_sql(text: str, column: Property, file_format: FileFormat, is_typed_in_file: bool) -> str:
    """Returns SQL for the typed value, which is null unless the text is exactly a value of the property's type.

    If the file has typed the value, as Parquet does, its text is DuckDB's own, and no declared format applies to it.
    """
    if column.kind == "string":
        return text
    if column.kind == "boolean":
        return f"CASE WHEN lower({text}) IN {TRUE_WORDS} THEN true WHEN lower({text}) IN {FALSE_WORDS} THEN false END"
    if column.kind in JSON_KINDS:
        return _json_sql(text, column)
    if column.kind in TEMPORAL_KINDS:
        return temporal_sql(text, column, file_format, is_typed_in_file)
    return number_sql(text, column, FileFormat() if is_typed_in_file else file_format)


def unparsed_cast_sql(value: str, column: Property) -> str:
    """Returns SQL for a value that a file has typed already. It is null where `cast_sql` would refuse its text."""
    if column.kind == "float":
        return f"CASE WHEN isfinite({value}) THEN {value} END"
    if column.kind == "date":
        return f"CASE WHEN {value} BETWEEN '0001-01-01' AND '9999-12-31' THEN {value} END"
    if column.kind == "timestamp":
        is_in_range = f"{value} BETWEEN '0001-01-01' AND '9999-12-31 23:59:59.999999'"
        return f"CASE WHEN {is_in_range} THEN make_timestamp(epoch_us({value})) END"
    return f"{value}::{sql_type(column)}"


def _json_sql(text: str, column: Property) -> str:
    is_strict_json = f"json_valid({text}) AND NOT regexp_matches({text}, {literal(_LAX_JSON)})"
    if_right_kind = f"CASE WHEN json_type({text}) = '{column.kind.upper()}' THEN {text} END"
    return f"CASE WHEN {is_strict_json} THEN {if_right_kind} END"
