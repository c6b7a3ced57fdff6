"""The ways in which a setting can change. Each compares two values as a plan's JSON has them, with None for not set."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv4Network, collapse_addresses
from typing import Any


@dataclass(frozen=True)
class Direction:
    words: str  # follows "if it", as in "gets smaller"
    holds: Callable[[Any, Any], bool]  # takes the old value and the new one
    is_one_way: bool = True  # False if it also holds for the change that undoes it
    is_by_entry: bool = False  # whether it is about what a list gains, so that each entry can be judged by itself


def becomes(value: object) -> Direction:
    return Direction(f"becomes `{str(value).lower()}`", lambda old, new: new == value and old != value)


def uncovered_ranges(old: list[str] | None, new: list[str] | None) -> list[str]:
    """Returns the new IPv4 addresses and ranges that let in an address which the old ones did not."""
    covered = list(collapse_addresses(map(IPv4Network, old or ())))
    return [entry for entry in new or () if not any(IPv4Network(entry).subnet_of(known) for known in covered)]


def _only_in(entries: list[Any] | None, others: list[Any] | None) -> bool:
    return any(entry not in (others or ()) for entry in entries or ())


def _limit(value: float | str | None) -> float:
    """Reads an upper limit, or a period after which something ends. With no number, it is endless."""
    return value if isinstance(value, int | float) else math.inf


CHANGES = Direction("changes", lambda old, new: old != new, is_one_way=False)
IS_REMOVED = Direction("is removed", lambda old, new: old is not None and new is None)
IS_ADDED_OR_REMOVED = Direction(
    "is added or removed", lambda old, new: (old is None) != (new is None), is_one_way=False
)
IS_REPLACED = Direction("is replaced", lambda old, new: None not in (old, new) and old != new, is_one_way=False)
IS_REPLACED_OR_REMOVED = Direction("is replaced or removed", lambda old, new: old not in (None, new), is_one_way=False)
TURNS_ON, TURNS_OFF = becomes(True), becomes(False)

GETS_SMALLER = Direction("gets smaller, or is removed", lambda old, new: (new or 0) < (old or 0))
GETS_LARGER = Direction("gets larger, or is removed", lambda old, new: _limit(new) > _limit(old))
COMES_SOONER = Direction("is set, or gets smaller", lambda old, new: _limit(new) < _limit(old))

GAINS = Direction("gains an entry", lambda old, new: _only_in(new, old), is_by_entry=True)
LOSES = Direction("loses an entry", _only_in)
IS_EMPTIED = Direction("loses its last entry", lambda old, new: bool(old) and not new)
GAINS_ADDRESSES = Direction("lets in more", lambda old, new: bool(uncovered_ranges(old, new)), is_by_entry=True)
