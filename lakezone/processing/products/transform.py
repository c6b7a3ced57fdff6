"""Runs a product's SQL on this machine, for `lakezone transform`."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lakezone.core.layers import FINISHED_MARKER
from lakezone.processing.engines.spark import Spark, submit_locally
from lakezone.processing.errors import ProcessingError
from lakezone.processing.ingest.process import trial_context
from lakezone.processing.spec import ColumnPlan, Table
from lakezone.processing.storage.client import StorageClient
from lakezone.processing.storage.folder import join_path, read_if_there, write_json
from lakezone.processing.storage.local_folder import LocalFolder
from lakezone.processing.synapse.ddl import columns_after_load, table_ddl
from lakezone.processing.tables.columns import TypedColumn
from lakezone.processing.tables.table import STATE_FOLDER, LakeTable, open_table
from lakezone.processing.tables.upkeep import keep_up

from .column_plan import as_planned
from .results import run_sql
from .trial_inputs import TrialInput, open_trial_input

# Keeps the columns that the warehouse's table would have after every run so far.
_WAREHOUSE_FILE = join_path(STATE_FOLDER, "warehouse.json")


@dataclass(frozen=True)
class TransformResult:
    """What a transform wrote."""

    rows: int
    columns: tuple[TypedColumn, ...]
    files: tuple[Path, ...]
    ddl: str | None  # what the warehouse's table needs for these columns. None if no table was named


def run_transform(
    sql: str,
    inputs: dict[str, TrialInput],
    out: Path,
    engine: str = "duckdb",
    storage: StorageClient | None = None,
    warehouse: Table | None = None,
    plan: ColumnPlan | None = None,
) -> TransformResult:
    """Runs the SQL, and makes its result the table in the folder `out`. A failure leaves that table as it was."""
    if engine not in ("duckdb", "spark"):
        raise ProcessingError(f"{engine!r} is no engine: use duckdb or spark.")
    storage, now = storage or StorageClient(), datetime.now(UTC)
    with open_table(LocalFolder(out)) as table:
        plain_files, warehouse_columns = _read_earlier_run(table)
        rows = {alias: open_trial_input(alias, given, storage, table.sql) for alias, given in inputs.items()}
        if plan:
            rows = {alias: as_planned(given, plan.inputs[alias], f"The input {alias}") for alias, given in rows.items()}
        spark = Spark(submit_locally, LocalFolder(table.scratch / "staging")) if engine == "spark" else None
        run_sql(table, sql, rows, spark, now, plan)
        columns = table.state.columns
        try:
            ddl = table_ddl(warehouse, columns, warehouse_columns or None) if warehouse else None
        except ProcessingError:
            table.roll_back()
            raise
        table.state.fingerprint = ""  # so that a job which finds this table makes its own
        keep_up(table, None, now, trial_context(storage).log)
        if warehouse_columns := columns_after_load(warehouse_columns, columns if warehouse else ()):
            write_json(table.folder, _WAREHOUSE_FILE, {"table": warehouse_columns})
        for name in plain_files:
            table.folder.delete(name)
        return TransformResult(table.row_count, columns, tuple(out / name for name in table.files), ddl)


def _read_earlier_run(table: LakeTable) -> tuple[list[str], list[TypedColumn]]:
    """Returns the files of an earlier run that made no table, and the warehouse's columns. Refuses other data."""
    folder = table.folder
    name = _WAREHOUSE_FILE if table.exists else FINISHED_MARKER
    try:
        marker = json.loads(read_if_there(folder, name) or "{}")
        warehouse_columns = [TypedColumn(*column) for column in marker.get("table", ())]
    except (ValueError, TypeError, AttributeError):
        raise ProcessingError(f"{folder.url(name)} is damaged: delete its folder, or choose another.") from None
    names = [entry.name for entry in folder.entries(recursive=False) if entry.name.endswith(".parquet")]
    plain_files = [name for name in names if "columns" in marker and re.fullmatch(r"part-\d{1,9}\.parquet", name)]
    others = [
        name for name in names if name not in plain_files and not re.fullmatch(r"part-[0-9a-f]{32}\.parquet", name)
    ]
    if others or table.state.rule.kind != "result":
        raise ProcessingError(f"{folder.url()} holds data that no transform wrote: choose another folder.")
    return ([FINISHED_MARKER, *plain_files] if "columns" in marker else []), warehouse_columns
