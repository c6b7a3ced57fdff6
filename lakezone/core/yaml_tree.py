"""A config tree that remembers where each value was written."""

from dataclasses import dataclass
from typing import Any

from .problems import KeyPath, Place

BLANK = object()  # how a blank node looks in plain data


@dataclass(frozen=True)
class Node:
    """A map, a list or a single value, with the place where it was written.

    A single value stays text, as it was typed. Only the schema knows which values are numbers or booleans.
    """

    value: "dict[str, Node] | list[Node] | str | None"
    place: Place
    blank: bool = False  # nothing follows the colon, as opposed to a written null

    @property
    def entries(self) -> "dict[str, Node]":
        """The keys and nodes of a map. Any other node has none."""
        return self.value if isinstance(self.value, dict) else {}

    def plain(self) -> Any:
        """Returns the tree as plain dicts, lists and strings."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return BLANK if self.blank else self.value

    def names(self) -> list[str]:
        """Returns the names in a list of principals, or the one name that is written in place of a list."""
        if not self.value:
            return []
        items = self.value if isinstance(self.value, list) else [self]
        names = []
        for item in items:
            if isinstance(item.value, str):
                names.append(item.value)
            else:  # YAML reads `product: churn` as a map
                names.append(":".join(*item.plain().items()))
        return names

    def child(self, key: str | int) -> "Node | None":
        """Returns the node under a map's key or at a list's index, or None. A single map counts as a list of one."""
        if isinstance(key, str):
            return self.entries.get(key)
        if isinstance(self.value, dict):
            return self if key == 0 else None
        return self.value[key] if isinstance(self.value, list) and key < len(self.value) else None

    def find(self, *path: str | int) -> "Node | None":
        """Returns the node at the path, or None if there is none."""
        node = self
        for key in path:
            child = node.child(key)
            if child is None:
                return None
            node = child
        return node

    def nearest(self, path: KeyPath) -> "Node":
        """Returns the node at the path, or else the closest one above it."""
        child = self.child(path[0]) if path else None
        return child.nearest(path[1:]) if child else self

    def without(self, *keys: str) -> "Node":
        """Returns a copy of this map without the keys."""
        return Node({key: node for key, node in self.entries.items() if key not in keys}, self.place)

    def replacing(self, key: str, child: "Node") -> "Node":
        """Returns a copy of this map in which the key holds the child."""
        return Node(self.entries | {key: child}, self.place)

    def section(self, key: str) -> "Node":
        """Returns the node under the key, or an empty map if there is none."""
        return self.child(key) or Node({}, self.place)
