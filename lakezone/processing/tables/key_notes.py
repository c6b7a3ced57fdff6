"""Remembers the keys that were deleted, and those whose change was rejected, in one Parquet file beside the table.

A deleted key is remembered so that a late delivery can't bring it back. Keys are kept only as salted hashes.

With a view, every resource has a note of its version, which is of the same kind as a deletion: it beats older ones.
"""

from datetime import datetime

from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN
from lakezone.processing.database import identifier, literal, query_integer
from lakezone.processing.storage.folder import join_path

from .columns import DELIVERY_COLUMNS, TypedColumn, came_in_sql, exact_text_sql, in_order_sql, stamp_sql, stored_type
from .delta_log import DataFile
from .rows import TableRows, write_parquet
from .table import STATE_FOLDER, LakeTable

_COLUMNS = (
    TypedColumn("key_hash", "BLOB"),
    TypedColumn("is_rejection", "BOOLEAN"),  # if not, it is a deletion
    TypedColumn("order_text", "VARCHAR"),  # the change's value of `order_by`
    *DELIVERY_COLUMNS,
)


def key_hash_sql(table: LakeTable) -> str:
    """Returns the SQL for the hash of a row's key. It stays the same if a decimal in the key is widened."""
    types = dict(table.state.columns)
    parts = [literal(table.state.salt)]
    for name in table.state.rule.key:
        text = exact_text_sql(identifier(name), types[name])
        parts.append(f"length({text}) || ':' || {text}")
    return f"unhex(left(sha256({' || '.join(parts)}), 32))"


def order_sql(table: LakeTable, text: str | None = None) -> str:
    """Returns the SQL for a row's value of `order_by`, or for that value in a note, if `text` names its column."""
    if table.state.rule.view:  # its rows don't say which version they are of
        return text or "NULL::VARCHAR"
    if not (order_by := table.state.rule.order_by):
        return "NULL::INTEGER"
    column_type = dict(table.state.columns)[order_by]
    value = f"TRY_CAST({text} AS {stored_type(column_type)})" if text else identifier(order_by)
    return in_order_sql(value, column_type)


def place_sql(table: LakeTable, *more: str) -> str:
    """Returns the SQL for the place of a row's delivery among all deliveries. The greater place wins."""
    ranks = [f"WHEN {literal(name)} THEN {stamp_sql(rank)}" for name, rank in table.state.yielding_deliveries().items()]
    rank = [f"CASE {DELIVERY_COLUMN} {' '.join(ranks)} ELSE {LOADED_AT_COLUMN} END"] if ranks else []
    return f"row({', '.join([*rank, LOADED_AT_COLUMN, DELIVERY_COLUMN, *more])})"


def key_notes_sql(table: LakeTable) -> str:
    notes = table.state.key_notes
    return TableRows(table.folder, (notes,) if notes else (), _COLUMNS).stored_sql(table.sql, _COLUMNS)


def add_key_notes(table: LakeTable, rows_query: str, is_rejection: bool, order: str | None = None) -> None:
    """Notes the keys of a query's rows. A key keeps one note of each kind, with and without a value of `order_by`.

    A deletion that has such a value must be the best change to its key so far, since it takes the earlier one's place.
    `order` names the column that has a resource's version.
    """
    order = order or order_sql(table)
    new_notes = (
        f"SELECT {key_hash_sql(table)}, {is_rejection}, {order}::VARCHAR, {DELIVERY_COLUMN}, {LOADED_AT_COLUMN}, "
        f"{not is_rejection} AND {order} IS NOT NULL FROM ({rows_query})"
    )
    notes = f"SELECT *, false AS is_best FROM ({key_notes_sql(table)}) UNION ALL {new_notes}"
    kind = "key_hash, is_rejection, order_text IS NULL"
    best_first = f"is_best DESC, {order_sql(table, 'order_text')} DESC, {place_sql(table)} DESC"
    is_first = f"row_number() OVER (PARTITION BY {kind} ORDER BY {best_first}) = 1"
    replace_key_notes(table, f"SELECT * EXCLUDE (is_best) FROM ({notes}) QUALIFY {is_first}")


def replace_key_notes(table: LakeTable, query: str) -> None:
    table.state.key_notes = store_notes(table, query)


def store_notes(table: LakeTable, query: str) -> DataFile | None:
    """Stores a query's rows beside the table's state, unless there are none. They must hold only hashes of keys."""
    file = table.sql.new_file()
    rows = write_parquet(table.sql.database, query, file)
    stored = table.upload(file, rows, prefix=join_path(STATE_FOLDER, "keys")) if rows else None
    file.unlink()
    return stored


def forget_keys(table: LakeTable, condition: str, but: str) -> None:
    """Drops the notes that meet a condition, except those of the keys in the query `but`."""
    if not table.state.key_notes:
        return
    kept_keys = f"SELECT {key_hash_sql(table)} FROM ({but})"
    replace_key_notes(table, f"FROM ({key_notes_sql(table)}) WHERE NOT {condition} OR key_hash IN ({kept_keys})")


def count_deletions_by(table: LakeTable, deliveries: list[str]) -> int:
    """Counts the keys that are remembered as deleted by these deliveries."""
    is_theirs = f"NOT is_rejection AND {came_in_sql(deliveries)}"
    return query_integer(table.sql.database, f"SELECT count(*) FROM ({key_notes_sql(table)}) WHERE {is_theirs}")


def expire_key_notes(table: LakeTable, cutoff: datetime) -> None:
    if not table.state.key_notes:
        return
    notes, is_expired = key_notes_sql(table), f"{LOADED_AT_COLUMN} < {stamp_sql(cutoff)}"
    if query_integer(table.sql.database, f"SELECT count(*) FROM ({notes}) WHERE {is_expired}"):
        replace_key_notes(table, f"FROM ({notes}) WHERE NOT {is_expired}")


def count_keys_with_rejected_change(table: LakeTable) -> int:
    """Counts the keys whose latest change was rejected, so that the table has an older row for them, or none."""
    if not table.state.key_notes:
        return 0
    place = place_sql(table)
    notes = f"SELECT *, {order_sql(table, 'order_text')} AS position, {place} AS place FROM ({key_notes_sql(table)})"
    rows = table.rows([] if table.state.rule.view else None).stored_sql(table.sql, table.stored_columns)
    applied = (
        f"SELECT {key_hash_sql(table)} AS key_hash, {order_sql(table)} AS position, {place} AS place FROM ({rows}) "
        "UNION ALL SELECT key_hash, position, place FROM notes WHERE NOT is_rejection"
    )
    is_later = (
        "CASE WHEN applied.position <> rejected.position THEN applied.position > rejected.position "
        "ELSE applied.place > rejected.place END"
    )
    return query_integer(
        table.sql.database,
        f"WITH notes AS ({notes}) SELECT count(DISTINCT key_hash) FROM (FROM notes WHERE is_rejection) AS rejected "
        f"ANTI JOIN ({applied}) AS applied ON applied.key_hash = rejected.key_hash AND {is_later}",
    )
