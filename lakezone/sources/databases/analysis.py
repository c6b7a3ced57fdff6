"""What `diff` says about the pipelines of a source of tables."""

from collections.abc import Iterator
from typing import Any

from lakezone.analysis.diff.schedules import WindowSchedule, schedule_of
from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.analysis.extension import Analysis
from lakezone.core.facts import OwnerFacts
from lakezone.core.phrases import first_few
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.resource_types.data_factory import PIPELINE

from .model import DATASETS_PARAMETER, TABLES_VARIABLE

_MOST_WINDOWS_PASSED_OVER = 100


def copied_whole(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[str]:
    """Tells which tables the next run copies whole because they are new, or have a new query."""
    before = {(owner.zone, owner.owner): tables for owner, tables in _table_lists(base.graph)}
    for owner, tables in _table_lists(head.graph):
        known = {(table["folder"], table["version"]) for table in before.get((owner.zone, owner.owner), ())}
        if names := [table["name"] for table in tables if (table["folder"], table["version"]) not in known]:
            yield f"The next run of {owner.zone}/{owner.owner} copies these tables whole: {first_few(names)}."


def moved_tables(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange | str]:
    """Finds tables that move to a new trigger. That loses no row, but may leave them without new ones for a time."""
    now = head.read_at
    next_runs = {
        dataset: schedule.copied_until(now) + schedule.every + schedule.delay
        for _, schedule, datasets in _triggers(base.graph)
        for dataset in datasets
    }
    for trigger, schedule, datasets in _triggers(head.graph):
        moved = [dataset for dataset in datasets if dataset in next_runs]
        if trigger.urn in base.graph.by_urn or not moved:
            continue
        what = f"The schedule of {first_few(moved)} becomes {schedule}."
        if schedule.start > min(next_runs[dataset] for dataset in moved):
            harm = "No new row is copied until then."
        elif (windows := schedule.windows_due(now)) > _MOST_WINDOWS_PASSED_OVER:
            harm = f"No new row is copied until its {windows:,} past windows have been passed over, one at a time."
        else:
            yield f"{what} No row is lost, or counted twice."
            continue
        instead = f"Set `start` to a recent time, such as {now:%Y-%m-%d}. A new start loses no row."
        yield UnsafeChange(f"windows:{trigger.name}", f"{what} {harm}", instead, head.graph.zone_of(trigger))


def _table_lists(graph: Graph) -> Iterator[tuple[OwnerFacts, list[dict[str, Any]]]]:
    for pipeline in graph.of(PIPELINE.kind):
        tables = pipeline.known_items(f"variables.{TABLES_VARIABLE}.defaultValue")
        if tables and (owner := graph.owner_of(pipeline)):
            yield owner, tables


def _triggers(graph: Graph) -> Iterator[tuple[Resource, WindowSchedule, list[str]]]:
    """Yields each trigger of tables, with its schedule and the full name of each of its datasets."""
    for trigger in graph.of("lakezone:Trigger"):
        names = trigger.value(f"properties.pipeline.parameters.{DATASETS_PARAMETER}")
        if isinstance(names, str) and (schedule := schedule_of(trigger)) and (owner := graph.owner_of(trigger)):
            yield trigger, schedule, [f"{owner.zone}/{owner.owner}/{name}" for name in names.split(",")]


ANALYSIS = Analysis(change_checks=(copied_whole, moved_tables))
