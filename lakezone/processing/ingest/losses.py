"""Compares a rebuilt table with the one that it is to replace, row by row, where counts alone could hide a loss."""

from lakezone.contracts.contract import LOADED_AT_COLUMN
from lakezone.processing.database import identifier, query_integer
from lakezone.processing.tables.columns import DELIVERY_COLUMNS, came_in_sql
from lakezone.processing.tables.key_notes import key_hash_sql, key_notes_sql
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.table import LakeTable


def count_rows_of(table: LakeTable, deliveries: list[str]) -> int:
    rows = table.rows().stored_sql(table.sql, DELIVERY_COLUMNS)
    return query_integer(table.sql.database, f"SELECT count(*) FROM ({rows}) WHERE {came_in_sql(deliveries)}")


def count_rows_with_values(table: LakeTable, deliveries: list[str], names: list[str]) -> int:
    """Counts the rows of these deliveries that have a value in each of these columns."""
    columns = [column for column in table.state.columns if column.name in names]
    rows = table.rows().stored_sql(table.sql, (*columns, *DELIVERY_COLUMNS))
    conditions = [came_in_sql(deliveries), *(f"{identifier(column.name)} IS NOT NULL" for column in columns)]
    return query_integer(table.sql.database, f"SELECT count(*) FROM ({rows}) WHERE {' AND '.join(conditions)}")


def count_rejected_keys_with_no_row(table: LakeTable, among: TableRows | None) -> int:
    """Counts the keys that have had a change rejected and are not in the table. `among` limits that to some rows'."""

    def hashes(rows: TableRows) -> str:
        return f"SELECT {key_hash_sql(table)} FROM ({rows.stored_sql(table.sql, table.key_columns)})"

    keys = f"SELECT key_hash FROM ({key_notes_sql(table)}) WHERE is_rejection EXCEPT {hashes(table.rows())}"
    if among:
        keys = f"({keys}) INTERSECT {hashes(among)}"
    return query_integer(table.sql.database, f"SELECT count(*) FROM ({keys})")


def count_lost_rows(table: LakeTable, old_rows: TableRows, deliveries: list[str]) -> int:
    """Counts the old rows of these deliveries that the table no longer has. Columns with a new type are left out.

    With a key, a row is not lost if its key has a row from the same delivery or a later one.
    """
    key = table.state.rule.key
    common = [column for column in old_rows.columns if column in table.state.columns]
    common = [column for column in common if column.name in key] if key else common
    if not deliveries or len(common) < len(key):
        return 0
    columns = (*common, *DELIVERY_COLUMNS)
    old = f"FROM ({old_rows.stored_sql(table.sql, columns)}) WHERE {came_in_sql(deliveries)}"
    new = table.rows().stored_sql(table.sql, columns)
    if key:
        is_kept = [f"old.{name} = new.{name}" for name in map(identifier, key)]
        is_kept.append(f"old.{LOADED_AT_COLUMN} <= new.{LOADED_AT_COLUMN}")
        lost = f"FROM ({old}) AS old ANTI JOIN ({new}) AS new ON {' AND '.join(is_kept)}"
    else:
        lost = f"({old}) EXCEPT ALL (FROM ({new}) WHERE {came_in_sql(deliveries)})"
    return query_integer(table.sql.database, f"SELECT count(*) FROM ({lost})")
