"""Sums up a dataset's table for `lakezone show`. It only reads."""

from dataclasses import dataclass, field
from datetime import datetime

from .database import identifier
from .ingest.raw_layout import find_in_raw
from .ingest.reading import DeliveryRecord
from .ingest.records import read_record
from .ingest.reports import staleness
from .spec import GeneralCopy, IngestDataset, ProductDatasetSpec
from .storage.client import StorageClient
from .tables.key_notes import count_keys_with_rejected_change
from .tables.table import LakeTable, open_table

_RECORDS_SHOWN = 5


@dataclass
class TableSummary:
    dataset: str
    path: str
    rows: int | None  # None if there is no table
    as_of: str | None  # the stamp of the last delivery that was published, or the time of a product's result
    columns: list[dict[str, str]]
    held: list[dict[str, str]]  # each has a delivery and a cause
    first_rows: list[tuple[str | None, ...]]  # as text
    stale: str = ""
    unread: list[str] = field(default_factory=list)  # the finished deliveries that no run has seen
    rows_rejected: int = 0
    files_rejected: int = 0
    keys_with_rejected_change: int = 0
    latest_records: list[DeliveryRecord] = field(default_factory=list)  # of those with something rejected or skipped


def summarize(
    name: str,
    dataset: IngestDataset | ProductDatasetSpec | GeneralCopy,
    storage: StorageClient,
    now: datetime,
    preview_rows: int,
) -> TableSummary:
    match dataset:
        case IngestDataset(enriched=url) | ProductDatasetSpec(curated=url) | GeneralCopy(url=url):
            folder = storage.folder(url)
    with open_table(folder) as table:
        state = table.state
        as_of = state.made_at or state.last_delivery
        summary = TableSummary(
            dataset=name,
            path=folder.url(),
            rows=table.row_count if table.exists else None,
            as_of=f"{as_of:%Y-%m-%dT%H:%M:%SZ}" if as_of else None,
            columns=[column._asdict() for column in state.columns],
            held=[hold.model_dump() for hold in state.holds],
            first_rows=_first_rows(table, preview_rows) if preview_rows and table.files else [],
        )
        if isinstance(dataset, IngestDataset):
            _add_deliveries(summary, table, dataset, storage, now)
        return summary


def _first_rows(table: LakeTable, limit: int) -> list[tuple[str | None, ...]]:
    columns = table.state.columns
    texts = ", ".join(f"{identifier(column.name)}::VARCHAR" for column in columns)
    order = f"ORDER BY {', '.join(map(identifier, key))}" if (key := table.state.rule.key) else ""
    rows = f"FROM ({table.rows().typed_sql(table.sql, columns)}) {order} LIMIT {limit}"
    return table.sql.database.execute(f"SELECT {texts} FROM ({rows})").fetchall()


def _add_deliveries(
    summary: TableSummary, table: LakeTable, dataset: IngestDataset, storage: StorageClient, now: datetime
) -> None:
    state = table.state
    summary.stale = staleness(state, dataset.contract.max_age_seconds, now)
    in_raw = find_in_raw(storage.folder(dataset.source), state, dataset.stream).raw
    summary.unread = sorted(in_raw.keys() - state.deliveries.keys() - {hold.delivery for hold in state.holds})
    summary.keys_with_rejected_change = count_keys_with_rejected_change(table)
    summary.rows_rejected = sum(day.rows_rejected for day in state.settled_days.values())
    summary.files_rejected = sum(day.files_rejected for day in state.settled_days.values())
    incomplete: list[str] = []
    for name, entry in state.in_order():
        if (facts := entry.facts) and entry.status != "discarded":
            summary.rows_rejected += facts.rows_read - facts.rows_accepted
            summary.files_rejected += facts.files_rejected
            if facts.rows_read > facts.rows_accepted or facts.files_rejected or facts.files_skipped:
                incomplete.append(name)
    records = (read_record(dataset, name, storage) for name in incomplete[-_RECORDS_SHOWN:])
    summary.latest_records = [record for record in records if record]
