"""Reads an object's properties, with all that is nested in them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from lakezone.contracts.contract import Property
from lakezone.core.problems import ConfigError, Problem, quoted
from lakezone.core.yaml_tree import Node

from .column_names import names_in_files, read_name
from .custom_properties import PROPERTY_SETTINGS, custom_properties
from .file_format import read_null_values
from .nodes import is_true, items, refuse, short_label, text
from .quality import QualityReader, with_valid_values
from .reference_data import read_reference_data
from .types import read_typed_property
from .unenforced import Unenforced, cannot_enforce


@dataclass
class PropertyReader:
    """Reads the properties of one object, and gathers what they say that doesn't belong in a Property."""

    quality: QualityReader
    unenforced: Unenforced
    folder: Path  # reference data is named from here
    root: Path  # and must lie inside this
    keys: list[tuple[str, ...]] = field(default_factory=list)  # one for each column that is unique by itself
    reference_files: list[Path] = field(default_factory=list)

    def read_columns(self, nodes: list[Node]) -> list[Property]:
        """Returns the properties, or raises a ConfigError with the problems of them all."""
        problems: list[Problem] = []
        columns: list[Property] = []
        named_by: dict[str, str] = {}
        for node in nodes:
            try:
                column = self._read(node, read_name(node), is_nested=False)
                for name in named_by.keys() & names_in_files(column):
                    message = f"{quoted(column.name)} and {quoted(named_by[name])} name the same column"
                    refuse(node, message, "rename one")
            except ConfigError as error:
                problems += error.problems
                continue
            named_by |= dict.fromkeys(names_in_files(column), column.name)
            columns.append(column)
        if problems:
            raise ConfigError(*problems)
        return columns

    def _read(self, node: Node, path: str, is_nested: bool) -> Property:
        """Returns a property that is named by its path, such as `lines[].price`, as messages name it."""
        column = read_typed_property(node, path, self.unenforced, is_nested)
        note_relationships(node, path, self.unenforced)
        is_required = is_true(node, "required") or is_true(node, "primaryKey")
        column = replace(column, required=is_required, tags=tuple(map(text, items(node, "tags"))))
        if enum := items(node, "enum"):
            column = with_valid_values(column, [entry.section("value") for entry in enum])
        column, is_unique = self.quality.read_property_rules(column, node, is_nested)
        is_unique = is_unique or is_true(node, "unique")
        if is_nested and (is_unique or is_true(node, "primaryKey")):
            self.unenforced.note(f"uniqueness of {short_label(path)}: only a column can be a key")
        elif is_unique:
            self.keys.append((path,))
        return self._with_parts(self._with_settings(column, node), node)

    def _with_settings(self, column: Property, node: Node) -> Property:
        settings = custom_properties(node, PROPERTY_SETTINGS, self.unenforced)
        if "nullValues" in settings:
            column = replace(column, null_values=read_null_values(settings["nullValues"]))
        if declaration := settings.get("referenceData"):
            reference_file, values = read_reference_data(declaration, column, self.folder, self.root)
            column = replace(column, reference_values=values)
            self.reference_files.append(reference_file)
        return column

    def _with_parts(self, column: Property, node: Node) -> Property:
        path = column.name
        for key, kind in (("properties", "object"), ("map", "object"), ("items", "array")):
            if node.section(key).value and column.kind != kind:
                with self.unenforced.unless_allowed(f"{key} of {short_label(path)}"):
                    cannot_enforce(node.section(key), f"{key} on {quoted(path)}", f"make it of the type {kind}")
        if column.kind == "array" and (item := node.child("items")):
            return replace(column, items=self._read_part(item, f"{path}[]", "items"))
        if column.kind != "object":
            return column
        if entry := node.child("map"):
            map_keys = self._read_part(entry.section("key"), f"a key of {path}", "key")
            map_values = self._read_part(entry.section("value"), f"{path}.*", "value")
            column = replace(column, map_keys=map_keys, items=map_values)
        parts: dict[str, Property] = {}
        for child in items(node, "properties"):
            name = text(child.section("name"))
            if name in parts:
                refuse(child, f"{quoted(path)} has two properties named {quoted(name)}", "rename one")
            parts[name] = self._read_part(child, f"{path}.{name}", name)
        return replace(column, properties=tuple(parts.values()))

    def _read_part(self, node: Node, path: str, name: str) -> Property:
        if not name.isprintable():
            refuse(node, f"{quoted(name)} can't name a property", "use printable characters")
        part = self._read(node, path, is_nested=True)
        source = name if part.source == path else part.source
        return replace(part, name=name, source=source, is_declared_as_date=False, is_converted_to_text=False)


def nested_nodes(node: Node) -> Iterator[Node]:
    """Yields a property's node, and those of all that is nested in it."""
    yield node
    parts = [node.child("items"), node.find("map", "key"), node.find("map", "value"), *items(node, "properties")]
    for part in filter(None, parts):
        yield from nested_nodes(part)


def note_relationships(node: Node, subject: str, unenforced: Unenforced) -> None:
    """Lists the relationships of an object or a property. One delivery doesn't hold the rows that they lead to."""

    def names(end: Node | None) -> str:
        nodes = end.value if end and isinstance(end.value, list) else [end]
        return short_label(", ".join(map(text, filter(None, nodes))) or subject)

    for relationship in items(node, "relationships"):
        unenforced.note(f"relationship from {names(relationship.child('from'))} to {names(relationship.child('to'))}")
