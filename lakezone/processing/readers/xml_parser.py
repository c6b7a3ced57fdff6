"""Turns an XML element into a row: its attributes and child elements are the columns."""

from typing import NamedTuple

from lakezone.contracts.contract import JSON_KINDS

from .field_names import FieldMatcher, RowFaultError
from .xml_document import Element, local_name

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_XML = "{http://www.w3.org/XML/1998/namespace}"
_SPACE = " \t\r\n"
_OWN_TEXT = "#text"  # the name of the text that is directly inside a row, or between the elements in it
_MOST_REMEMBERED = 10_000


class _Match(NamedTuple):
    """What the contract makes of an element or an attribute."""

    path: str
    position: int | None
    is_parent: bool
    is_text: bool  # if not, the white space around its value is dropped


class XmlRowParser:
    """Matches the elements and attributes in a row to a contract's properties."""

    def __init__(self, matcher: FieldMatcher) -> None:
        self._matcher = matcher
        self._properties = matcher.contract.properties
        self._uses_prefixes = any(":" in column.source for column in self._properties)
        self._matches: dict[tuple[str, str], _Match] = {}
        self._row_children: dict[str, _Match] = {}  # the same for a row's own children, whose look-up must be quick
        self._values: dict[int, str | None] = {}
        self._extra_paths: list[str] = []

    def values(self, row: Element) -> dict[int, str | None]:
        """Returns the text of each value by its property's index, or raises RowFaultError."""
        self._values, self._extra_paths = {}, []
        self._read_attributes(row, "")
        if len(row):
            self._read_children(row, "")
        elif row.text and row.text.strip(_SPACE):
            named_like_row = self._match("", local_name(row))
            self._put(self._match("", _OWN_TEXT) if named_like_row.position is None else named_like_row, row.text)
        if not self._values:
            raise RowFaultError("the row has none of the contract's elements or attributes: check rowsAt")
        self._matcher.indexes_in_file.update(self._values)
        if self._extra_paths and (fault := self._matcher.fault_for_extra(self._extra_paths)):
            raise RowFaultError(fault)
        return self._values

    def count_known(self, element: Element) -> int:
        """Counts an element's attributes and kinds of children that the contract has a use for."""
        matches = {self._child_match(child, "") for child in element} or {self._match("", local_name(element))}
        matches.update(self._attribute_match("", name) for name in element.attrib)
        return sum(match.position is not None or match.is_parent for match in matches)

    def _read_children(self, parent: Element, prefix: str) -> None:
        values = self._values
        known = {} if prefix else self._row_children
        has_own_text = bool((parent.text or "").strip(_SPACE))
        for child in parent:
            match = known.get(child.tag) or self._child_match(child, prefix)
            _, position, _, is_text = match
            if position is None or position in values or len(child) or child.keys():
                self._read_element(child, match)
            else:  # nearly every element is this plain
                text = child.text
                values[position] = text if is_text or text is None else text.strip(_SPACE)
            if (tail := child.tail) and tail.strip(_SPACE):
                has_own_text = True
        if has_own_text:
            self._extra_paths.append(prefix + _OWN_TEXT)

    def _read_element(self, element: Element, match: _Match) -> None:
        if match.position is None and not match.is_parent:
            self._extra_paths.append(match.path)
            return
        self._read_attributes(element, f"{match.path}.")
        if element.get(f"{_XSI}nil", "").strip(_SPACE) in ("true", "1"):
            if len(element) or (element.text or "").strip(_SPACE):
                raise RowFaultError("the row has an element that is marked as nil and is not empty")
            if match.position is not None:
                self._put(match, None)
        elif not len(element):
            if match.position is not None or (element.text or "").strip(_SPACE):
                self._put(match, element.text)
        elif match.is_parent and (match.position is None or self._properties[match.position].kind not in JSON_KINDS):
            self._read_children(element, f"{match.path}.")
        elif match.position is not None:
            raise RowFaultError(
                f"{self._properties[match.position].name}: holds elements, and XML is not turned into JSON: "
                "give each of them a property with a dotted physicalName"
            )

    def _read_attributes(self, element: Element, prefix: str) -> None:
        for name, value in element.items():
            match = self._attribute_match(prefix, name)
            if match.position is not None or not name.startswith((_XSI, _XML)):
                self._put(match, value or None)

    def _put(self, match: _Match, text: str | None) -> None:
        if match.position is None:
            self._extra_paths.append(match.path)
        elif match.position in self._values:
            column = self._properties[match.position]
            advice = ", and XML is not turned into JSON" if column.kind in JSON_KINDS else ""
            raise RowFaultError(f"{column.name}: is given twice{advice}")
        else:
            self._values[match.position] = text if match.is_text or text is None else text.strip(_SPACE)

    def _child_match(self, child: Element, prefix: str) -> _Match:
        if self._uses_prefixes and child.prefix:
            with_prefix = self._match(prefix, f"{child.prefix}:{local_name(child)}")
            if with_prefix.position is not None or with_prefix.is_parent:
                return with_prefix
        match = self._match(prefix, local_name(child))
        if not prefix and not self._uses_prefixes and len(self._row_children) < _MOST_REMEMBERED:
            self._row_children[child.tag] = match
        return match

    def _attribute_match(self, prefix: str, name: str) -> _Match:
        """A contract may write an attribute as `@id`, which tells it from an element of the same name."""
        name = name.rpartition("}")[2]
        marked = self._match(prefix, f"@{name}")
        return marked if marked.position is not None else self._match(prefix, name)

    def _match(self, prefix: str, name: str) -> _Match:
        if match := self._matches.get((prefix, name)):
            return match
        position, is_parent, _ = self._matcher.field(prefix + name)
        is_text = position is not None and self._properties[position].kind == "string"
        match = _Match(prefix + name, position, is_parent, is_text)
        if len(self._matches) < _MOST_REMEMBERED:
            self._matches[prefix, name] = match
        return match
