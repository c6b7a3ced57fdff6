"""A compiled path: a function that gives its values, and what is known of them beforehand."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .elements import Kind, json_classes, kind_of
from .errors import ResourceError, ViewError


class Position:
    """Where the evaluation of one resource has got to."""

    __slots__ = ("resource", "row_index")

    def __init__(self, resource: dict[str, Any]) -> None:
        self.resource = resource
        self.row_index = 0


# Takes the value that `$this` stands for. The caller must not change the list that it returns.
Evaluate = Callable[[Any, Position], list[Any]]


class Member(NamedTuple):
    """The last step of a path that ends in an element's name."""

    parent: "Expression"
    name: str
    keys: dict[str, str]  # the type under each of its keys in JSON


@dataclass(frozen=True)
class Expression:
    evaluate: Evaluate
    types: frozenset[str]  # that its values can have. With none, it is always empty
    member: Member | None = None
    is_this: bool = False

    @property
    def kinds(self) -> set[Kind]:
        return {*map(kind_of, self.types)}

    def require(self, user: str, *allowed: Kind) -> Kind:
        """Returns the one kind of its values, and refuses any that the function or operator `user` doesn't take."""
        kinds = self.kinds
        if len(kinds) > 1:
            raise ViewError(f"gives {user} an element that has a choice of types", "pick one, as in ofType(string)")
        if not kinds <= set(allowed):
            message = f"gives {user} a value of the type {min(self.types)}, which is not supported"
            raise ViewError(message, f"give it a {' or '.join(allowed)}")
        return kinds.pop() if kinds else allowed[0]


def typed(evaluate: Evaluate, *types: str) -> Expression:
    return Expression(evaluate, frozenset(types))


def constant(value: Any, type_name: str) -> Expression:
    values = [value]
    return typed(lambda this, position: values, type_name)


def this_of(types: Iterable[str]) -> Expression:
    return Expression(lambda this, position: [this], frozenset(types), is_this=True)


EMPTY = typed(lambda this, position: [])


def only(values: list[Any]) -> Any:
    """Returns the value of a list that may have one at most, or None."""
    if len(values) > 1:
        raise ResourceError("an operator or a function that takes one value is given several")
    return values[0] if values else None


def truth(values: list[Any]) -> bool | None:
    """Returns values as a condition. One that is no boolean counts as true."""
    return only(values) is not False if values else None


def element(parent: Expression, name: str, keys: dict[str, str]) -> Expression:
    """Returns the values under these keys. Each is checked against its type here, so later steps can trust it."""
    checks = [(key, json_classes(type_name)) for key, type_name in keys.items()]
    parents, is_this = parent.evaluate, parent.is_this

    def evaluate(this: Any, position: Position) -> list[Any]:
        found = []
        for item in (this,) if is_this else parents(this, position):
            for key, classes in checks:
                if (value := item.get(key)) is None:
                    continue
                if value.__class__ in classes:
                    found.append(value)
                    continue
                for entry in value if value.__class__ is list else (value,):
                    if entry.__class__ in classes:
                        found.append(entry)
                    elif entry is not None:
                        raise ResourceError(f"{key} is not of the type {keys[key]}")
        return found

    return Expression(evaluate, frozenset(keys.values()), Member(parent, name, keys))
