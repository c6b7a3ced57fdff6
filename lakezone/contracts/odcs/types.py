"""Reads a property's type, and the rules in its logicalTypeOptions."""

import re
from dataclasses import replace

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS
from lakezone.contracts.contract import ANY_KIND, STORED_PLAIN_NUMBER_SCALE, TEMPORAL_KINDS, Property
from lakezone.contracts.string_formats import FORMATS_OF_ANY_TEXT, STRING_FORMATS
from lakezone.core.problems import quoted
from lakezone.core.yaml_tree import Node

from .nodes import is_true, items, optional_text, refuse, short_label, text
from .patterns import read_pattern
from .physical_types import in_standard_sql, is_unsigned_64_bits, logical_type_of, physical_type
from .temporal_types import as_temporal
from .unenforced import Unenforced, cannot_enforce
from .values import canonical_value

_BIGINT_DIGITS = 19
_UNSIGNED_BIGINT_DIGITS = 20
_BOUND_OPERATORS = {"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}
_NO_LIMIT = {">": r"-\.inf", "<": r"\+?\.inf"}  # as YAML writes infinity
_OF_ANY_TYPE = ("sql_variant", "anydata")
_VECTOR_ITEMS = {"int8": ("-128", "127"), "uint8": ("0", "255")}


def read_typed_property(node: Node, name: str, unenforced: Unenforced, is_nested: bool) -> Property:
    """Returns a property with what its logicalType, physicalType and logicalTypeOptions say."""
    physical, options = physical_type(node), node.section("logicalTypeOptions")
    logical_type = optional_text(node, "logicalType")
    if logical_type is None:
        logical_type = _implied_type(node, name, unenforced) or (ANY_KIND if is_nested else "string")
        physical = in_standard_sql(physical)
        if is_unsigned_64_bits(physical):
            options = options.replacing("format", Node("u64", node.place))
    column = Property(name, source=optional_text(node, "physicalName") or name, kind=logical_type)
    match logical_type:
        case "string":
            return _as_string(column, options, physical, unenforced)
        case "object" | "map" | "array":
            return _as_collection(column, options)
        case "vector":
            return _as_vector(column, options, unenforced)
        case "integer":
            column = _as_integer(column, options)
        case "number":
            column = _as_number(column, node, physical, is_nested)
        case _ if logical_type in TEMPORAL_KINDS:
            column = as_temporal(column, options, physical, unenforced)
        case _ if options.entries:
            with unenforced.unless_allowed(f"logicalTypeOptions of {short_label(name)}"):
                cannot_enforce(options, f"logicalTypeOptions on {quoted(name)}", "remove them")
            return column
    return _with_limits(column, options, unenforced)


def _implied_type(node: Node, name: str, unenforced: Unenforced) -> str | None:
    """Returns the type of a property that has no logicalType, if the rest of it gives one."""
    for key, logical_type in (("properties", "object"), ("map", "map"), ("items", "array")):
        if node.child(key):
            return logical_type
    physical, label = physical_type(node), short_label(name)
    logical_type = logical_type_of(physical)
    if physical and not logical_type:
        unenforced.note(f"physicalType of {label}: it is unknown, so any text is accepted")
    elif logical_type in ("object", "array") and re.search(r"[<(\[]", physical):
        unenforced.note(f"physicalType of {label}: the types inside it are not checked")
    elif not physical and node.child("authoritativeDefinitions"):
        unenforced.note(f"definition of {label}: it is in another file, so any text is accepted")
    return logical_type


def _with_limits(column: Property, options: Node, unenforced: Unenforced) -> Property:
    for key, operator in _BOUND_OPERATORS.items():
        limit = options.child(key)
        if not limit or re.fullmatch(f"true|false|{_NO_LIMIT[operator[0]]}", text(limit).lower()):
            continue
        if is_true(options, f"exclusive{key.capitalize()}"):  # as ODCS 3.0 makes a minimum or a maximum exclusive
            operator = operator[0]
        bound = (operator, canonical_value(text(limit), column, limit.place))
        column = replace(column, bounds=(*column.bounds, bound))
    if step := options.child("multipleOf"):
        with unenforced.unless_allowed(f"multipleOf of {short_label(column.name)}"):
            if column.kind == "float":
                cannot_enforce(step, "multipleOf on a floating-point number", "use physicalType: decimal(p,s)")
            column = replace(column, multiple_of=canonical_value(text(step), column, step.place))
    return column


def _as_string(column: Property, options: Node, physical: str, unenforced: Unenforced) -> Property:
    written_format = optional_text(options, "format") or "string"
    string_format = written_format.lower().replace("_", "-")
    if string_format not in (*STRING_FORMATS, *FORMATS_OF_ANY_TEXT):  # the standard leaves the names open
        unenforced.note(f"format {short_label(written_format)} of {short_label(column.name)}: it is unknown")
    max_lengths = re.findall(r"char\w*\((\d+)\)", physical)  # as in varchar(20)
    if max_length := optional_text(options, "maxLength"):
        max_lengths.append(max_length)
    column = replace(
        column,
        format=string_format if string_format in STRING_FORMATS else None,
        min_length=_count(options, "minLength"),
        max_length=min(map(int, max_lengths), default=None),
        is_converted_to_text=physical in _OF_ANY_TYPE or logical_type_of(physical) in ("number", "timestamp", "time"),
    )
    if pattern := options.child("pattern"):
        with unenforced.unless_allowed(f"pattern of {short_label(column.name)}"):
            column = replace(column, patterns=(read_pattern(pattern),))
    return column


def _as_collection(column: Property, options: Node) -> Property:
    kind, entries = ("array", "Items") if column.kind == "array" else ("object", "Properties")
    return replace(
        column,
        kind=kind,
        min_entries=_count(options, f"min{entries}") or None,
        max_entries=_count(options, f"max{entries}"),
        has_unique_items=is_true(options, "uniqueItems"),
        required_keys=tuple(map(text, items(options, "required"))),
    )


def _as_vector(column: Property, options: Node, unenforced: Unenforced) -> Property:
    """Makes a vector an array of as many numbers as it has dimensions."""
    element_type, size = optional_text(options, "elementType"), _count(options, "dimensions")
    if is_true(options, "normalized"):
        unenforced.note(f"normalized of {short_label(column.name)}")
    if element_type == "binary":  # its bits may be packed, or not
        unenforced.note(f"dimensions of {short_label(column.name)}")
        size = None
    item = Property("items", "items", "float", required=True)
    if limits := _VECTOR_ITEMS.get(element_type or ""):
        item = replace(item, kind="integer", precision=_BIGINT_DIGITS, bounds=((">=", limits[0]), ("<=", limits[1])))
    return replace(column, kind="array", min_entries=size, max_entries=size, items=item)


def _count(options: Node, key: str) -> int | None:
    written = optional_text(options, key)
    return int(written) if written else None


def _as_integer(column: Property, options: Node) -> Property:
    """Turns a format such as i32 or u8 into bounds. One that doesn't fit in a BIGINT becomes a decimal."""
    integer_format = optional_text(options, "format") or "i64"
    bits, is_unsigned = int(integer_format[1:]), integer_format.startswith("u")
    if bits > 64:
        return replace(column, kind="decimal", precision=MAX_DECIMAL_DIGITS, bounds=((">=", "0"),) * is_unsigned)
    if integer_format == "i64":
        return replace(column, precision=_BIGINT_DIGITS)
    lowest, highest = (0, 2**bits - 1) if is_unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    bounds = ((">=", str(lowest)), ("<=", str(highest)))
    if integer_format == "u64":
        return replace(column, kind="decimal", precision=_UNSIGNED_BIGINT_DIGITS, bounds=bounds)
    return replace(column, precision=_BIGINT_DIGITS, bounds=bounds)


def _as_number(column: Property, node: Node, physical: str, is_nested: bool) -> Property:
    """Makes a number an exact decimal, unless its physicalType or its format asks for floating point."""
    if declared := re.fullmatch(r"(?:decimal|numeric|number)\((\d+)(?:,(\d+))?\)", physical):
        precision, scale = int(declared[1]), int(declared[2] or 0)
        if not precision or scale > precision:
            refuse(node.section("physicalType"), f"{physical} is no decimal type", "give all its digits first")
        if precision <= MAX_DECIMAL_DIGITS:  # no engine here has a wider one, so that is read as a plain number
            return replace(column, kind="decimal", precision=precision, scale=scale)
    takes_any_number = is_nested and not node.find("logicalTypeOptions", "multipleOf")  # its text is what is stored
    if re.match("double|float|real", physical) or node.find("logicalTypeOptions", "format") or takes_any_number:
        return replace(column, kind="float")
    return replace(
        column, kind="decimal", precision=MAX_DECIMAL_DIGITS, scale=STORED_PLAIN_NUMBER_SCALE, is_plain_number=True
    )
