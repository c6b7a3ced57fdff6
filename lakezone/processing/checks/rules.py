"""Turns the rules of a contract's property into SQL conditions, each with the reason that a rejected row is given."""

from collections.abc import Iterator
from typing import NamedTuple

from lakezone.contracts.contract import NUMBER_KINDS, TEMPORAL_KINDS, FileFormat, Property, sql_type
from lakezone.contracts.string_formats import STRING_FORMATS
from lakezone.processing.database import list_sql, literal

from .numbers import why_no_number
from .times import why_no_time

_BOUND_FAULTS = {">=": "is below the minimum", "<=": "is above the maximum", ">": "is not above", "<": "is not below"}
_LONGEST_IN_LIST = 4  # a longer list of strings is checked as an ENUM


class RowRule(NamedTuple):
    """One rule that a row must meet."""

    is_broken: str  # an SQL condition that is true for a bad row
    reason: str  # it reaches the record, so it holds nothing from the row
    causes: tuple[tuple[str, str], ...] = ()  # conditions on a bad row, each with a more exact reason to give


def property_rules(text: str, value: str, column: Property, file_format: FileFormat) -> Iterator[RowRule]:
    """Yields a property's rules. `text` and `value` are the SQL for its text and for its typed value."""
    if column.required:
        yield RowRule(f"{text} IS NULL", f"{column.name}: is required")
    if column.kind != "string":
        causes = tuple(
            (condition, f"{column.name}: {cause}") for condition, cause in _causes(text, column, file_format)
        )
        reason = f"{column.name}: is not {_describe_type(column, file_format)}"
        yield RowRule(f"{value} IS NULL AND {text} IS NOT NULL", reason, causes)
    for is_broken, fault in _conditions(text, value, column):
        yield RowRule(is_broken, f"{column.name}: {fault}")


def _causes(text: str, column: Property, file_format: FileFormat) -> Iterator[tuple[str, str]]:
    if column.kind in NUMBER_KINDS:
        yield from why_no_number(text, column, file_format)
    elif column.kind in TEMPORAL_KINDS:
        yield from why_no_time(text, column, file_format)


def _conditions(text: str, value: str, column: Property) -> Iterator[tuple[str, str]]:
    column_type = sql_type(column)
    if column.kind == "string" and column.format:
        yield f"NOT regexp_full_match({text}, {literal(STRING_FORMATS[column.format])})", f"is no {column.format}"
    if column.kind == "timestamp":  # an offset can move a timestamp outside these years, which few readers can hold
        yield f"year({value}) NOT BETWEEN 1 AND 9999", "is outside the years 1 to 9999 in UTC"
    for operator, limit in column.bounds:
        yield f"NOT {value} {operator} {literal(limit)}::{column_type}", f"{_BOUND_FAULTS[operator]} {limit}"
    if step := column.multiple_of:
        yield f"{value} % {literal(step)}::{column_type} <> 0", f"is not a multiple of {step}"
    if column.min_length:
        yield f"length({text}) < {column.min_length}", f"is shorter than the minLength {column.min_length}"
    if column.max_length is not None:
        yield f"length({text}) > {column.max_length}", f"is longer than the maxLength {column.max_length}"
    for pattern in column.patterns:
        yield f"NOT regexp_matches({text}, {literal(pattern)})", f"does not match the pattern {pattern}"
    if column.valid_values is not None:
        yield _is_not_among_sql(value, column.valid_values, column_type), "is not a valid value"
    if column.reference_values is not None:
        yield _is_not_among_sql(value, column.reference_values, column_type), "is not in the reference data"
    if column.forbidden_values:
        yield f"{text} IN {list_sql(column.forbidden_values)}", "is one of the missing values"


def _is_not_among_sql(value: str, allowed: tuple[str, ...], column_type: str) -> str:
    if not allowed:
        return f"{value} IS NOT NULL"
    fits_an_enum = column_type == "VARCHAR" and not any("\0" in item for item in allowed)
    if fits_an_enum and len(allowed) > _LONGEST_IN_LIST:  # a cast to an ENUM is a hash lookup
        return f"{value} IS NOT NULL AND TRY_CAST({value} AS ENUM({', '.join(map(literal, allowed))})) IS NULL"
    return f"{value} NOT IN {list_sql(allowed, column_type)}"


def _describe_type(column: Property, file_format: FileFormat) -> str:
    """Says what a value of the property must be, in words that follow "is not"."""
    number_example = f"written like 1234{file_format.decimal_separator}5 (see decimalSeparator)"
    match column.kind:
        case "integer":
            return "an integer of up to 64 bits, written like 1234"
        case "decimal":
            return f"a number that fits decimal({column.precision},{column.scale}), {number_example}"
        case "float":
            return f"a number {number_example}"
        case "boolean":
            return "true or false"
        case "date":
            return f"a date in the format {column.format or 'yyyy-MM-dd'}"
        case "time":
            return f"a time in the format {column.format or 'HH:mm:ss'}, to the microsecond"
        case "timestamp":
            return _describe_timestamp(column)
        case _:
            return f"a JSON {column.kind}"


def _describe_timestamp(column: Property) -> str:
    description = f"a timestamp in the format {column.format or 'yyyy-MM-ddTHH:mm:ss'}"
    if column.has_offset is not None:
        description += " with an offset" if column.has_offset else " with no offset"
    description += ", to the microsecond"
    if column.timezone != "UTC":
        description += f", at a time that the clocks in {column.timezone} don't skip"
    return description
