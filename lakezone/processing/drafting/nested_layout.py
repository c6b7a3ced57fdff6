"""Finds the rows of a JSON or XML document, and the fields that they have."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lakezone.contracts.contract import JSON_KINDS, Contract, FileFormat, normalized_name
from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.field_names import FieldMatcher, is_plain_name
from lakezone.processing.readers.json_document import InvalidJsonError, JsonDocument
from lakezone.processing.readers.text_files import open_text

from .layout import Layout, SampleColumn

RowTexts = Callable[[FileFormat], Iterator[str]]  # gives each row as the file has it

_MOST_COLUMNS = 2000
_JSON_KINDS = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}
_XML_NAMESPACES = ("{http://www.w3.org/2001/XMLSchema-instance}", "{http://www.w3.org/XML/1998/namespace}")


class _AnyKeys(FieldMatcher):
    """Takes every key for a column, so that the place with most keys looks most like the rows."""

    def count_known(self, names: Iterable[str]) -> int:
        return len(set(names))


def json_rows_at(file: Path, file_format: FileFormat) -> str | None:
    """Returns the path of the outermost array of objects, if the document is one object that has such an array."""
    contract = Contract("", "", (), file_format=file_format)
    with open_text(file, contract) as stream:
        document = JsonDocument(stream.read().encode())
    with suppress(InvalidJsonError, RecursionError):  # the reader says what is wrong
        if document.is_at(b"{"):
            places = [place for place in document.likely_rows(_AnyKeys(contract, "")) if place.is_array]
            paths = [place.path for place in places if is_plain_name(place.path)]
            if paths and document.is_at_end:
                return min(paths, key=lambda path: path.count("."))
    return None


def json_layout(row_texts: RowTexts, file_format: FileFormat) -> Layout:
    """Gives a column for each key of the rows. An object or an array is one column."""
    names: dict[str, str] = {}  # each key's first spelling
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    inner_names: defaultdict[str, set[str]] = defaultdict(set)
    for text in row_texts(file_format):
        with suppress(ValueError, RecursionError):  # the row is rejected, and the user is told
            row = json.loads(text)
            for key, value in row.items() if isinstance(row, dict) else ():
                name = names.setdefault(normalized_name(key), key)
                if value is not None:
                    kinds[name].add(_JSON_KINDS[type(value)])
                inner_names[name].update(_keys_inside(value))
        _refuse_too_many(names)
    columns, left_out = [], []
    for name in names.values():
        if not name.strip() or (len(kinds[name]) > 1 and kinds[name].intersection(JSON_KINDS)):
            left_out.append(name)
        else:
            kind = next(iter(kinds[name])) if len(kinds[name]) == 1 else "string"
            columns.append(SampleColumn(name, kind, inner_names=frozenset(inner_names[name])))
    return _layout(columns, file_format, left_out, "no one type holds its values")


def _keys_inside(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _keys_inside(item)


def xml_rows_at(file: Path, file_format: FileFormat) -> str | None:
    """Returns the path of the outermost element that repeats and has fields. It is None for the root's only kind."""
    from lakezone.processing.readers.xml_document import XmlDocument, local_name

    root = XmlDocument(file, file_format.encoding).start()
    level, lone_row = [(root, local_name(root))], None
    while level:
        children = [(child, f"{path}/{local_name(child)}") for parent, path in level for child in parent]
        level = [(child, path) for child, path in children if len(child) or child.keys()]
        path, count = Counter(path for _, path in level).most_common(1)[0] if level else ("", 0)
        if count > 1:
            is_only_kind = path.count("/") == 1 and len({local_name(child) for child in root}) == 1
            return None if is_only_kind else path
        lone_row = lone_row or next((path for child, path in level if child.keys() or len(child) > 1), None)
    return lone_row


def xml_layout(row_texts: RowTexts, file_format: FileFormat) -> Layout:
    """Gives a column for each attribute and each element with text, at any depth, that a row has at most once."""
    from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

    paths: dict[str, None] = {}
    repeated: set[str] = set()
    for text in row_texts(file_format):
        row = etree.fromstring(text, etree.XMLParser(resolve_entities=False))
        paths |= dict.fromkeys(
            _xml_fields(row, "", repeated) if len(row) or row.keys() else [etree.QName(row).localname]
        )
        _refuse_too_many(paths)
    parents = {path.rpartition(".")[0] for path in paths if not path.rpartition(".")[2].startswith("@")}
    columns = []
    for path in paths:
        plain = path.replace("@", "")
        if path not in parents and not any(f"{path}.".startswith(f"{outer}.") for outer in repeated):
            columns.append(SampleColumn(path if plain in paths else plain))
    return _layout(columns, file_format, sorted(repeated), "a row can have it several times")


def _xml_fields(element: Any, prefix: str, repeated: set[str]) -> Iterator[str]:
    from lakezone.processing.readers.xml_document import local_name

    for name in element.attrib:
        if not name.startswith(_XML_NAMESPACES):
            yield f"{prefix}@{name.rpartition('}')[2]}"
    if not prefix and not len(element) and (element.text or "").strip():
        yield local_name(element)
    counts = Counter(map(local_name, element))
    for child in element:
        path = prefix + local_name(child)
        if counts[local_name(child)] > 1:
            repeated.add(path)
            continue
        if (child.text or "").strip() or not (len(child) or set(child.keys()) - {f"{_XML_NAMESPACES[0]}nil"}):
            yield path
        yield from _xml_fields(child, f"{path}.", repeated)


def _refuse_too_many(names: dict[str, Any]) -> None:
    if len(names) > _MOST_COLUMNS:
        raise UnreadableFileError(
            f"its rows have more than {_MOST_COLUMNS:,} names, so those may be data: see --rows-at"
        )


def _layout(columns: list[SampleColumn], file_format: FileFormat, left_out: list[str], reason: str) -> Layout:
    data_names = [column for column in columns if "@" in column.source[1:].replace(".@", "")]
    is_keyed_by_data = len(columns) > 1 and all(column.kind == "object" for column in columns)
    if data_names or (is_keyed_by_data and len({column.inner_names for column in columns}) == 1):
        raise UnreadableFileError("its keys seem to be data, and not the names of columns: send an array of objects")
    notes = [f"{name!r} is left out, because {reason}." for name in left_out]
    if file_format.rows_at:
        notes.append("Only what is at rowsAt is read. Make sure that those are the rows.")
    return Layout(columns, [replace(file_format, ignore_extra_columns=bool(left_out))], notes=notes)
