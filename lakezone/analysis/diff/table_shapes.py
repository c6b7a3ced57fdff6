"""Changes to a table's columns, kind or key, which make the job rebuild the table or hold it."""

import json
from collections.abc import Callable, Iterator

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS, holds_every_value
from lakezone.contracts.contract import STORED_PLAIN_NUMBER_SCALE
from lakezone.core.facts import ChangesFacts
from lakezone.core.naming import digest

from .privacy.general_copies import readers_in_words
from .snapshot import PlanSnapshot
from .table_edits import TableEdit, table_edits
from .unsafe_change import UnsafeChange

_REBUILT = "The job rebuilds the table from raw, and holds it if rows would be lost."
_REBUILT_IF_NEEDED = (
    "If a stored value doesn't fit, the job rebuilds the table from raw, and holds it if rows would be lost."
)
_STORED_PLAIN_NUMBER = f"DECIMAL({MAX_DECIMAL_DIGITS},{STORED_PLAIN_NUMBER_SCALE})"  # which such a column keeps
_KIND_EFFECTS = {
    "master": "Its table will hold only the latest delivery.",
    "transactional": "Its table will combine all deliveries, so a row that the latest one lacks comes back.",
}


def retyped(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a column whose new type may not hold its old values. A decimal that only grows is safe."""
    for edit in table_edits(base, head):
        new_types = dict(edit.new.columns)
        for old_column, old_type in edit.old.columns:
            column = edit.new_name_of(old_column)
            if column is None or holds_every_value(new_types[column], old_type):
                continue
            if column in edit.new.table.plain_numbers and old_type == _STORED_PLAIN_NUMBER:
                continue
            if column in edit.new.table.dates_with_time and old_type == "DATE":
                continue
            new_type = new_types[column]
            effect = _REBUILT
            if old_type.startswith("DECIMAL") and new_type.startswith("DECIMAL"):
                effect = _REBUILT_IF_NEEDED
            what = f"Column {column} of {edit.name} goes from {old_type} to {new_type}. {effect}"
            instead = "Make sure that its old files and its readers suit the new type, then accept this."
            yield UnsafeChange(f"retyped:{edit.name}:{column}:{new_type}", what, instead, edit.zone)


def probably_renamed(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a column that leaves the contract while another joins it, with nothing to say whether they are one."""
    for edit in table_edits(base, head):
        new_names = {column: edit.new_name_of(column) for column, _ in edit.old.columns}
        joining = [column for column, _ in edit.new.columns if column not in new_names.values()]
        for column, new_name in new_names.items():
            if (
                joining
                and new_name is None
                and f"column={column}" not in edit.new.table.accept + edit.new.table.discard
            ):
                is_master = edit.new.kind == "master"
                effect = "the new column is empty until the next snapshot" if is_master else "it holds the table"
                what = (
                    f"Column {column} leaves the contract of {edit.name}, which gains {', '.join(joining)}. "
                    f"The job can't tell whether it was renamed, so {effect}."
                )
                instead = (
                    f"If it was renamed, give the new property the custom property `renamedFrom: {column}`, which "
                    f"carries its history over. If not, add `column={column}` to the dataset's `accept`."
                )
                yield UnsafeChange(f"renamed:{edit.name}:{column}", what, instead, edit.zone)


def removed_columns(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a column that leaves the contract with none joining it, or whose history goes to another that stays."""
    for edit in table_edits(base, head):
        new_names = {column: edit.new_name_of(column) for column, _ in edit.old.columns}
        is_any_joining = any(column not in new_names.values() for column, _ in edit.new.columns)
        decided = set(edit.new.table.accept + edit.new.table.discard)
        decided_before = set(edit.old.table.accept + edit.old.table.discard)
        for column, new_name in new_names.items():
            entry = f"column={column}"
            # A new entry in `accept` or `discard`, and a column that may have been renamed, are reported as such.
            if new_name is None and (entry in decided_before or not (is_any_joining or entry in decided)):
                what = (
                    f"Column {column} leaves the contract of {edit.name}. It is empty in new rows, and files that "
                    "still have it are rejected unless `extraColumns` is `ignore`."
                )
                instead = "Make sure that the source has stopped sending it and nobody reads it, then accept this."
                if column in edit.old.personal:
                    what += f" Its personal values stay in the table, unless `discard` lists `{entry}`."
                yield UnsafeChange(f"column-removed:{edit.name}:{column}", what, instead, edit.zone)
            elif new_name and new_name.casefold() != column.casefold() and [*new_names.values()].count(new_name) > 1:
                what = f"Column {column} of {edit.name} is merged into {new_name}, which has a history of its own."
                instead = "If the two don't hold the same thing, take it out of `renamedFrom`. If they do, accept this."
                yield UnsafeChange(f"column-merged:{edit.name}:{column}:{new_name}", what, instead, edit.zone)


def unlabelled(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a column that stays, and is no longer labelled as personal."""
    for edit in table_edits(base, head):
        for old_column in edit.old.personal:
            column = edit.new_name_of(old_column)
            if column and column not in edit.new.personal:
                what = (
                    f"Column {column} of {edit.name} is no longer labelled as personal, "
                    "so `check` would let it into general folders."
                )
                copied = edit.new.general_copy.columns if edit.new.general_copy else []
                if any((entry.name, entry.treatment) == (column, "keep") for entry in copied):
                    what += f" The general copy keeps it as it is. {readers_in_words(head, edit.name)}"
                instead = "Keep the label. If neither old rows nor new ones have personal data there, accept this."
                yield UnsafeChange(f"personal:{edit.name}:{column}", what, instead, edit.zone)


def changed_kind(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    for edit in table_edits(base, head):
        old, new = edit.old.kind, edit.new.kind
        if old != new:
            what = f"Dataset {edit.name} goes from {old} to {new}. {_KIND_EFFECTS[new]} {_REBUILT}"
            instead = "Make sure that its past deliveries are of the new kind too, then accept this."
            yield UnsafeChange(f"kind:{edit.name}:{new}", what, instead, edit.zone)


def changed_key(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    for edit in table_edits(base, head):
        old, new = edit.old.table.primary_key, edit.new.table.primary_key
        if old is None or new is None or sorted(map(_renamer(edit), old)) == sorted(new):
            continue
        what = (
            f"The primary key of {edit.name} goes from {_key_in_words(old)} to {_key_in_words(new)}, "
            f"which changes the rows that count as one. {_REBUILT}"
        )
        instead = "Make sure that this tells rows apart in its past deliveries too, then accept this."
        yield UnsafeChange(f"primary-key:{edit.name}:{'+'.join(sorted(new)) or 'none'}", what, instead, edit.zone)


def changed_changes(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds an edit of `changes`, other than following a column to its new name."""
    for edit in table_edits(base, head):
        old, new = edit.old.table.changes, edit.new.table.changes
        if (_with_new_names(old, _renamer(edit)) if old else None) == new:
            continue
        what = (
            f"`changes` of {edit.name} goes from {_changes_in_words(old)} to {_changes_in_words(new)}, "
            f"so another row may win for a key, or delete it. {_REBUILT}"
        )
        instead = "Make sure that this suits its past deliveries too, then accept this."
        setting = digest(json.dumps([new.order_by, new.deleted_when])) if new else "none"
        yield UnsafeChange(f"changes:{edit.name}:{setting}", what, instead, edit.zone)


def _renamer(edit: TableEdit) -> Callable[[str], str]:
    return lambda column: edit.new_name_of(column) or column


def _with_new_names(changes: ChangesFacts, rename: Callable[[str], str]) -> ChangesFacts:
    return ChangesFacts(
        order_by=rename(changes.order_by) if changes.order_by else None,
        deleted_when=sorted((rename(column), values) for column, values in changes.deleted_when),
    )


def _key_in_words(columns: list[str]) -> str:
    return f"({', '.join(columns)})" if columns else "none"


def _changes_in_words(changes: ChangesFacts | None) -> str:
    if changes is None:
        return "not set"
    parts = [f"the greatest {changes.order_by} wins" if changes.order_by else "the later row wins"]
    if conditions := [f"{column} is {' or '.join(values)}" for column, values in changes.deleted_when]:
        parts.append(f"deleted when {' and '.join(conditions)}")
    return f"({'; '.join(parts)})"
