"""Knows the elements of FHIR's resources and data types, and how JSON writes each of them."""

from collections import defaultdict
from decimal import Decimal
from functools import cache
from typing import Literal

# The types whose values can be compared with one another. An object is any element that has elements of its own.
Kind = Literal["string", "number", "boolean", "date", "time", "object"]

RELEASES = {"3.0": "stu3", "4.0": "r4", "5.0": "r5"}
INTEGER_TYPES = frozenset({"integer", "positiveInt", "unsignedInt"})
_KINDS: dict[str, Kind] = {
    **dict.fromkeys((*INTEGER_TYPES, "decimal"), "number"),
    **dict.fromkeys(("date", "dateTime", "instant"), "date"),
    "boolean": "boolean",
    "time": "time",
}
_ABSTRACT_RESOURCES = ("Resource", "DomainResource", "CanonicalResource", "MetadataResource")


def kind_of(type_name: str) -> Kind:
    return _KINDS.get(type_name, "object" if type_name[0].isupper() else "string")


def json_classes(type_name: str) -> frozenset[type]:
    """Returns the Python classes that a value of the type can have once its JSON is parsed."""
    if type_name == "decimal":
        return frozenset({int, Decimal})
    return frozenset({{"object": dict, "boolean": bool, "number": int}.get(kind_of(type_name), str)})


class Elements:
    """One release of FHIR. An element with no named type, such as Patient.contact, has its path for a type."""

    def __init__(self, release: str) -> None:
        from fhirpathpy.models import models

        model = models[release]
        self._parents: dict[str, str] = model["type2Parent"]
        self._children: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        types = {path: name.replace("System.String", "string") for path, name in model["path2Type"].items()}
        for parent in {path.rpartition(".")[0] for path in types}:
            while "." in parent:
                types[parent] = parent
                parent = parent.rpartition(".")[0]
        types |= model["pathsDefinedElsewhere"]
        for path, type_name in types.items():
            parent, _, name = path.rpartition(".")
            self._children[parent][name] = {name: type_name}
        for path, suffixes in model["choiceTypePaths"].items():
            parent, _, name = path.rpartition(".")
            choices = {name + suffix: types[path + suffix] for suffix in suffixes if path + suffix in types}
            self._children[parent][name] = choices
        self.types = sorted(self._parents)
        self.resources = [
            name for name in self.types if self.is_a(name, "Resource") and name not in _ABSTRACT_RESOURCES
        ]

    def children(self, type_name: str) -> dict[str, dict[str, str]]:
        """Returns a type's elements by name. Each has its keys in JSON with their types: several, if it is a choice."""
        return self._children.get(type_name, {})

    def is_a(self, type_name: str | None, ancestor: str) -> bool:
        while type_name and type_name != ancestor:
            type_name = self._parents.get(type_name)
        return type_name == ancestor


@cache
def elements_of(release: str) -> Elements:
    return Elements(release)
