"""Puts a new result in the place of a product's table. Readers see it once the table is committed."""

from datetime import datetime, timedelta
from pathlib import Path
from uuid import uuid4

from lakezone.processing.database import query_integer, read_parquet_sql
from lakezone.processing.engines.duckdb_sandbox import run_on_duckdb, write_as_stored
from lakezone.processing.engines.hidden_columns import with_hidden_columns
from lakezone.processing.engines.spark import Spark
from lakezone.processing.spec import ColumnPlan
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.storage.folder import StorageEntry, StorageFolder
from lakezone.processing.tables.columns import TypedColumn
from lakezone.processing.tables.data_files import add_file
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.spark_compatibility import make_readable_by_spark
from lakezone.processing.tables.table import LakeTable

from .column_plan import allowed_columns, personal_columns


def run_sql(
    table: LakeTable,
    sql: str,
    inputs: dict[str, TableRows],
    spark: Spark | None,
    now: datetime,
    plan: ColumnPlan | None,
) -> None:
    """Makes the result of the SQL the table's rows. It runs on DuckDB, unless `spark` is given.

    Raises HoldError for a result with a column that the plan does not allow, before any of it is in the table's folder.
    """
    allowed = allowed_columns(plan, now.date())
    if spark:
        below = f"spark-{uuid4().hex}"
        result = spark.run(*with_hidden_columns(sql, inputs, "spark"), table.folder, below, table.sql, allowed)
        start_result(table, result.columns, now)
        table.files = {file.name: file for file in result.files}
    else:
        out = table.scratch / f"{uuid4().hex}.parquet"
        rows, columns = run_on_duckdb(sql, inputs, out, table.scratch)
        if allowed:
            allowed.check(column.name for column in columns)
        start_result(table, columns, now)
        add_file(table, out, rows)
    table.state.personal_columns = personal_columns(plan, table.state.columns)


def start_result(table: LakeTable, columns: tuple[TypedColumn, ...], now: datetime) -> None:
    """Empties the table for a result. Its time is at least a second after the last one's, as the warehouse needs."""
    state, made_at = table.state, now.replace(microsecond=0)
    table.files, state.columns = {}, columns
    state.made_at = max(made_at, state.made_at + timedelta(seconds=1)) if state.made_at else made_at
    table.note_rows_changed()


def copy_as_stored(files: DatabaseFiles, folder: StorageFolder, entries: list[StorageEntry]) -> tuple[Path, TableRows]:
    """Copies Parquet files that are no table's into one file on this machine, in the types that a table stores."""
    source, out = read_parquet_sql(*(files.path(folder, entry.name, entry.size) for entry in entries)), files.new_file()
    columns = write_as_stored(files.database, f"FROM {source}", out)
    make_readable_by_spark(files.database, out)
    return out, TableRows.of_file(out, query_integer(files.database, f"SELECT count(*) FROM {source}"), columns)
