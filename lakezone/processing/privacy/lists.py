"""Reads a list of people, and says whether it can be trusted to be complete."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import duckdb

from lakezone.processing.context import RunContext
from lakezone.processing.database import identifier, literal
from lakezone.processing.errors import ProcessingError
from lakezone.processing.job_log import safe_cause
from lakezone.processing.spec import ListUse
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.tables.columns import stamp_sql
from lakezone.processing.tables.table import LakeTable, open_table

from .ids import IdSet, why_no_ids
from .listed_ids import noted_ids


@dataclass(frozen=True)
class PeopleList:
    """A list at one moment. If it has a `reason`, it may lack someone, so no new rows may be published."""

    use: ListUse
    reason: str = ""  # held, never_arrived or stale
    cause: str = ""
    in_table: IdSet | None = None  # the people of its last good version, if that can be read
    in_notes: IdSet | None = None  # those of its other deliveries that count, as hashes
    salt: str = ""

    @property
    def ids(self) -> list[IdSet]:
        return [ids for ids in (self.in_table, self.in_notes) if ids]


def read_list(use: ListUse, files: DatabaseFiles, context: RunContext, with_past_ids: bool = False) -> PeopleList:
    """Loads into a database the people of the last good version and of the held deliveries, or all that were sent."""
    try:
        with open_table(context.storage.folder(use.url)) as table, files.raising_storage_errors():
            return _read(use, table, files, context.now, with_past_ids)
    except (ProcessingError, duckdb.IOException, duckdb.InvalidInputException) as error:
        cause = safe_cause(error) if isinstance(error, ProcessingError) else "A file of it is missing or damaged."
        return PeopleList(use, "held", f"The list {use.name} can't be read. {cause}")


def _read(use: ListUse, table: LakeTable, files: DatabaseFiles, now: datetime, with_past_ids: bool) -> PeopleList:
    state, subject = table.state, f"The list {use.name}"
    counted = {hold.delivery for hold in state.holds} | (set(state.listed_from) - state.deliveries.keys())
    if with_past_ids:
        discarded = {name for name, entry in state.deliveries.items() if entry.status == "discarded"}
        counted = set(state.listed_from) - discarded
    found = PeopleList(use, salt=state.salt)
    if noted := [name for name in state.listed_from if name in counted]:
        found = replace(found, in_notes=noted_ids(table, files, use.list_key, noted).loaded(files.database))
    if not (table.exists or state.holds):
        cause = f"{subject} has never had a good delivery. If no one is on it yet, deliver a file with only its header."
        return replace(found, reason="never_arrived", cause=cause)
    if table.exists:
        lacking = [
            f"has no column {name!r} yet." for name in use.unless_between or () if name not in dict(state.columns)
        ]
        if fault := why_no_ids(state, use.list_key) or "".join(lacking[:1]):
            return replace(found, reason="held", cause=f"{subject} {fault}")
        found = replace(found, in_table=_ids_in_table(use, table, files, now).loaded(files.database))
    if state.holds or state.keeps_products_waiting:
        return replace(found, reason="held", cause=f"{subject} is held.")
    last = state.last_delivery
    if use.max_age_seconds and (not last or now - last > timedelta(seconds=use.max_age_seconds)):
        cause = f"{subject} has had no delivery for over {use.max_age_seconds / 3600:g} hours (max_age)."
        return replace(found, reason="stale", cause=cause)
    return found


def _ids_in_table(use: ListUse, table: LakeTable, files: DatabaseFiles, now: datetime) -> IdSet:
    types, rows = dict(table.state.columns), table.rows().stored_sql(files, table.state.columns)
    if use.unless_between:
        start, end = map(identifier, use.unless_between)
        start_now, end_now = (
            f"{literal(now.date())}::DATE" if types[name] == "DATE" else stamp_sql(now) for name in use.unless_between
        )
        is_within = f"({start} <= {start_now}) IS NOT FALSE AND ({end} >= {end_now}) IS NOT FALSE"
        rows = f"FROM ({rows}) WHERE ({start} IS NULL AND {end} IS NULL) OR NOT ({is_within})"
    return IdSet.of_column(rows, identifier(use.list_key), types[use.list_key])
