"""Writes a draft as an ODCS file, with comments."""

import re
import textwrap
from collections.abc import Iterator, Mapping

import yaml

from lakezone.contracts.contract import FileFormat

from .columns import DraftColumn

_LOGICAL_TYPES = {"decimal": "number", "float": "number"}
_WIDTH = 118


def draft_text(name: str, columns: list[DraftColumn], file_format: FileFormat, notes: list[str]) -> str:
    """Returns the contract. Of the sample it holds only names, and the usual markers of a missing value."""
    opening = "A draft from one sample. Add what a sample can't show: keys, required values, limits and other labels."
    return contract_text(name, {name: columns}, file_format, [opening, *notes])


def contract_text(
    name: str, objects: Mapping[str, list[DraftColumn]], file_format: FileFormat, notes: list[str]
) -> str:
    """Returns a contract with these objects, below the notes."""
    lines = [line for note in notes for line in _comment(note, "")]
    lines += ["apiVersion: v3.1.0", "kind: DataContract", f"id: {yaml_scalar(name)}", "version: 0.1.0", "status: draft"]
    if settings := list(_settings(file_format)):
        lines += ["customProperties:", *settings]
    lines.append("schema:")
    for object_name, columns in objects.items():
        lines += [f"  - name: {yaml_scalar(object_name)}", "    properties:"]
        lines += [line for column in columns for line in _property(column)]
    return "\n".join(lines) + "\n"


def _settings(file_format: FileFormat) -> Iterator[str]:
    default = FileFormat()
    settings = {
        "encoding": file_format.encoding != default.encoding and file_format.encoding,
        "delimiter": file_format.delimiter,
        "quote": file_format.quote != default.quote and (file_format.quote or "none"),
        "escape": file_format.escape,
        "header": not file_format.has_header and "false",
        "footerLines": file_format.footer_lines and str(file_format.footer_lines),
        "sheet": file_format.sheet,
        "rowsAt": file_format.rows_at,
        "decimalSeparator": file_format.decimal_separator != default.decimal_separator
        and file_format.decimal_separator,
        "thousandsSeparator": file_format.thousands_separator,
        "subMicroseconds": file_format.truncates_sub_microseconds and "truncate",
        "extraColumns": file_format.ignore_extra_columns and "ignore",
    }
    for name, value in settings.items():
        if value:
            written = value if name in ("header", "footerLines") else yaml_scalar(value)
            yield f"  - {{property: {name}, value: {written}}}"


def _property(column: DraftColumn) -> Iterator[str]:
    for remark in filter(None, (column.doubt, *column.remarks)):
        yield from _comment(remark, " " * 6)
    yield f"      - name: {yaml_scalar(column.name)}"
    if column.source != column.name:
        yield f"        physicalName: {yaml_scalar(column.source)}"
    yield f"        logicalType: {_LOGICAL_TYPES.get(column.kind, column.kind)}"
    if column.physical_type:
        yield f"        physicalType: {yaml_scalar(column.physical_type)}"
    if column.key_position:
        yield "        primaryKey: true"
        yield f"        primaryKeyPosition: {column.key_position}"
    if column.is_required:
        yield "        required: true"
    if column.format:
        yield f"        logicalTypeOptions: {{format: {yaml_scalar(column.format)}}}"
    elif column.has_zone:
        yield "        logicalTypeOptions: {timezone: true}"
    elif column.max_length:
        yield f"        logicalTypeOptions: {{maxLength: {column.max_length}}}"
    if column.why_personal:
        yield f"        classification: pii  # It looks personal: {column.why_personal}."
    if column.null_values:
        markers = ", ".join(map(yaml_scalar, column.null_values))
        yield f"        customProperties: [{{property: nullValues, value: [{markers}]}}]"


def _comment(words: str, indent: str) -> list[str]:
    return textwrap.wrap(printable(words), _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def printable(text: str) -> str:
    """Replaces what could end a comment's line, or steer a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def yaml_scalar(text: str) -> str:
    """Writes text so that every YAML reader takes it as that text, and never as a number, a boolean or more YAML."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.-]*", text) and text.lower() not in "yn" and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=text.isprintable(), width=float("inf")).rstrip("\n")
