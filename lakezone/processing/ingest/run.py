"""Runs an integration's job on one dataset: brings its table up to date with its deliveries and its config."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from lakezone.processing.context import RunContext
from lakezone.processing.engines.spark import delete_spark_leftovers
from lakezone.processing.errors import ArchivedFileError, BadMarkerError, HoldError
from lakezone.processing.privacy.erasure import apply_erasures, erasure_holds
from lakezone.processing.spec import IngestDataset
from lakezone.processing.tables.columns import contract_columns
from lakezone.processing.tables.old_outputs import find_moved_output, find_old_outputs
from lakezone.processing.tables.state import Hold, LedgerEntry, TableState
from lakezone.processing.tables.table import LakeTable, change_table
from lakezone.processing.tables.upkeep import keep_up

from .arrivals import Arrivals, RawDelivery
from .attempts import Attempts
from .contract_changes import can_take_new_rows, follow_contract, note_earlier_names
from .delivery_files import checksums_by_name
from .migration import migrate, move_old_outputs, take_names_out_of_old_records
from .publisher import DatasetIngestion, Publisher
from .raw_layout import find_in_raw
from .reading import merge_rule, reading_settings
from .rebuild import reason_to_rebuild, rebuild
from .records import Records
from .reports import CLOCK_SKEW, note_holds, report
from .reused_stamps import set_aside_reused_stamps
from .settled_days import day_of, reopen_changed_days, settle_days
from .stored_types import with_stored_types
from .waiting_lists import note_waiting_ids

FindArrivals = Callable[[LakeTable], Arrivals]


def ingest_dataset(dataset: IngestDataset, context: RunContext) -> None:
    """Publishes the dataset's new deliveries from raw, and logs all that is held or waiting."""
    source = context.storage.folder(dataset.source)

    def find_arrivals(table: LakeTable) -> Arrivals:
        reopen_changed_days(table, dataset, source, context.now)
        return find_in_raw(source, table.state, dataset.stream)

    try:
        update_table(Records(dataset, context), find_arrivals)
    except Exception:
        with suppress(Exception):  # retention must not depend on new deliveries. The first error is the one to tell
            folder = context.storage.folder(dataset.enriched)
            change_table(folder, lambda table: keep_up(table, dataset.delete_after_days, context.now, context.log))
        raise
    if dataset.staging:
        delete_spark_leftovers(context.storage.folder(dataset.staging), context.now)


def update_table(records: Records, find_arrivals: FindArrivals) -> TableState:
    """Brings a dataset's table up to date with the deliveries that are found, and returns its new state."""
    folder = records.context.storage.folder(records.dataset.enriched)
    return change_table(folder, lambda table: _update(table, records, find_arrivals))


def _update(table: LakeTable, records: Records, find_arrivals: FindArrivals) -> TableState:
    old_outputs = find_old_outputs(table.folder)
    records = replace(records, dataset=with_stored_types(records.dataset, table.state, bool(old_outputs)))
    dataset, context = records.dataset, records.context
    is_first_run = not table.state.columns
    _start_if_unpublished(table, dataset)
    cause_to_wait = apply_erasures(table, dataset, context)
    arrivals = find_arrivals(table)  # after the table is opened, so that it knows of no delivery that they lack
    arrivals.old |= {output.name: output for output in old_outputs if output.marker}
    with_lost_discards = replace(dataset, discard=(*dataset.discard, *_lost_discards(table, arrivals, records)))
    ingestion = DatasetIngestion(with_lost_discards, table, arrivals, records, context, Attempts(dataset, table.folder))
    if is_first_run:
        take_names_out_of_old_records(ingestion)

    _pass_over_copied_files(ingestion)
    set_aside_reused_stamps(ingestion)
    note_holds(ingestion, [*_publish(ingestion, cause_to_wait), *erasure_holds(table, dataset)])
    note_waiting_ids(ingestion)
    settle_days(table, dataset, context.now)
    keep_up(table, dataset.delete_after_days, context.now, context.log)
    report(ingestion)
    if table.exists:
        move_old_outputs(ingestion, old_outputs)
    return table.state


def _start_if_unpublished(table: LakeTable, dataset: IngestDataset) -> None:
    """Starts afresh with a table that has had no rows yet, if the config has changed its shape."""
    state = table.state
    rule, columns = merge_rule(dataset), contract_columns(dataset.contract)
    own_columns = tuple(column for column in state.columns if column.name not in state.former_columns)
    if not table.exists and (state.rule, own_columns, state.rebuild) != (rule, columns, dataset.rebuild):
        table.files, table.state = {}, TableState(rule=rule, columns=columns, rebuild=dataset.rebuild, salt=state.salt)
        table.state.erasure, table.state.removals = state.erasure, state.removals
        table.state.personal_columns = list(dataset.contract.personal)
        note_earlier_names(table.state, dataset.contract)


def _lost_discards(table: LakeTable, arrivals: Arrivals, records: Records) -> list[str]:
    """Returns the deliveries that have left `discard` and can't be read any more. They stay discarded."""
    return [
        name
        for name, entry in table.state.deliveries.items()
        if entry.status == "discarded" and name not in records.dataset.discard
        if not (arrivals.whole_in_raw(name, entry) or name in arrivals.old or find_moved_output(records.error, name))
    ]


def _pass_over_copied_files(ingestion: DatasetIngestion) -> None:
    """Notes the new times of files that were written again with the same bytes, as when a lake is copied."""
    state = ingestion.table.state
    for name, entry in state.deliveries.items():
        raw = ingestion.arrivals.raw.get(name)
        if not (raw and entry.facts and entry.listing and raw.listing.digest == entry.listing.digest):
            continue
        if raw.listing == entry.listing or _has_same_bytes(raw, entry.facts.checksum, state):
            entry.listing, entry.marked_at = raw.listing, raw.marked_at


def _has_same_bytes(raw: RawDelivery, checksum: str, state: TableState) -> bool:
    try:
        return state.digest(sorted(checksums_by_name(raw.open()).values())) == checksum
    except ArchivedFileError:
        return True  # no one corrects a file into the archive
    except BadMarkerError:
        return False  # so that reading it again says what is wrong


def _publish(ingestion: DatasetIngestion, cause_to_wait: str) -> list[Hold]:
    """Does all that changes the table's rows, and returns what holds the table as a whole."""
    table, dataset = ingestion.table, ingestion.dataset
    try:
        if table.exists:
            others = (entry for name, entry in table.state.deliveries.items() if name != ingestion.arrivals.corrected)
            follow_contract(table, dataset, has_history=any(entry.status == "published" for entry in others))
        table.commit(ingestion.context.now)
        if cause_to_wait:
            raise HoldError(cause_to_wait)
        old = [] if table.exists else [name for name in _to_read(ingestion) if name in ingestion.arrivals.old]
        if old or table.state.migrated_files is not None:
            migrate(ingestion, old)
    except HoldError as hold:
        table.roll_back()
        return [Hold(cause=cause) for cause in dict.fromkeys((str(hold), cause_to_wait)) if cause]

    holds = _rebuild_if_needed(ingestion)
    if can_take_new_rows(table, dataset):
        publisher = Publisher(ingestion)
        publisher.publish(_to_read(ingestion), after_each_batch=publisher.commit)
        holds = _rebuild_if_needed(ingestion) if not holds or dataset.kind == "master" else holds
    return holds


def _rebuild_if_needed(ingestion: DatasetIngestion) -> list[Hold]:
    if not (ingestion.table.exists and (reason := reason_to_rebuild(ingestion))):
        ingestion.table.state.held_rebuild = None
        return []
    try:
        rebuild(ingestion, reason)
    except HoldError as hold:
        return [Hold(cause=str(hold))]
    return []


def _to_read(ingestion: DatasetIngestion) -> list[str]:
    """Returns the deliveries that are new, have changed, or may do better under a changed contract."""
    dataset, state, arrivals, now = ingestion.dataset, ingestion.table.state, ingestion.arrivals, ingestion.context.now
    settings = reading_settings(dataset)
    names: list[str] = []
    never_read = {name for name, entry in state.deliveries.items() if not entry.facts}
    for name in arrivals.raw.keys() | arrivals.old.keys() | never_read:
        if day_of(name) in state.settled_days:
            continue
        entry, stamp = state.deliveries.get(name), ingestion.stamp_of(name)
        if name in dataset.discard:
            state.deliveries.setdefault(name, LedgerEntry(stamp=stamp, marked_at=stamp))
        elif name in ingestion.unreadable:
            continue
        elif entry and entry.facts:
            if _is_worth_reading_again(ingestion, name, entry, settings):
                names.append(name)
        elif stamp > now + CLOCK_SKEW and dataset.hold.future and name not in dataset.accept:
            ingestion.unreadable[name] = (
                "It is stamped in the future (hold.future), and is published when that time comes. "
                "If the stamp is wrong, send it again, and list this one in `discard`."
            )
        else:
            names.append(name)
    return names


def _is_worth_reading_again(ingestion: DatasetIngestion, name: str, entry: LedgerEntry, settings: str) -> bool:
    assert entry.facts
    state, arrivals, is_published = ingestion.table.state, ingestion.arrivals, entry.status == "published"
    if arrivals.must_read_again(name, entry):
        return not (is_published and state.rule.key)  # that takes a rebuild
    is_outdated_snapshot = state.snapshot and entry.stamp < state.deliveries[state.snapshot].stamp
    if entry.facts.settings == settings or is_outdated_snapshot or arrivals.has_changed(name, entry):
        return False
    if not is_published:
        return bool(arrivals.whole_in_raw(name, entry) or name in arrivals.old)
    has_other_files = entry.facts.files_skipped and entry.facts.file_patterns != ingestion.dataset.files
    return bool(entry.facts.lost_something_whole or has_other_files) and bool(arrivals.whole_in_raw(name, entry))
