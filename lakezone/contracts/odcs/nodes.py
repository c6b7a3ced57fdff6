"""Reads values from a contract's YAML tree, and raises errors that point at a node's file and line."""

from typing import NoReturn

from lakezone.core.problems import ConfigError, Problem
from lakezone.core.yaml_tree import Node

_LONGEST_LABEL = 80


def refuse(node: Node, message: str, fix: str) -> NoReturn:
    """Raises a ConfigError at the node's file and line."""
    raise ConfigError(Problem(node.place, message, fix))


def text(node: Node) -> str:
    """Returns a scalar as it was written, and refuses a list, a map or a null."""
    if not isinstance(node.value, str):
        refuse(node, "a single value belongs here", "write one value, in quotes if it is null or holds punctuation")
    return node.value


def optional_text(node: Node, key: str) -> str | None:
    """Returns the scalar under a key, or None if the key is absent."""
    return text(child) if (child := node.child(key)) else None


def is_true(node: Node, key: str) -> bool:
    """Says whether the key is there and set to true."""
    return (optional_text(node, key) or "").lower() == "true"


def items(node: Node, key: str) -> list[Node]:
    """Returns the items of the list under a key, or none if the key is absent."""
    if not (child := node.child(key)):
        return []
    if not isinstance(child.value, list):
        refuse(child, f"{key} is not a list", "write it as [a, b]")
    return child.value


def short_label(words: str) -> str:
    """Returns words from a contract as one short line, for naming a rule in a record or an alert."""
    line = " ".join("".join(char if char.isprintable() else " " for char in words).split())
    return line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 3]}..."
