"""Runs a product's job on one dataset: makes its table again if anything changed, and stages it for the warehouse."""

import hashlib
import time
from dataclasses import dataclass
from datetime import timedelta

from lakezone.processing.context import RunContext
from lakezone.processing.engines.spark import delete_spark_leftovers
from lakezone.processing.errors import HoldError, TableChangedError
from lakezone.processing.job_log import safe_cause
from lakezone.processing.spec import ColumnPlan, InputSpec, ProductDatasetSpec
from lakezone.processing.synapse.staging import stage_for_warehouse
from lakezone.processing.tables.old_outputs import find_old_outputs, move_aside
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.state import Hold
from lakezone.processing.tables.table import LakeTable, change_table, open_table
from lakezone.processing.tables.upkeep import keep_up

from .column_plan import as_planned
from .old_results import publish_last_old_result
from .results import run_sql

_UNTIL_BOTH_AGREE = (
    "That ends once both jobs are deployed, and its own has run. "
    "A personal column that has come back to a contract needs its label again."
)


@dataclass(frozen=True)
class _Input:
    rows: TableRows
    version: str
    reason_to_wait: str = ""  # held or never_arrived
    cause: str = ""


def produce_dataset(dataset: ProductDatasetSpec, context: RunContext) -> None:
    """Replaces the dataset's table if its SQL, engine, planned columns or an input has changed, unless it must wait."""
    change_table(context.storage.folder(dataset.curated), lambda table: _update(table, dataset, context))


def _update(table: LakeTable, dataset: ProductDatasetSpec, context: RunContext) -> None:
    old_results = find_old_outputs(table.folder)
    try:
        if not table.exists:
            publish_last_old_result(table, old_results, context)
        causes = _refresh(table, dataset, context)
    except TableChangedError:
        raise
    except Exception as error:
        context.log.failed(error)
        table.roll_back()
        # The last result still needs its upkeep. The table is opened again, since a commit that failed may have landed.
        causes = [f"Its last run failed. {safe_cause(error)}"]
        change_table(table.folder, lambda reopened: _look_after(reopened, dataset, causes, context))
        return
    _look_after(table, dataset, causes, context)
    if table.exists:
        move_aside(old_results, table.folder, context.log)


def _look_after(table: LakeTable, dataset: ProductDatasetSpec, causes: list[str], context: RunContext) -> None:
    """Notes why the table is out of date, if it is, and then does its upkeep and its staging."""
    log = context.log
    # A result that is out of date keeps other products waiting too, since it may stand for a list that is held.
    table.state.holds, table.state.keeps_products_waiting = [Hold(cause=cause) for cause in causes], bool(causes)
    keep_up(table, dataset.delete_after_days, context.now, log)
    made_at = table.state.made_at and table.state.made_at.isoformat()
    log.event("status", rows=table.row_count if table.exists else None, held=len(causes), last_delivery=made_at)

    if dataset.staging:
        staging = context.storage.folder(dataset.staging)
        stage_for_warehouse(dataset.warehouse, table, staging)
        delete_spark_leftovers(staging, context.now)


def _refresh(table: LakeTable, dataset: ProductDatasetSpec, context: RunContext) -> list[str]:
    """Runs the SQL if that is due, and commits its result. Returns what it is waiting for instead, if anything."""
    # They are opened after the table itself, so that of two runs, the one that commits later has the later inputs.
    inputs = {source.alias: _open_input(source, dataset.columns, context) for source in dataset.inputs}
    if waits := {alias: source for alias, source in inputs.items() if source.reason_to_wait}:
        for alias, source in waits.items():
            context.log.event("waiting", input=alias, reason=source.reason_to_wait, cause=source.cause)
        return [source.cause for source in waits.values()]

    state, versions = table.state, {alias: source.version for alias, source in inputs.items()}
    fingerprint = hashlib.sha256(ascii((dataset.sql, dataset.engine, dataset.columns, versions)).encode()).hexdigest()
    days = dataset.delete_after_days
    would_expire = days and state.made_at and state.made_at < context.now - timedelta(days)
    if fingerprint != state.fingerprint or would_expire:
        started = time.perf_counter()
        spark = context.spark(dataset.staging) if dataset.engine == "spark" else None
        rows = {alias: source.rows for alias, source in inputs.items()}
        run_sql(table, dataset.sql, rows, spark, context.now, dataset.columns)
        state.fingerprint, state.holds, state.keeps_products_waiting = fingerprint, [], False
        table.commit(context.now)
        facts = {"engine": dataset.engine, "rows": table.row_count, "seconds": round(time.perf_counter() - started, 3)}
        context.log.event("transformed", version=table.log.version, **facts)
    return []


def _open_input(source: InputSpec, plan: ColumnPlan | None, context: RunContext) -> _Input:
    owner, _, name = source.url.split("/")[-3:]
    subject = f"The input {source.alias} ({owner}/{name})"
    with open_table(context.storage.folder(source.url)) as table:
        rows, state = table.rows(), table.state
        if state.keeps_products_waiting or (state.holds and not table.exists):
            is_result = state.rule.kind == "result"
            return _Input(rows, "", "held", f"{subject} is {'itself out of date' if is_result else 'held'}.")
        if table.exists:
            try:
                rows = as_planned(rows, plan.inputs[source.alias], subject, state.personal_columns) if plan else rows
            except HoldError as error:
                return _Input(rows, "", "held", f"{error} {_UNTIL_BOTH_AGREE}")
            return _Input(rows, state.rows_version)
        if find_old_outputs(table.folder):
            return _Input(rows, "", "held", f"{subject} has not been made a table yet. Its own job does that.")
        return _Input(rows, "", "never_arrived", f"{subject} has never had a good delivery.")
