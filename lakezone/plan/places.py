"""The files and lines that a plan's JSON carries, so that a saved plan can point at them without the config."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from lakezone.core.problems import Place
from lakezone.core.yaml_tree import Node


@dataclass(frozen=True)
class Places:
    """Where each key of the config is written, and where the user's own code adds each of its resources."""

    config: Node
    program: Mapping[str, Place]  # by URN

    def to_json(self) -> dict[str, Any]:
        writer = _Writer()
        config = writer.node(self.config)
        program = {urn: writer.place(place) for urn, place in sorted(self.program.items())}
        return {"files": list(writer.files), "config": config, "program": program}

    @classmethod
    def from_json(cls, places: Any) -> Self:
        """Reads what `to_json` wrote. Raises ValueError for anything else."""
        try:
            reader = _Reader(places["files"])
            program = {urn: reader.place(*place) for urn, place in places["program"].items()}
            return cls(reader.node(*places["config"]), program)
        except (TypeError, LookupError, AttributeError, RecursionError):
            raise ValueError("places: they are not as lakezone writes them") from None


class _Writer:
    """Writes a node as `[file, line, value]`, where the file is a position in `files`.

    An anchor or `defaults` puts one value under several keys. Each later use has a number in place of the value: how
    many lists and single values were written before the first use.
    """

    def __init__(self) -> None:
        self.files: dict[str, int] = {}
        self._numbers: dict[int, int] = {}

    def place(self, place: Place) -> list[Any]:
        return [self.files.setdefault(place.file, len(self.files)), place.line]

    def node(self, node: Node) -> list[Any]:
        return [*self.place(node.place), self._value(node)]

    def _value(self, node: Node) -> Any:
        if isinstance(node.value, dict):
            return {key: self.node(child) for key, child in node.value.items()}
        identity = id(node.value if isinstance(node.value, list) else node)
        if identity in self._numbers:
            return self._numbers[identity]
        value = [self.node(item) for item in node.value] if isinstance(node.value, list) else node.value
        self._numbers[identity] = len(self._numbers)
        return value


class _Reader:
    def __init__(self, files: list[str]) -> None:
        self._files = files
        self._numbered: list[Node] = []

    def place(self, file: int, line: int) -> Place:
        if not isinstance(self._files[file], str) or not isinstance(line, int):
            raise TypeError
        return Place(self._files[file], line)

    def node(self, file: int, line: int, value: Any) -> Node:
        place = self.place(file, line)
        if isinstance(value, dict):
            return Node({key: self.node(*child) for key, child in value.items()}, place)
        if isinstance(value, int):
            first = self._numbered[value]
            return first if first.place == place else Node(first.value, place)
        if isinstance(value, float):
            raise TypeError
        node = Node([self.node(*item) for item in value] if isinstance(value, list) else value, place)
        self._numbered.append(node)
        return node
