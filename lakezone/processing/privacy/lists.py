"""Opens a list of people, and says whether it can be trusted to be complete."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from lakezone.processing.context import RunContext
from lakezone.processing.database import identifier, literal
from lakezone.processing.errors import ProcessingError
from lakezone.processing.job_log import safe_cause
from lakezone.processing.spec import ListUse
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.tables.columns import stamp_sql
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.table import LakeTable, open_table

from .ids import IdSet
from .listed_ids import noted_ids, notes_of


@dataclass(frozen=True)
class PeopleList:
    """A list at one moment. If it has a `reason`, it may lack someone, so no new rows may be published."""

    use: ListUse
    now: datetime
    reason: str = ""  # held, never_arrived or stale
    cause: str = ""
    rows: TableRows | None = None  # of its last good version
    notes: TableRows | None = None
    noted_deliveries: tuple[str, ...] = ()  # those whose ids count as well
    salt: str = ""

    @property
    def is_known(self) -> bool:
        """Whether anything can be read of it."""
        return bool(self.rows or self.noted_deliveries)

    def ids_in_table(self, files: DatabaseFiles) -> IdSet | None:
        if not self.rows:
            return None
        types, key = dict(self.rows.columns), self.use.list_key
        rows = self.rows.stored_sql(files, self.rows.columns)
        if self.use.unless_between:
            start, end = map(identifier, self.use.unless_between)
            start_now, end_now = (
                f"{literal(self.now.date())}::DATE" if types[name] == "DATE" else stamp_sql(self.now)
                for name in self.use.unless_between
            )
            is_within = f"({start} <= {start_now}) IS NOT FALSE AND ({end} >= {end_now}) IS NOT FALSE"
            rows = f"FROM ({rows}) WHERE ({start} IS NULL AND {end} IS NULL) OR NOT ({is_within})"
        return IdSet.of_column(rows, identifier(key), types[key])

    def ids_in_notes(self, files: DatabaseFiles) -> IdSet | None:
        if not (self.notes and self.noted_deliveries):
            return None
        return noted_ids(self.notes, files, self.use.list_key, self.noted_deliveries)

    def ids(self, files: DatabaseFiles) -> list[IdSet]:
        return [ids for ids in (self.ids_in_table(files), self.ids_in_notes(files)) if ids]


def open_list(use: ListUse, context: RunContext, with_past_ids: bool = False) -> PeopleList:
    """Returns the people of the last good version and of the held deliveries, or all that it was ever sent."""
    try:
        with open_table(context.storage.folder(use.url)) as table:
            return _read(use, table, context.now, with_past_ids)
    except ProcessingError as error:
        return PeopleList(use, context.now, "held", f"The list {use.name} can't be read. {safe_cause(error)}")


def _read(use: ListUse, table: LakeTable, now: datetime, with_past_ids: bool) -> PeopleList:
    state, subject = table.state, f"The list {use.name}"
    counted = {hold.delivery for hold in state.holds}
    if with_past_ids:
        discarded = {name for name, entry in state.deliveries.items() if entry.status == "discarded"}
        counted = set(state.listed_from) - discarded
    noted = tuple(name for name in state.listed_from if name in counted)
    found = PeopleList(use, now, notes=notes_of(table), noted_deliveries=noted, salt=state.salt)
    if not (table.exists or state.holds):
        cause = f"{subject} has never had a good delivery. If no one is on it yet, deliver a file with only its header."
        return replace(found, reason="never_arrived", cause=cause)
    if table.exists:
        if missing := [name for name in (use.list_key, *(use.unless_between or ())) if name not in dict(state.columns)]:
            return replace(found, reason="held", cause=f"{subject} has no column {missing[0]!r} yet.")
        found = replace(found, rows=table.rows())
    if state.holds or state.keeps_products_waiting:
        return replace(found, reason="held", cause=f"{subject} is held.")
    last = state.last_delivery
    if use.max_age_seconds and (not last or now - last > timedelta(seconds=use.max_age_seconds)):
        cause = f"{subject} has had no delivery for over {use.max_age_seconds / 3600:g} hours (max_age)."
        return replace(found, reason="stale", cause=cause)
    return found
