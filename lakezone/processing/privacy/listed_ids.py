"""Notes, beside a list's table, the ids that it was sent and that its rows don't show. They are kept as hashes.

Those of a held delivery count while it is held. A list of erasures keeps them all, so that an id counts even if it has
left the list again before anyone has looked.
"""

from collections.abc import Collection, Iterable

from lakezone.contracts.contract import DELIVERY_COLUMN
from lakezone.processing.database import identifier, list_sql, literal, read_parquet_sql
from lakezone.processing.ingest.reading import ReadDelivery
from lakezone.processing.ingest.records import REJECTED_ROWS
from lakezone.processing.spec import IngestDataset
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.tables.columns import TypedColumn, came_in_sql
from lakezone.processing.tables.key_notes import store_notes
from lakezone.processing.tables.rows import TableRows, stored_rows_sql
from lakezone.processing.tables.table import LakeTable

from .ids import FIELD_PATTERN, IdSet, hashed_sql

_COLUMNS = tuple(TypedColumn(name, "VARCHAR") for name in ("list_key", DELIVERY_COLUMN, "exact", "loose"))
# A list that is sent whole each day must not grow with its age. So an id is noted only for its first and last few
# published deliveries, which is enough for it to stay when a wrong one is discarded.
_DELIVERIES_AT_EACH_END = 3


def _notes_sql(table: LakeTable, files: DatabaseFiles) -> str:
    notes = table.state.listed_ids
    return TableRows(table.folder, (notes,) if notes else (), _COLUMNS).stored_sql(files, _COLUMNS)


def noted_ids(table: LakeTable, files: DatabaseFiles, list_key: str, deliveries: Iterable[str]) -> IdSet:
    """Returns the ids that these deliveries had in a column, under any of its names."""
    names = tuple(name.lower() for name in (list_key, *table.state.earlier_names.get(list_key, ())))
    is_wanted = f"lower(list_key) IN {list_sql(names)} AND {came_in_sql(deliveries)}"
    return IdSet(f"SELECT exact, loose FROM ({_notes_sql(table, files)}) WHERE {is_wanted}", hashed_sql)


class ListNotes:
    """Gathers the ids of the deliveries that are read, and stores those that are needed once they are judged."""

    def __init__(self, table: LakeTable, dataset: IngestDataset) -> None:
        self._table, self._dataset = table, dataset
        self._read: list[tuple[str, str, IdSet]] = []  # a delivery, a column, and its ids

    def add(self, name: str, read: ReadDelivery) -> None:
        for column in (column for column in read.columns if column.name in self._dataset.list_keys):
            rows = stored_rows_sql([read.listed_ids or read.rows], [column])
            found = [IdSet.of_column(rows, identifier(column.name), column.type)]
            # A row with a field too many has no columns, so any field may be its id. That is too doubtful to erase by.
            if (rejected := (read.errors or {}).get(REJECTED_ROWS)) and not self._dataset.is_erasure_list:
                fields = f"unnest(regexp_extract_all(text, '{FIELD_PATTERN}'))"
                found.append(
                    IdSet.of_column(f"SELECT {fields} AS id FROM {read_parquet_sql(rejected)}", "id", "VARCHAR")
                )
            self._read += [(name, column.name, ids.loaded(self._table.sql.database)) for ids in found]

    def store(self, unread: Collection[str]) -> None:
        """`unread` has the deliveries whose latest version is not in the table, even if an earlier one is."""
        table, state, read = self._table, self._table.state, self._read
        self._read = []
        sent = sorted({*state.listed_from, *(name for name, _, _ in read)})
        held = [name for name in sent if name in unread or name not in state.deliveries or state.deliveries[name].cause]
        needed = sent if self._dataset.is_erasure_list else held
        new = [
            f"SELECT {literal(column)}, {literal(name)}, * FROM ({ids.encoded(hashed_sql).query})"
            for name, column, ids in read
            if name in needed
        ]
        if not new and needed == state.listed_from:
            return
        notes = f"SELECT DISTINCT * FROM ({' UNION ALL '.join([_notes_sql(table, table.sql), *new])})"
        apart = came_in_sql([*held, *self._dataset.discard])
        same = f"PARTITION BY list_key, exact, loose, CASE WHEN {apart} THEN {DELIVERY_COLUMN} END"
        places = ", ".join(f"row_number() OVER ({same} ORDER BY {DELIVERY_COLUMN} {way})" for way in ("ASC", "DESC"))
        query = f"FROM ({notes}) WHERE {came_in_sql(needed)} QUALIFY least({places}) <= {_DELIVERIES_AT_EACH_END}"
        table.sql.database.execute(f"CREATE OR REPLACE TABLE listed AS {query}")
        state.listed_ids = store_notes(table, "FROM listed")
        found = f"SELECT DISTINCT {DELIVERY_COLUMN} FROM listed ORDER BY ALL"
        state.listed_from = [name for (name,) in table.sql.database.execute(found).fetchall()]
