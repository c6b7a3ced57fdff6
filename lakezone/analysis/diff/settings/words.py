"""Writes settings, and changes to them, in words."""

from collections.abc import Iterable, Mapping
from typing import Any

from .meaning import Meaning

_MOST_ENTRIES_SHOWN = 12


def as_period(minutes: int | str) -> str:
    """Writes a number of minutes as a config would, such as `90m` or `2h`."""
    if isinstance(minutes, str):
        return minutes
    for unit, length in (("d", 24 * 60), ("h", 60)):
        if minutes and minutes % length == 0:
            return f"{minutes // length}{unit}"
    return f"{minutes}m"


def as_percentage(share: float | str) -> str:
    if isinstance(share, str):
        return share
    return "allow" if share == 100 else f"{share:.9g}%"


def listed(entries: Iterable[str]) -> str:
    """Joins the entries of a list. It counts those that don't fit."""
    entries = list(entries)
    rest = len(entries) - _MOST_ENTRIES_SHOWN
    return ", ".join(entries[:_MOST_ENTRIES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def value_in_words(value: Any, meaning: Meaning) -> str:
    if value is None:
        return "not set"
    if isinstance(value, list):
        return f"[{listed(value_in_words(entry, meaning) for entry in value)}]"
    return meaning.shown_as(value) if meaning.shown_as else _plain(value)


def change_in_words(old: Any, new: Any, meaning: Meaning) -> str:
    """Returns what follows a key's name, such as "goes from 14 to 1" or "gains analysts"."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        old, new = ([f"{key}: {_plain(value)}" for key, value in side.items()] for side in (old, new))
    if isinstance(old, list) and isinstance(new, list):
        old_entries, new_entries = ([value_in_words(entry, meaning) for entry in side] for side in (old, new))
        changed = {"gains": _without(new_entries, old_entries), "loses": _without(old_entries, new_entries)}
        if parts := [f"{verb} {listed(entries)}" for verb, entries in changed.items() if entries]:
            return ", and ".join(parts)
    if old is None:
        return f"is set to {value_in_words(new, meaning)}"
    if new is None:
        return f"was {value_in_words(old, meaning)}, and is removed"
    return f"goes from {value_in_words(old, meaning)} to {value_in_words(new, meaning)}"


def _without(entries: list[str], others: list[str]) -> list[str]:
    excluded = set(others)
    return [entry for entry in entries if entry not in excluded]


def _plain(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{listed(f'{key}: {_plain(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{listed(map(_plain, value))}]"
    if isinstance(value, str):
        return value if value.strip() == value and value else repr(value)
    return "null" if value is None else str(value).lower()
