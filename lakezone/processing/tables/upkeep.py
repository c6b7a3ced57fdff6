"""Keeps a table in order: expires its old rows, joins its small files, and deletes what no version needs any more.

It deletes files one by one, which ACLs allow.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta

from lakezone.contracts.contract import LOADED_AT_COLUMN
from lakezone.core.layers import FINISHED_MARKER
from lakezone.processing.job_log import DatasetLog
from lakezone.processing.storage.folder import StorageEntry, delete_with_empty_folders

from .columns import stamp_sql
from .data_files import FILE_BYTES, check_row_count, remove_rows, replace_files
from .delta_log import HISTORY_DAYS, LOG_FOLDER, DataFile
from .file_names import DATA_FILE, STATE_FILE
from .key_notes import expire_key_notes
from .removals import purge
from .table import STATE_FOLDER, LakeTable

_HISTORY = timedelta(days=HISTORY_DAYS)
_DAY = timedelta(days=1)  # longer than any run, so a file of this age is not about to be committed
_SMALL_FILE_BYTES = FILE_BYTES // 4


def keep_up(table: LakeTable, delete_after_days: int | None, now: datetime, log: DatasetLog) -> None:
    """Applies retention, does the day's upkeep unless it is done, and commits."""
    cutoff = _cutoff(delete_after_days, now)
    expired_rows = expire_rows(table, delete_after_days, now)
    is_due = table.exists and table.state.upkeep_day != now.date()
    if is_due and table.state.rule.kind != "copy":  # whose files follow its original's
        _join_small_files(table)
        if cutoff:
            expire_key_notes(table, cutoff)
    table.commit(now)
    purge(table, now)
    expired_files = _delete_unneeded_files(table, cutoff, now) if is_due or expired_rows else 0
    if table.exists:
        table.state.upkeep_day = now.date()
        table.commit(now)
    if expired_rows or expired_files:
        log.event("expired", rows=expired_rows, files=expired_files)


def _cutoff(delete_after_days: int | None, now: datetime) -> datetime | None:
    """Counts from midnight, so that a table is rewritten for its retention once a day, and not in every run."""
    return datetime.combine(now.date(), time(), UTC) - timedelta(delete_after_days) if delete_after_days else None


def expire_rows(table: LakeTable, delete_after_days: int | None, now: datetime) -> int:
    """Takes out the rows that are past their retention, and counts them. A master's snapshot stays, however old."""
    state, expired = table.state, 0
    if not (cutoff := _cutoff(delete_after_days, now)):
        return 0
    if state.rule.kind == "transactional":
        files = [file for file in table.files.values() if state.oldest_rows.get(file.name, cutoff - _DAY) < cutoff]
        expired = remove_rows(table, files, f"{LOADED_AT_COLUMN} < {stamp_sql(cutoff)}")
    elif state.made_at and state.made_at < cutoff and table.files:  # a result that could not be made again in time
        expired, table.files = table.row_count, {}
        state.fingerprint, state.made_at, state.keeps_products_waiting = "", now, True
    if expired:
        table.note_rows_changed()
    return expired


def _join_small_files(table: LakeTable) -> None:
    for group in _groups_to_join(list(table.files.values())):
        written = replace_files(table, group, table.rows(group).stored_sql(table.sql, table.stored_columns))
        check_row_count(written, sum(file.rows for file in group))


def _groups_to_join(files: list[DataFile]) -> Iterator[list[DataFile]]:
    groups: list[list[DataFile]] = [[]]
    for file in files:
        if file.size < _SMALL_FILE_BYTES:
            if sum(member.size for member in groups[-1]) + file.size > FILE_BYTES:
                groups.append([])
            groups[-1].append(file)
    return (group for group in groups if len(group) > 1)


def _delete_unneeded_files(table: LakeTable, cutoff: datetime | None, now: datetime) -> int:
    """Deletes the files of versions that are too old, and those that no commit took up. Returns how many it deleted.

    Any other file in the table's folder is deleted only by the owner's retention.
    """
    state, in_use = table.state, table.needed_files()
    # A general copy doesn't know how old its rows are, so it keeps no old version longer than its original would.
    history = _DAY if state.rule.kind == "copy" else _HISTORY

    def is_unneeded(entry: StorageEntry) -> bool:
        if entry.name in in_use or entry.name.startswith(f"{LOG_FOLDER}/"):
            return False
        if replaced_at := state.replaced_files.get(entry.name):
            # A file with expired rows gets only a day, for the queries that are reading it.
            oldest = state.oldest_rows.get(entry.name, entry.modified)
            has_expired_rows = cutoff is not None and oldest < cutoff - _DAY
            is_snapshot_just_replaced = state.rule.kind == "master" and replaced_at > now - _DAY
            return replaced_at < now - history or (has_expired_rows and not is_snapshot_just_replaced)
        if STATE_FILE.fullmatch(entry.name):
            return entry.modified < now - _DAY
        if DATA_FILE.fullmatch(entry.name):
            # A run that was killed may have begun before an erasure.
            return entry.modified < now - (_DAY if state.removals.count else history)
        return cutoff is not None and entry.modified < cutoff and entry.name != f"{STATE_FOLDER}/{FINISHED_MARKER}"

    entries = table.folder.entries()
    unneeded = [entry.name for entry in entries if is_unneeded(entry)]
    delete_with_empty_folders(table.folder, unneeded)
    for name in table.log.expired_files(now - _HISTORY):
        table.folder.delete(name)
    remaining = {entry.name for entry in entries}.difference(unneeded)
    state.replaced_files = {name: when for name, when in state.replaced_files.items() if name in remaining}
    return sum(not STATE_FILE.fullmatch(name) for name in unneeded)
