"""Reads the custom properties that say how the delivered files are written."""

import codecs
import re
import string

from lakezone.contracts.contract import FileFormat
from lakezone.core.problems import ConfigError, quoted
from lakezone.core.yaml_tree import Node

from .custom_properties import FILE_SETTINGS, custom_properties
from .nodes import refuse, text
from .unenforced import Unenforced

_EVERYDAY_NAMES = ("header", "quote", "escape", "sheet")  # other tools use these too, with other kinds of value
_MOST_FOOTER_LINES = 50
_THOUSANDS_SEPARATORS = (",", ".", " ", "'", "_")


def read_file_format(document: Node, schema_object: Node, unenforced: Unenforced) -> FileFormat:
    """Returns the declared file format. A setting on the object overrides the same one on the contract."""
    settings = custom_properties(document, FILE_SETTINGS, unenforced)
    settings |= custom_properties(schema_object, FILE_SETTINGS, unenforced)
    for name in [name for name in _EVERYDAY_NAMES if name in settings]:
        try:
            _file_format({name: settings[name]})
        except ConfigError as error:
            unenforced.note(
                f"custom property {name}: it is taken for another tool's. For lakezone, {error.problems[0].fix}"
            )
            del settings[name]
    return _file_format(settings)


def _file_format(settings: dict[str, Node]) -> FileFormat:
    file_format = FileFormat(
        encoding=_encoding(settings.get("encoding")),
        delimiter=_delimiter(settings.get("delimiter")),
        decimal_separator=_choice(settings, "decimalSeparator", (".", ",")),
        null_values=read_null_values(settings.get("nullValues")),
        ignore_extra_columns=_choice(settings, "extraColumns", ("reject", "ignore")) == "ignore",
        has_header=_choice(settings, "header", ("true", "false")) == "true",
        quote=_choice(settings, "quote", ('"', "'", "none")).replace("none", ""),
        escape=_escape(settings.get("escape")),
        footer_lines=_footer_lines(settings.get("footerLines")),
        rows_at=_optional_text(settings.get("rowsAt")),
        sheet=_optional_text(settings.get("sheet")),
        thousands_separator=_choice(settings, "thousandsSeparator", ("none", *_THOUSANDS_SEPARATORS)).replace(
            "none", ""
        )
        or None,
        truncates_sub_microseconds=_choice(settings, "subMicroseconds", ("reject", "truncate")) == "truncate",
    )
    if file_format.thousands_separator == file_format.decimal_separator:
        message = f"thousandsSeparator and decimalSeparator are both {quoted(file_format.decimal_separator)}"
        refuse(settings["thousandsSeparator"], message, "set decimalSeparator too")
    if file_format.delimiter and file_format.delimiter in (file_format.quote, file_format.escape):
        refuse(settings["delimiter"], "the delimiter is also the quote or the escape", "correct one of them")
    return file_format


def _optional_text(node: Node | None) -> str | None:
    if node and not text(node).strip():
        refuse(node, "is empty", "fill it in, or remove it")
    return text(node) if node else None


def _escape(node: Node | None) -> str | None:
    if not node:
        return None
    escape = "\\" if text(node) in ("backslash", "\\\\") else text(node)
    if len(escape) != 1 or escape not in string.punctuation:
        refuse(node, f"{quoted(escape)} is no escape", "use one punctuation mark, such as '\\'")
    return escape


def _footer_lines(node: Node | None) -> int:
    if node and not (re.fullmatch("[0-9]{1,2}", text(node)) and int(text(node)) <= _MOST_FOOTER_LINES):
        refuse(node, f"{quoted(text(node))} is no number of lines", f"use a whole number up to {_MOST_FOOTER_LINES}")
    return int(text(node)) if node else 0


def _encoding(node: Node | None) -> str:
    if not node:
        return "utf-8"
    if not (encoding := text_encoding(text(node))):
        refuse(node, f"unknown encoding {quoted(text(node))}", "use a name such as utf-8, windows-1252 or utf-16")
    return encoding


def text_encoding(name: str) -> str | None:
    """Returns the one name that a contract keeps for an encoding, or None if it is no encoding of text."""
    try:
        "a".encode(name)  # unlike lookup, this refuses a codec that is not for text, such as base64
        return codecs.lookup(name).name.removesuffix("-sig")
    except (LookupError, ValueError):
        return None


def _delimiter(node: Node | None) -> str | None:
    if not node:
        return None
    delimiter = text(node).replace("\\t", "\t")
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0 ':
        refuse(node, f"{quoted(delimiter)} is no delimiter", 'use one ASCII character, such as ";" or "\\t"')
    return delimiter


def read_null_values(node: Node | None) -> tuple[str, ...]:
    if not node:
        return ()
    values = node.value if isinstance(node.value, list) else [node]
    return tuple(map(text, values))


def _choice(settings: dict[str, Node], key: str, allowed: tuple[str, ...]) -> str:
    """Returns a setting that must be one of `allowed`. The first of those is its default."""
    if key not in settings:
        return allowed[0]
    value = text(settings[key]).lower()
    if value not in allowed:
        refuse(settings[key], f"{quoted(value)} is no {key}", f"use {' or '.join(map(repr, allowed))}")
    return value
