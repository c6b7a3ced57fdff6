"""Merges the rows of FHIR resources into a table whose key is the resource's id, and which may repeat it.

A resource's latest version replaces all of its rows, even with none. So the rows can't say which version the table
has, and each resource has a note of that instead. Of two with the same version, the later delivery wins.
"""

from lakezone.processing.database import query_integer
from lakezone.processing.tables.columns import (
    DELIVERY_COLUMNS,
    ERASED_COLUMN,
    VERSION_COLUMN,
    content_sql,
    names_sql,
)
from lakezone.processing.tables.data_files import add_rows, check_row_count
from lakezone.processing.tables.key_notes import add_key_notes, key_hash_sql, key_notes_sql, place_sql
from lakezone.processing.tables.rows import PATH_COLUMN, stored_rows_sql
from lakezone.processing.tables.table import LakeTable

from .merge import MergeEngine, key_sql, remove_found_rows
from .reading import ReadDelivery

_VERSION = VERSION_COLUMN.name


def merge_resources(table: LakeTable, read: ReadDelivery, engine: MergeEngine, may_pass_over: bool) -> bool:
    """Merges one delivery. Says whether it passed over any resource, since the table had the very same rows."""
    database, key = table.sql.database, key_sql(table)
    if not _find_newer(table, read):
        return False
    add_key_notes(table, "FROM newer", is_rejection=False, order=_VERSION)
    rows = stored_rows_sql([read.rows], (*table.stored_columns, ERASED_COLUMN))
    rows = f"SELECT {names_sql(table.stored_columns)} FROM ({rows}) WHERE {ERASED_COLUMN.name} IS NOT TRUE"
    has_repeats = may_pass_over and _drop_repeats(table, rows, engine)

    rows_before, removed = table.row_count, 0
    if table.files and query_integer(database, "SELECT count(*) FROM newer"):
        found = engine.find_rows(table, f"SELECT {key} FROM newer", [*table.key_columns, PATH_COLUMN])
        database.execute(f"CREATE OR REPLACE TABLE stored AS {found}")
        removed = remove_found_rows(table, "FROM stored", engine)
    new_rows = f"FROM ({rows}) SEMI JOIN newer USING ({key})"
    added = query_integer(database, f"SELECT count(*) FROM ({new_rows})")
    add_rows(table, new_rows, added, read.rows.stat().st_size)
    check_row_count(table.row_count, rows_before - removed + added)
    if added or removed:
        table.note_rows_changed()
    return has_repeats


def _find_newer(table: LakeTable, read: ReadDelivery) -> int:
    """Fills the table `newer` with the versions that beat the ones noted, and counts them."""
    # The output of a release that had no views has only rows, which count as the oldest version.
    versions = stored_rows_sql([read.versions or read.rows], (*table.key_columns, VERSION_COLUMN, *DELIVERY_COLUMNS))
    if not read.versions:
        versions = f"SELECT DISTINCT * REPLACE ('' AS {_VERSION}) FROM ({versions})"
    place = place_sql(table)
    new = f"SELECT *, {key_hash_sql(table)} AS _lakezone_hash, {place} AS _lakezone_place FROM ({versions})"
    noted = (
        f"SELECT key_hash AS _lakezone_hash, order_text AS _lakezone_noted, {place} AS _lakezone_noted_place "
        f"FROM ({key_notes_sql(table)}) WHERE NOT is_rejection AND order_text IS NOT NULL"
    )
    wins = f"row({_VERSION}, _lakezone_place) >= row(_lakezone_noted, _lakezone_noted_place)"
    database = table.sql.database
    database.execute(
        f"CREATE OR REPLACE TABLE newer AS SELECT {key_sql(table)}, {_VERSION}, {names_sql(DELIVERY_COLUMNS)}, "
        f"{_VERSION} = _lakezone_noted AS _lakezone_is_tie, _lakezone_noted IS NULL OR {wins} AS _lakezone_wins, "
        f"starts_with({_VERSION}, ' ') AND NOT starts_with(_lakezone_noted, ' ') AS _lakezone_lacks_time "
        f"FROM ({new}) LEFT JOIN ({noted}) USING (_lakezone_hash)"
    )
    if counts := read.record.get("resources"):
        # It is set and not added to, since a delivery may be merged twice.
        winners = query_integer(database, "SELECT count(*) FROM newer WHERE _lakezone_wins")
        counts["outdated"] = counts["read"] - counts["rejected"] - winners
        read.record["resources_in_doubt"] = query_integer(
            database, "SELECT count(*) FROM newer WHERE _lakezone_lacks_time"
        )
    database.execute("DELETE FROM newer WHERE NOT _lakezone_wins")
    return query_integer(database, "SELECT count(*) FROM newer")


def _drop_repeats(table: LakeTable, rows: str, engine: MergeEngine) -> bool:
    """Takes out of `newer` each resource whose version and rows the table has already. Says whether there was one."""
    database, key = table.sql.database, key_sql(table)
    tied = f"SELECT {key} FROM newer WHERE _lakezone_is_tie"
    if not (table.files and query_integer(database, f"SELECT count(*) FROM ({tied})")):
        return False

    def contents(query: str) -> str:
        row_hash = f"({content_sql(table.state.columns)} >> 32)::HUGEINT"  # short enough to be added up
        return f"SELECT {key}, count(*), sum({row_hash}) FROM ({query}) GROUP BY {key}"

    stored = engine.find_rows(table, tied, list(table.state.columns))
    same = f"({contents(f'FROM ({rows}) SEMI JOIN ({tied}) USING ({key})')}) INTERSECT ({contents(stored)})"
    return query_integer(database, f"DELETE FROM newer WHERE {key} IN (SELECT {key} FROM ({same}))") > 0
