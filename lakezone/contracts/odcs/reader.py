"""Reads an ODCS file into a Contract."""

from pathlib import Path

from lakezone.contracts.contract import Contract, normalized_name
from lakezone.core.yaml_file import read_yaml
from lakezone.core.yaml_tree import Node

from .column_names import with_earlier_names
from .file_format import read_file_format
from .nodes import is_true, items, optional_text, refuse, text
from .objects import choose_object, object_names
from .personal_data import is_labelled_not_personal, is_labelled_personal, names_listed_as_personal
from .properties import PropertyReader, nested_nodes, note_relationships
from .quality import QualityReader
from .service_levels import read_freshness
from .standard import check_against_standard
from .unenforced import Unenforced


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
    one that `object_name` names, or else the one named like `dataset`. With `allow_unenforced`, rules that lakezone
    can't run are listed and not refused.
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
        table, unenforced = object_names(schema_object), Unenforced(allow_unenforced)
        quality = QualityReader(table[0], unenforced)
        reader = PropertyReader(quality, unenforced, self._folder, self._root)
        properties, keys = reader.read_columns(property_nodes), reader.keys
        note_relationships(schema_object, table[0], unenforced)
        file_format = read_file_format(document, schema_object, unenforced)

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
            file_format=file_format,
            primary_key=primary_key,
            table=table,
            rules=tuple(dict.fromkeys(quality.rules + freshness.rules)),
            max_age_seconds=min(freshness.max_ages, default=None),
            unenforced=tuple(dict.fromkeys(unenforced.labels + freshness.unenforced)),
            reference_files=tuple(dict.fromkeys(reader.reference_files)),
            not_personal=tuple(name for name, node in nodes_by_name.items() if is_labelled_not_personal(node)),
        )


def _personal_properties(nodes_by_name: dict[str, Node], schema_object: Node, document: Node) -> tuple[str, ...]:
    """Returns the names of the properties that are labelled as personal data, or that hold one that is.

    If none is, a label on the object or on the contract applies to them all.
    """
    listed = set(map(normalized_name, names_listed_as_personal(schema_object) | names_listed_as_personal(document)))
    holders = listed | {path.partition(".")[0].partition("[")[0] for path in listed}  # as of `address.street`

    def is_personal(part: Node) -> bool:
        name = optional_text(part, "name")
        names = holders if part.child("properties") or part.child("items") else listed
        return is_labelled_personal(part) or (name is not None and normalized_name(name) in names)

    labelled = tuple(name for name, node in nodes_by_name.items() if any(map(is_personal, nested_nodes(node))))
    if not labelled and (is_labelled_personal(schema_object) or is_labelled_personal(document)):
        return tuple(nodes_by_name)
    return labelled
