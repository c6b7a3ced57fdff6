"""Reads an ODCS file into a Contract."""

from dataclasses import replace
from pathlib import Path

from lakezone.contracts.contract import Contract, Property, normalized_name
from lakezone.core.problems import ConfigError, Problem, quoted
from lakezone.core.yaml_file import read_yaml
from lakezone.core.yaml_tree import Node

from .column_names import names_in_files, read_name, with_earlier_names
from .file_format import FILE_SETTINGS, PROPERTY_SETTINGS, read_file_format, read_null_values
from .nodes import cannot_enforce, custom_properties, is_true, items, refuse, text
from .objects import choose_object, object_names
from .personal_data import is_labelled_personal, names_listed_as_personal
from .quality import QualityReader, with_valid_values
from .reference_data import read_reference_data
from .service_levels import read_freshness
from .standard import check_against_standard
from .types import read_typed_property

_RELATIONSHIP_FIX = "list the allowed values as referenceData, or join in a transform"


def read_contract(
    file: Path,
    root: Path | None = None,
    *,
    object_name: str | None = None,
    dataset: str | None = None,
    allow_unenforced: bool = False,
) -> Contract:
    """Reads a contract file, or raises a ConfigError that gives the line of each problem.

    Reference data must lie inside `root`, which by default is the contract's folder. Of several objects, it reads the
    one that `object_name` names, or else the one named like `dataset`. With `allow_unenforced`, rules for other engines
    are listed and not refused.
    """
    return ContractFile(file, root).contract(object_name, dataset, allow_unenforced)


class ContractFile:
    """An ODCS file, checked against the standard once for all the datasets that use it."""

    def __init__(self, file: Path, root: Path | None = None) -> None:
        self._folder, self._root = file.parent, root or file.parent
        self._document = read_yaml(file)
        self._contracts: dict[tuple[int, bool], Contract] = {}
        check_against_standard(self._document)
        version = self._document.section("apiVersion")
        if not text(version).startswith("v3."):
            refuse(version, f"{text(version)} of the standard is not supported", "write the contract in v3")

    def contract(self, object_name: str | None, dataset: str | None, allow_unenforced: bool) -> Contract:
        """Returns the contract of one object. The arguments are those of `read_contract`."""
        position = choose_object(self._document, object_name, dataset)
        if (position, allow_unenforced) not in self._contracts:
            schema_object = items(self._document, "schema")[position]
            self._contracts[position, allow_unenforced] = self._read_object(schema_object, allow_unenforced)
        return self._contracts[position, allow_unenforced]

    def _read_object(self, schema_object: Node, allow_unenforced: bool) -> Contract:
        document, property_nodes = self._document, items(schema_object, "properties")
        if not property_nodes:
            refuse(schema_object, "the object has no properties", "list its columns under `properties`")
        _refuse_relationships(schema_object)
        table = object_names(schema_object)
        quality = QualityReader(table[0], allow_unenforced)
        properties, keys, reference_files = self._read_properties(property_nodes, quality)

        nodes_by_name = {column.name: node for column, node in zip(properties, property_nodes, strict=True)}
        if primary_key := tuple(name for name, node in nodes_by_name.items() if is_true(node, "primaryKey")):
            keys.append(primary_key)
        keys += quality.read_object_rules(schema_object, list(nodes_by_name))
        freshness = read_freshness(document, schema_object, properties)
        return Contract(
            id=text(document.section("id")),
            version=text(document.section("version")),
            properties=tuple(with_earlier_names(properties, property_nodes)),
            keys=tuple(dict.fromkeys(keys)),
            personal=_personal_properties(nodes_by_name, schema_object, document),
            tags=tuple(dict.fromkeys(map(text, items(document, "tags") + items(schema_object, "tags")))),
            file_format=read_file_format(document, schema_object),
            primary_key=primary_key,
            table=table,
            rules=tuple(dict.fromkeys(quality.rules + freshness.rules)),
            max_age_seconds=min(freshness.max_ages, default=None),
            unenforced=tuple(dict.fromkeys(quality.unenforced + freshness.unenforced)),
            reference_files=tuple(dict.fromkeys(reference_files)),
        )

    def _read_properties(
        self, nodes: list[Node], quality: QualityReader
    ) -> tuple[list[Property], list[tuple[str, ...]], list[Path]]:
        """Returns the properties, a key for each one that is unique by itself, and their files of reference data."""
        problems: list[Problem] = []
        properties: list[Property] = []
        keys: list[tuple[str, ...]] = []
        reference_files: list[Path] = []
        for node in nodes:
            try:
                column, is_unique = _read_property(node, properties, quality)
                settings = custom_properties(node, PROPERTY_SETTINGS, FILE_SETTINGS)
                if "nullValues" in settings:
                    column = replace(column, null_values=read_null_values(settings["nullValues"]))
                if declaration := settings.get("referenceData"):
                    reference_file, values = read_reference_data(declaration, column, self._folder, self._root)
                    column = replace(column, reference_values=values)
                    reference_files.append(reference_file)
            except ConfigError as error:
                problems += error.problems
                continue
            properties.append(column)
            if is_unique:
                keys.append((column.name,))
        if problems:
            raise ConfigError(*problems)
        return properties, keys, reference_files


def _refuse_relationships(node: Node) -> None:
    if items(node, "relationships"):
        cannot_enforce(node.section("relationships"), "a relationship", _RELATIONSHIP_FIX)


def _read_property(node: Node, earlier_properties: list[Property], quality: QualityReader) -> tuple[Property, bool]:
    """Returns the property that a node describes, and whether it is unique by itself."""
    name = read_name(node)
    _refuse_relationships(node)
    column = read_typed_property(node, name)
    for earlier in earlier_properties:
        if names_in_files(earlier) & names_in_files(column):
            refuse(node, f"{quoted(name)} and {quoted(earlier.name)} name the same column", "rename one")
    is_required = is_true(node, "required") or is_true(node, "primaryKey")
    column = replace(column, required=is_required, tags=tuple(map(text, items(node, "tags"))))
    if enum := items(node, "enum"):
        column = with_valid_values(column, [entry.section("value") for entry in enum])
    column, is_unique = quality.read_property_rules(column, node)
    return column, is_unique or is_true(node, "unique")


def _personal_properties(nodes_by_name: dict[str, Node], schema_object: Node, document: Node) -> tuple[str, ...]:
    """Returns the names of the properties that are labelled as personal data.

    If none is, a label on the object or on the contract applies to them all.
    """
    listed = set(map(normalized_name, names_listed_as_personal(schema_object) | names_listed_as_personal(document)))
    labelled = tuple(
        name for name, node in nodes_by_name.items() if is_labelled_personal(node) or normalized_name(name) in listed
    )
    if not labelled and (is_labelled_personal(schema_object) or is_labelled_personal(document)):
        return tuple(nodes_by_name)
    return labelled
