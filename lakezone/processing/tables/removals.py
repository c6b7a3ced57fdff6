"""Makes sure that old versions of a table don't undo an erasure, a suppression or a column's withdrawal.

A table counts these removals. Whatever is made from it sees the count go up, is made again, and notes one of its own.
"""

from datetime import datetime, timedelta

from lakezone.processing.storage.folder import StorageEntry, delete_with_empty_folders

from .file_names import DATA_FILE
from .old_outputs import MOVED_FOLDER, find_old_outputs
from .privacy_state import Removals
from .state import TableState
from .table import LakeTable


def note_removal(table: LakeTable, deadline: datetime, now: datetime) -> None:
    """Says that the next commit takes out what must not stay readable. Products must follow it by the deadline."""
    removals = table.state.removals
    removals.count += 1
    removals.deadlines = {number: time for number, time in removals.deadlines.items() if time > now}
    removals.deadlines[removals.count] = deadline
    removals.must_purge = True


def table_id(state: TableState) -> str:
    """Tells a table from one that was deleted and begun again in its place, and so counts its removals anew."""
    return state.digest("table")


def first_deadline(removals: Removals, followed: int, now: datetime) -> datetime | None:
    """Returns the time by which to follow the removals after the first `followed`, or None if there are none."""
    return min((removals.deadlines.get(number + 1, now) for number in range(followed, removals.count)), default=None)


def purge(table: LakeTable, now: datetime) -> None:
    """Deletes the files of all old versions, if a removal has asked for that. The log holds no row's values.

    It lists the files before it commits. So a run that has uploaded one of them can no longer commit it.
    """
    state = table.state
    if not state.removals.must_purge:
        return
    entries = table.folder.entries()
    state.removals.purges += 1
    table.commit(now)
    in_use, old_results = table.needed_files(), set[str]()
    if state.rule.kind == "result":
        old_results = {entry.name for output in find_old_outputs(table.folder) for entry in output.entries}
        old_results.update(entry.name for entry in entries if entry.name.startswith(f"{MOVED_FOLDER}/"))

    def is_old(entry: StorageEntry) -> bool:
        if entry.name.startswith("_") and entry.name.endswith(".partial"):
            return False  # a file of the log or the state that another run may be about to name. It holds no rows
        can_still_be_committed = not table.exists and entry.modified > now - timedelta(days=1)
        is_left_behind = DATA_FILE.fullmatch(entry.name) and not can_still_be_committed
        return bool(entry.name in state.replaced_files or entry.name in old_results or is_left_behind)

    delete_with_empty_folders(
        table.folder, [entry.name for entry in entries if entry.name not in in_use and is_old(entry)]
    )
    state.replaced_files, state.removals.must_purge = {}, False
    table.commit(now)
