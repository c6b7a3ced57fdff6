"""Reads a property's type, and the rules in its logicalTypeOptions."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS
from lakezone.contracts.contract import JSON_KINDS, STORED_PLAIN_NUMBER_SCALE, TEMPORAL_KINDS, Property
from lakezone.contracts.string_formats import STRING_FORMATS
from lakezone.contracts.text_forms import date_format
from lakezone.core.problems import quoted, suggestion
from lakezone.core.yaml_tree import Node

from .nodes import cannot_enforce, is_true, optional_text, refuse, text
from .patterns import read_pattern
from .values import canonical_value

_BIGINT_DIGITS = 19
_UNSIGNED_BIGINT_DIGITS = 20
_BOUND_OPERATORS = {"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}
_NESTED_FIX = "remove it: an object or array is kept as JSON text, for a transform to take apart"


def read_typed_property(node: Node, name: str) -> Property:
    """Returns a property with what its logicalType, physicalType and logicalTypeOptions say."""
    logical_type = _logical_type(node, name)
    options = node.section("logicalTypeOptions")
    column = Property(name, source=optional_text(node, "physicalName") or name, kind=logical_type)
    physical_type = (optional_text(node, "physicalType") or "").lower().replace(" ", "")
    if logical_type == "string":
        return _as_string(column, options, physical_type)
    if logical_type == "integer":
        column = _as_integer(column, options)
    elif logical_type == "number":
        column = _as_number(column, node, physical_type)
    elif logical_type in TEMPORAL_KINDS:
        column = _as_temporal(column, options)
    return _with_limits(column, options)


def _logical_type(node: Node, name: str) -> str:
    """Returns the property's logicalType. Refuses one that lakezone lacks, and rules on a value's inner parts."""
    logical_type = optional_text(node, "logicalType")
    if logical_type is None:
        refuse(node, f"{quoted(name)} has no logicalType", "add one, such as logicalType: string")
    if logical_type in ("map", "vector"):
        cannot_enforce(node.section("logicalType"), f"the type {logical_type}", "use object or array")
    unenforceable_keys = ["properties", "items"]
    if logical_type in (*JSON_KINDS, "boolean"):
        unenforceable_keys.append("logicalTypeOptions")
    for key in unenforceable_keys:
        if child := node.child(key):
            cannot_enforce(child, f"{key} on {quoted(name)}", _NESTED_FIX)
    return logical_type


def _with_limits(column: Property, options: Node) -> Property:
    for key, operator in _BOUND_OPERATORS.items():
        if limit := options.child(key):
            bound = (operator, canonical_value(text(limit), column, limit.place))
            column = replace(column, bounds=(*column.bounds, bound))
    if step := options.child("multipleOf"):
        if column.kind == "float":
            cannot_enforce(step, "multipleOf on a floating-point number", "use physicalType: decimal(p,s)")
        column = replace(column, multiple_of=canonical_value(text(step), column, step.place))
    return column


def _as_string(column: Property, options: Node, physical_type: str) -> Property:
    string_format = optional_text(options, "format")
    if string_format and string_format not in STRING_FORMATS:
        fix = f"use a pattern, or one of: {', '.join(STRING_FORMATS)}"
        cannot_enforce(options.section("format"), f"the format {quoted(string_format)}", fix)
    min_length = optional_text(options, "minLength")
    max_lengths = re.findall(r"char\w*\((\d+)\)", physical_type)  # as in varchar(20)
    if max_length := optional_text(options, "maxLength"):
        max_lengths.append(max_length)
    pattern = options.child("pattern")
    return replace(
        column,
        format=string_format,
        min_length=int(min_length) if min_length else None,
        max_length=min(map(int, max_lengths), default=None),
        patterns=(read_pattern(pattern),) if pattern else (),
    )


def _as_integer(column: Property, options: Node) -> Property:
    """Turns a format such as i32 or u8 into bounds. A u64 doesn't fit in a BIGINT, so it becomes a decimal."""
    integer_format = optional_text(options, "format") or "i64"
    bits = int(integer_format[1:])
    if bits > 64:
        fix = "use a number of physicalType decimal(38,0)"
        cannot_enforce(options.section("format"), f"the format {integer_format}", fix)
    if integer_format == "i64":
        return replace(column, precision=_BIGINT_DIGITS)
    if integer_format.startswith("u"):
        lowest, highest = 0, 2**bits - 1
    else:
        lowest, highest = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    bounds = ((">=", str(lowest)), ("<=", str(highest)))
    if integer_format == "u64":
        return replace(column, kind="decimal", precision=_UNSIGNED_BIGINT_DIGITS, bounds=bounds)
    return replace(column, precision=_BIGINT_DIGITS, bounds=bounds)


def _as_number(column: Property, node: Node, physical_type: str) -> Property:
    """Makes a number an exact decimal, unless its physicalType or its format asks for floating point."""
    if declared := re.fullmatch(r"(?:decimal|numeric|number)\((\d+)(?:,(\d+))?\)", physical_type):
        precision, scale = int(declared[1]), int(declared[2] or 0)
        if not (1 <= precision <= MAX_DECIMAL_DIGITS and scale <= precision):
            refuse(node.section("physicalType"), f"{physical_type} is no decimal type", "use at most 38 digits in all")
        return replace(column, kind="decimal", precision=precision, scale=scale)
    if re.match("double|float|real", physical_type) or node.find("logicalTypeOptions", "format"):
        return replace(column, kind="float")
    return replace(
        column, kind="decimal", precision=MAX_DECIMAL_DIGITS, scale=STORED_PLAIN_NUMBER_SCALE, is_plain_number=True
    )


def _as_temporal(column: Property, options: Node) -> Property:
    pattern = optional_text(options, "format")
    timezone = optional_text(options, "defaultTimezone") or "UTC"
    if timezone == "Etc/UTC":
        timezone = "UTC"
    has_offset = is_true(options, "timezone") if options.child("timezone") else None
    if column.kind == "time" and (has_offset or timezone != "UTC"):
        cannot_enforce(options, "a time zone on a time of day", "use a timestamp")
    if pattern:
        _check_date_pattern(options, pattern, column.kind, has_offset)
    if timezone != "UTC":
        _check_timezone(options, timezone)
    return replace(column, format=pattern, has_offset=has_offset, timezone=timezone)


def _check_date_pattern(options: Node, pattern: str, kind: str, has_offset: bool | None) -> None:
    try:
        pattern_has_offset = "%z" in date_format(pattern, kind).strptime
        if has_offset is not None and has_offset != pattern_has_offset:
            raise ValueError("it disagrees with `timezone`")
    except ValueError as error:
        fix = "write it like dd/MM/yyyy or yyyy-MM-dd'T'HH:mm:ssXXX, or leave it out for ISO 8601"
        refuse(options.section("format"), f"the format {quoted(pattern)} can't be used: {error}", fix)


def _check_timezone(options: Node, timezone: str) -> None:
    try:
        ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        fix = suggestion(timezone, ["UTC"], "use a name such as Europe/Paris")
        refuse(options.section("defaultTimezone"), f"unknown time zone {quoted(timezone)}", fix)
