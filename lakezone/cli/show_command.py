"""Defines `lakezone show`, which describes the tables of a lake on this machine."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from lakezone.processing.spec import GeneralCopy, IngestDataset, ProductDatasetSpec

from .dataset_names import DatasetKey, find_dataset
from .delivery_view import delivery_lines
from .lake_jobs import DEFAULT_LAKE, open_lake
from .options import AsJson, ConfigDir, LakeDir, Stack
from .output import FINDING, count, print_json, print_lines
from .process_command import reporting_processing_errors, require_processing

if TYPE_CHECKING:
    from lakezone.processing.summary import TableSummary

_PREVIEW_ROWS = 20
_CELL_WIDTH = 32


def show(
    dataset: Annotated[str | None, typer.Argument(metavar="[[ZONE/]OWNER/DATASET]", show_default="all")] = None,
    lake: LakeDir = DEFAULT_LAKE,
    stack: Stack = "dev",
    config: ConfigDir = None,
    as_json: AsJson = False,
) -> None:
    """Show each table's rows and freshness, and what is held or rejected. Exits 1 if anything is held or stale."""
    require_processing()
    from lakezone.processing.summary import summarize

    with reporting_processing_errors():
        jobs = open_lake(lake, stack, config)
        known: list[tuple[DatasetKey, IngestDataset | ProductDatasetSpec | GeneralCopy]] = []
        for spec in jobs.specs:
            for work in spec.datasets:
                known.append(((spec.zone, spec.owner, work.name), work))
                if isinstance(work, IngestDataset) and work.general_copy:
                    known.append(((spec.zone, spec.owner, f"{work.name}:general"), work.general_copy))
        wanted = dataset and find_dataset(dataset, {key for key, _ in known}, "dataset that has a table")
        summaries = [
            summarize("/".join(key), work, jobs.lake, datetime.now(UTC), _PREVIEW_ROWS if wanted else 0)
            for key, work in known
            if not wanted or key == wanted
        ]
    if as_json:
        print_json({"datasets": [asdict(summary) for summary in summaries]})
    else:
        print_lines(
            [line for summary in summaries for line in _lines(summary)]
            or ["No active owner has a dataset with a contract or SQL."]
        )
    if any(summary.held or summary.stale for summary in summaries):
        raise typer.Exit(FINDING)


def _lines(summary: "TableSummary") -> list[str]:
    if summary.rows is None:
        lines = [f"{summary.dataset}: no table yet."]
    else:
        lines = [f"{summary.dataset}: {count(summary.rows, 'row')}, as of {summary.as_of or 'no delivery'}."]
    details = [summary.stale] if summary.stale else []
    details += [f"{hold['delivery'] or 'The table'} is held. {hold['cause']}" for hold in summary.held]
    if summary.unread:
        details.append(f"{count(len(summary.unread), 'delivery')} not read yet: use `lakezone run`.")
    if summary.keys_with_rejected_change:
        details.append(f"The latest change was rejected for {count(summary.keys_with_rejected_change, 'key')}.")
    if summary.rows_rejected or summary.files_rejected:
        rejected = f"{count(summary.rows_rejected, 'row')} and {count(summary.files_rejected, 'file')}"
        details.append(f"Rejected so far: {rejected}.")
    for record in summary.latest_records:
        counts, *reasons = delivery_lines(record)
        details += [f"{record['delivery']}: {counts}", *(f"  {line.strip()}" for line in reasons)]
    return [*lines, *(f"  {line}" for line in details), *_preview_lines(summary)]


def _preview_lines(summary: "TableSummary") -> list[str]:
    if not summary.first_rows:
        return []
    header = [column["name"] for column in summary.columns]
    rows = [[_shortened(value or "") for value in row] for row in (header, *summary.first_rows)]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    more = (summary.rows or 0) - len(summary.first_rows)
    return ["", *lines, *([f"  and {count(more, 'more row')}"] if more else [])]


def _shortened(text: str) -> str:
    return text if len(text) <= _CELL_WIDTH else f"{text[: _CELL_WIDTH - 3]}..."
