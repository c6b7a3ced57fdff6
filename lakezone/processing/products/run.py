"""Runs a product's job on one dataset: makes its table again if anything changed, and stages it for the warehouse."""

import hashlib
import time
from datetime import timedelta

from lakezone.processing.context import RunContext
from lakezone.processing.engines.spark import delete_spark_leftovers
from lakezone.processing.errors import TableChangedError
from lakezone.processing.job_log import safe_cause
from lakezone.processing.privacy.suppression import doubt_of, hours_to_follow
from lakezone.processing.spec import ProductDatasetSpec
from lakezone.processing.synapse.staging import stage_for_warehouse
from lakezone.processing.tables.old_outputs import find_old_outputs, move_aside
from lakezone.processing.tables.state import Hold
from lakezone.processing.tables.table import LakeTable, change_table
from lakezone.processing.tables.upkeep import keep_up

from .following import Follower
from .inputs import OpenInput, has_purged_since, open_input
from .old_results import publish_last_old_result


def produce_dataset(dataset: ProductDatasetSpec, context: RunContext) -> None:
    """Replaces the dataset's table if its SQL, engine, planned columns or an input has changed, unless it must wait."""
    change_table(context.storage.folder(dataset.curated), lambda table: _update(table, dataset, context))


def _update(table: LakeTable, dataset: ProductDatasetSpec, context: RunContext) -> None:
    old_results, inputs = find_old_outputs(table.folder), {}
    try:
        if not table.exists:
            publish_last_old_result(table, old_results, context)
        # They are opened after the table itself, so that of two runs, the one that commits later has the later inputs.
        lists = Follower(table, dataset, context).read_lists()
        inputs = {
            source.alias: open_input(source, dataset.columns, lists[source.alias], context) for source in dataset.inputs
        }
        causes = _refresh(table, dataset, inputs, context)
    except TableChangedError:
        raise
    except Exception as error:
        table.roll_back()
        if any(has_purged_since(source, context) for source in inputs.values()):
            raise TableChangedError from None
        context.log.failed(error)
        # The last result still needs its upkeep. The table is opened again, since a commit that failed may have landed.
        cause = f"Its last run failed. {safe_cause(error)}"
        change_table(table.folder, lambda reopened: _after_failure(reopened, dataset, cause, context))
        return
    _look_after(table, dataset, causes, context)
    if table.exists:
        move_aside(find_old_outputs(table.folder) if old_results else [], table.folder, context.log)


def _after_failure(table: LakeTable, dataset: ProductDatasetSpec, cause: str, context: RunContext) -> None:
    follower = Follower(table, dataset, context)
    try:
        follower.only_remove(follower.read_lists(), may_run_sql=False)
    finally:
        _look_after(table, dataset, [cause], context)


def _look_after(table: LakeTable, dataset: ProductDatasetSpec, causes: list[str], context: RunContext) -> None:
    """Notes why the table is out of date, if it is, and then does its upkeep and its staging."""
    log = context.log
    # A result that is out of date keeps other products waiting too, since it may stand for a list that is held.
    table.state.holds, table.state.keeps_products_waiting = [Hold(cause=cause) for cause in causes], bool(causes)
    if table.state.made_from.has_doubts:
        for source in dataset.inputs:
            if doubt := doubt_of(source.suppress):
                table.state.holds.append(Hold(cause=doubt))
                log.event("waiting", input=source.alias, reason="ids_in_doubt", cause=doubt)
    keep_up(table, dataset.delete_after_days, context.now, log)
    made_at = table.state.made_at and table.state.made_at.isoformat()
    log.event("status", rows=table.row_count if table.exists else None, held=len(causes), last_delivery=made_at)

    if dataset.staging:
        staging = context.storage.folder(dataset.staging)
        stage_for_warehouse(dataset.warehouse, table, staging)
        delete_spark_leftovers(staging, context.now)


def _refresh(
    table: LakeTable, dataset: ProductDatasetSpec, inputs: dict[str, OpenInput], context: RunContext
) -> list[str]:
    """Runs the SQL if that is due, and commits its result. Returns what it is waiting for instead, if anything."""
    follower = Follower(table, dataset, context)
    suppressions = {alias: source.suppression for alias, source in inputs.items()}
    if waits := {alias: source for alias, source in inputs.items() if source.reason_to_wait}:
        for alias, source in waits.items():
            context.log.event("waiting", input=alias, reason=source.reason_to_wait, cause=source.cause)
        follower.only_remove(suppressions, may_run_sql=True)
        return list(dict.fromkeys(source.cause for source in waits.values()))

    state, lists = table.state, follower.list_digests(suppressions)
    versions = {alias: (source.version, source.removals.count) for alias, source in inputs.items()}
    made_by = (dataset.sql, dataset.engine, dataset.columns, versions, lists)
    fingerprint, days = hashlib.sha256(ascii(made_by).encode()).hexdigest(), dataset.delete_after_days
    would_expire = days and state.made_at and state.made_at < context.now - timedelta(days)
    if fingerprint != state.fingerprint or would_expire:
        started = time.perf_counter()
        follower.make_result(inputs, lists)
        state.fingerprint, state.holds, state.keeps_products_waiting = fingerprint, [], False
        table.commit(context.now)
        facts = {"engine": dataset.engine, "rows": table.row_count, "seconds": round(time.perf_counter() - started, 3)}
        context.log.event("transformed", version=table.log.version, **facts)
    state.made_from.blind_since = None
    state.removals.within_hours = hours_to_follow((source.removals for source in inputs.values()), bool(lists))
    return []
