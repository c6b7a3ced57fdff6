"""Finds an edit that has no effect in this stack, because the environment's own file overrides that key."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.config.recorded_settings import value_at
from lakezone.core.naming import digest

from .config_edits import config_edits
from .directions import Direction
from .edit import SettingEdit
from .meaning import GRANT, Tree
from .words import value_in_words

_ABSENT = object()


def defeated_edits(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange | str]:
    """Yields an unsafe change for such an edit that would have protected something, and a sentence for any other."""
    settings = head.settings
    if not settings or not settings.without_environment:
        return
    for override in config_edits(settings.without_environment, settings.config):
        # Where the environment has a whole section that the files lack, or the reverse, only its grants count.
        if override.summary or not override.meaning.is_told or (override.is_in_new and override.meaning is not GRANT):
            continue
        before, effective = _written_before(base, override), _in_force(settings.config, override)
        written = override.old if override.is_in_new else _in_force(settings.without_environment, override)
        if before is _ABSENT or written in (before, effective):
            continue
        edit = replace(override, old=before, new=written)
        place = settings.place_of_override(override.path)
        what = f"{str(edit).removesuffix('.')}, but not in stack {head.stack}: {place} overrides that."
        undone = {value for weaker in edit.meaning.weaker_if for value in _undone(weaker, edit, effective)}
        for value in sorted(undone):
            id_ = f"override:{'.'.join(map(str, edit.path))}:{value}"
            yield UnsafeChange(id_, what, f"Make the same change at {place}.", zone=None)
        if not undone:
            yield what


def _undone(weaker: Direction, edit: SettingEdit, effective: Any) -> Iterator[str]:
    """Yields a name for each thing that the edit took away, and that the environment still has."""
    before, written = edit.old, edit.new
    if weaker.is_by_entry:
        # An entry may cover another without being equal to it, as a range covers an address.
        for side, other_side in ((before, effective), (effective, before)):
            for entry in side or ():
                if weaker.holds(written, [entry]) and not weaker.holds(other_side, [entry]):
                    yield entry if isinstance(entry, str) else digest(value_in_words(entry, edit.meaning))
    elif weaker.holds(written, before) and weaker.holds(written, effective):
        if isinstance(effective, bool):
            yield str(edit.path[-2])
        else:
            yield "none" if effective is None else value_in_words(effective, edit.meaning)


def _written_before(base: PlanSnapshot, override: SettingEdit) -> Any:
    """Returns what the base's files gave the key, apart from the environment's file."""
    if base.settings:
        return _in_force(base.settings.without_environment or base.settings.config, override)
    # A plan from lakezone 0.1 has only the grants and the delete rules, each as a list of text.
    key = ".".join(map(str, override.path))
    entries = next((old.written for old in base.overrides if old.key == key), base.in_force.get(key))
    if not entries:
        return _ABSENT
    if override.path[-1] == "delete_after_days":
        return int(entries[0]) if entries[0].isdigit() else entries[0]
    return False if override.path[-1] == "retired" else entries


def _in_force(config: Tree, edit: SettingEdit) -> Any:
    try:
        value = value_at(config, edit.path)
    except KeyError:
        return _ABSENT
    return edit.meaning.default(config, edit.path) if value is None and edit.meaning.default else value
