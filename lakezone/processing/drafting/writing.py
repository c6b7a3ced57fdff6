"""Writes a draft as an ODCS file, with comments."""

import re
import textwrap
from collections.abc import Iterator

import yaml

from lakezone.contracts.contract import FileFormat

from .columns import DraftColumn

_LOGICAL_TYPES = {"decimal": "number", "float": "number"}
_WIDTH = 118


def draft_text(name: str, columns: list[DraftColumn], file_format: FileFormat, notes: list[str]) -> str:
    """Returns the contract. Of the sample it holds only names, and the usual markers of a missing value."""
    opening = "A draft from one sample. Add what a sample can't show: keys, required values, limits and other labels."
    lines = [line for note in (opening, *notes) for line in _comment(note, "")]
    lines += ["apiVersion: v3.1.0", "kind: DataContract", f"id: {_scalar(name)}", "version: 0.1.0", "status: draft"]
    if settings := list(_settings(file_format)):
        lines += ["customProperties:", *settings]
    lines += ["schema:", f"  - name: {_scalar(name)}", "    properties:"]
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
            yield f"  - {{property: {name}, value: {value if name in ('header', 'footerLines') else _scalar(value)}}}"


def _property(column: DraftColumn) -> Iterator[str]:
    for remark in filter(None, (column.doubt, *column.remarks)):
        yield from _comment(remark, " " * 6)
    yield f"      - name: {_scalar(column.name)}"
    if column.source != column.name:
        yield f"        physicalName: {_scalar(column.source)}"
    yield f"        logicalType: {_LOGICAL_TYPES.get(column.kind, column.kind)}"
    if column.physical_type:
        yield f"        physicalType: {_scalar(column.physical_type)}"
    if column.format:
        yield f"        logicalTypeOptions: {{format: {_scalar(column.format)}}}"
    if column.why_personal:
        yield f"        classification: pii  # It looks personal: {column.why_personal}."
    if column.null_values:
        markers = ", ".join(map(_scalar, column.null_values))
        yield f"        customProperties: [{{property: nullValues, value: [{markers}]}}]"


def _comment(words: str, indent: str) -> list[str]:
    return textwrap.wrap(words, _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _scalar(text: str) -> str:
    """Writes text so that every YAML reader takes it as that text, and never as a number, a boolean or more YAML."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", text) and text.lower() not in "yn" and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=text.isprintable(), width=float("inf")).rstrip("\n")
