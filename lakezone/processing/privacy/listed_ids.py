"""Notes, beside a list's table, the ids that it was sent and that its rows don't show. They are kept as hashes.

Those of a held delivery count while it is held. A list of erasures keeps them all, so that an id counts even if it has
left the list again before anyone has looked.
"""

from collections.abc import Collection, Iterable
from pathlib import Path

from lakezone.contracts.contract import DELIVERY_COLUMN
from lakezone.processing.database import identifier, literal
from lakezone.processing.ingest.reading import ReadDelivery
from lakezone.processing.spec import IngestDataset
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.storage.folder import join_path
from lakezone.processing.tables.columns import TypedColumn, came_in_sql
from lakezone.processing.tables.rows import TableRows, stored_rows_sql, write_parquet
from lakezone.processing.tables.table import STATE_FOLDER, LakeTable

from .ids import IdSet, hashed_sql

_COLUMNS = tuple(TypedColumn(name, "VARCHAR") for name in ("list_key", DELIVERY_COLUMN, "exact", "loose"))


def notes_of(table: LakeTable) -> TableRows:
    return TableRows(table.folder, (table.state.listed_ids,) if table.state.listed_ids else (), _COLUMNS)


def noted_ids(notes: TableRows, files: DatabaseFiles, list_key: str, deliveries: Iterable[str]) -> IdSet:
    rows = (
        f"FROM ({notes.stored_sql(files, _COLUMNS)}) WHERE list_key = {literal(list_key)} AND {came_in_sql(deliveries)}"
    )
    return IdSet(f"SELECT exact, loose FROM ({rows})", hashed_sql)


class ListNotes:
    """Gathers the ids of the deliveries that are read, and stores those that are needed once they are judged."""

    def __init__(self, table: LakeTable, dataset: IngestDataset) -> None:
        self._table, self._dataset = table, dataset
        self._read: list[tuple[str, TypedColumn, Path]] = []

    def add(self, name: str, read: ReadDelivery) -> None:
        for column in read.columns:
            if column.name in self._dataset.list_keys:
                file = self._table.sql.new_file()
                file.hardlink_to(read.listed_ids or read.rows)  # the delivery's own files may be deleted first
                self._read.append((name, column, file))

    def store(self, unread: Collection[str]) -> None:
        """`unread` has the deliveries whose latest version is not in the table, even if an earlier one is."""
        table, state, read = self._table, self._table.state, self._read
        self._read = []
        sent = sorted({*state.listed_from, *(name for name, _, _ in read)})
        held = [name for name in sent if name in unread or name not in state.deliveries or state.deliveries[name].cause]
        needed = sent if self._dataset.is_erasure_list else held
        new = [self._notes_sql(*entry) for entry in read if entry[0] in needed]
        if new or needed != state.listed_from:
            notes = " UNION ALL ".join([notes_of(table).stored_sql(table.sql, _COLUMNS), *new])
            # An id is noted once for each held or discarded delivery, and once for all the others.
            apart = came_in_sql([*held, *self._dataset.discard])
            same = f"list_key, exact, loose, CASE WHEN {apart} THEN {DELIVERY_COLUMN} END"
            kept = f"FROM ({notes}) WHERE {came_in_sql(needed)}"
            query = f"SELECT DISTINCT ON ({same}) * {kept} ORDER BY {DELIVERY_COLUMN}"
            file = table.sql.new_file()
            rows = write_parquet(table.sql.database, query, file)
            state.listed_ids = table.upload(file, rows, prefix=join_path(STATE_FOLDER, "keys")) if rows else None
            found = f"SELECT DISTINCT {DELIVERY_COLUMN} FROM ({stored_rows_sql([file], _COLUMNS)}) ORDER BY ALL"
            state.listed_from = [name for (name,) in table.sql.database.execute(found).fetchall()]
        for _, _, file in read:
            file.unlink()

    def _notes_sql(self, delivery: str, column: TypedColumn, file: Path) -> str:
        ids = IdSet.of_column(stored_rows_sql([file], [column]), identifier(column.name), column.type)
        return f"SELECT {literal(column.name)}, {literal(delivery)}, * FROM ({ids.encoded(hashed_sql).query})"
