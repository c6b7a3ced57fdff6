"""What an expression's value is made from, and which columns a query compares with one another."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from .columns import How, Origin

UNKNOWN_ORIGIN = Origin("", "*")  # any column of any input


@dataclass(frozen=True)
class Value:
    sources: frozenset[tuple[Origin, How]] = frozenset()
    # The sources whose own values are in it, as against those that only order or select its rows. Those in one group
    # are mixed in one value, so a condition on that value compares them with one another.
    groups: frozenset[frozenset[Origin]] = frozenset()
    is_plain_list: bool = False  # a list that holds no structs, so that unnesting it gives one column

    @staticmethod
    def of(origin: Origin, is_plain_list: bool = False) -> "Value":
        return Value(frozenset({(origin, "copied")}), frozenset({frozenset({origin})}), is_plain_list)

    @property
    def origins(self) -> set[Origin]:
        return {origin for origin, _ in self.sources}

    @property
    def uncounted(self) -> set[Origin]:
        return {origin for origin, how in self.sources if how != "counted"}

    def computed(self) -> "Value":
        """Returns the value of an expression on this one. What is made from a count is still only counted."""
        sources: set[tuple[Origin, How]] = {
            (origin, "computed" if how == "copied" else how) for origin, how in self.sources
        }
        return Value(frozenset(sources), self.groups)

    def counted(self) -> "Value":
        return Value(frozenset((origin, "counted") for origin in self.origins))

    def as_influence(self) -> "Value":
        """Returns what this value adds to another whose rows it orders or selects."""
        return Value(self.computed().sources)


UNKNOWN_VALUE = Value.of(UNKNOWN_ORIGIN)


def either(values: Iterable[Value]) -> Value:
    """Returns a value that is one of these, or that holds them side by side."""
    values = list(values)
    return Value(
        frozenset().union(*(value.sources for value in values)),
        frozenset().union(*(value.groups for value in values)),
        bool(values) and all(value.is_plain_list for value in values),
    )


def mixed(values: Iterable[Value]) -> Value:
    """Returns a value that is computed from these."""
    values = list(values)
    result = either(values).computed()
    if sum(bool(value.groups) for value in values) > 1:
        return replace(result, groups=frozenset({frozenset().union(*result.groups)}))
    return result


class Comparisons:
    """The columns that a query compares. After `a = b`, either gives away the other, and so on through `b = c`."""

    def __init__(self) -> None:
        self._neighbours: dict[Origin, set[Origin]] = {}

    def add(self, condition: Value) -> None:
        for group in condition.groups:
            first, *others = group
            for other in others:
                self.add_one_way(first, [other])
                self.add_one_way(other, [first])

    def add_one_way(self, origin: Origin, given_away: Iterable[Origin]) -> None:
        self._neighbours.setdefault(origin, set()).update(given_away)

    def given_away_by(self, value: Value, matters: Callable[[Origin], bool]) -> set[Origin]:
        """Returns the columns that matter among those that the value's sources were compared with."""
        own = value.uncounted
        reached, pending = set(own), list(own)
        while pending:
            found = self._neighbours.get(pending.pop(), set()) - reached
            reached |= found
            pending += found
        return set(filter(matters, reached - own))
