"""Chooses the folder that a run keeps its notes in.

A series is a stretch of runs that each build on the ones before. It has a folder of notes, named after the time at
which it began and the version of its query. A new series has no notes, so it starts with a whole copy. One begins when:

- The latest series is of another query. That is so too if the table has been switched back to an earlier one.
- The source has lost changes that it had, as when it is restored from a backup. No window would show that.
"""

from typing import Any

from pulumi_azure_native import datafactory as adf

from lakezone.components import FactoryDataset, RawDestination, activities
from lakezone.sources.copying.resources import children_of, list_if_exists
from lakezone.sources.databases.query import COUNT_COLUMN

from .connector import QUERY_TIMEOUT, TableConnector
from .table_values import table, time_text, where_changed

_ALL_SERIES = f"concat({table('folder')}, '/_copied/since')"
_LIST_SERIES, _FIND_LATER = "List the series", "Find later series"
_STAMP = "yyyyMMddHHmmss"
_NEW = f"concat(formatDateTime(utcNow(), '{_STAMP}'), '-', {table('version')})"
_LISTED = children_of(_LIST_SERIES)
_LAST = f"""last(if(empty({_LISTED}), json('[{{"name":""}}]'), {_LISTED})).name"""
_GOES_ON = f"and(endsWith({_LAST}, {table('version')}), empty(activity('{_FIND_LATER}').output.value))"


def notes_folder(*names: str) -> str:
    """Returns an expression for a folder of the run's series, given expressions for the names on the way there."""
    below = "".join(f", '/', {name}" for name in names)
    return f"concat({_ALL_SERIES}, '/', variables('series'){below})"


def find_series(raw: RawDestination) -> list[Any]:
    """Returns the activities that go on with the latest series if it is of this query, or else begin one."""
    listing = list_if_exists(_LIST_SERIES, raw.folder(_ALL_SERIES))
    # Data Lake lists names in order, but Data Factory doesn't promise to keep that.
    later = _filter(_FIND_LATER, listing, f"greater(item().name, {_LAST})")
    return [listing, later, activities.set_variable("Choose the series", "series", f"if({_GOES_ON}, {_LAST}, {_NEW})")]


def check_for_lost_changes(
    is_due: str, period_start: str, raw: RawDestination, connector: TableConnector, origin: FactoryDataset
) -> adf.IfConditionActivityArgs:
    """Returns the activity that begins a new series if the source has lost changes.

    It counts the rows that have changed in this period. Inserts and updates can only raise that count. So if it is
    below an earlier one, the lake has rows that the source has not. Deletes can lower it too, so a series lasts at
    least a day.
    """
    query = activities.expression(f"concat({table('count')}, {where_changed(period_start)})")
    count_rows = adf.LookupActivityArgs(
        type="Lookup",
        name="Count the changed rows",
        dataset=origin.reference(),
        source=connector.source(query, activities.expression("equals(1, 0)")),
        first_row_only=True,
        policy=adf.ActivityPolicyArgs(timeout=QUERY_TIMEOUT, retry=0),
    )
    count = f"string(activity('{count_rows.name}').output.firstRow.{COUNT_COLUMN})"
    counts = ("'counts'", time_text(period_start))
    listing = list_if_exists("List earlier counts", raw.folder(notes_folder(*counts)))
    is_higher = f"greater(int(item().name), int({count}))"
    higher = _filter("Find higher counts", listing, is_higher)
    is_young = f"greater({_LAST}, formatDateTime(addDays(utcNow(), -1), '{_STAMP}'))"
    goes_on = f"and({_GOES_ON}, or(empty(activity('{higher.name}').output.value), {is_young}))"
    return activities.only_if(
        "If changes are counted",
        f"and({is_due}, not(empty({table('count')})))",
        count_rows,
        listing,
        higher,
        activities.set_variable("Choose the series again", "series", f"if({goes_on}, {_LAST}, {_NEW})"),
        raw.write_note("Note the count", notes_folder(*counts, count, "pipeline().RunId")),
    )


def _filter(name: str, listing: adf.GetMetadataActivityArgs, condition: str) -> adf.FilterActivityArgs:
    items = activities.expression(children_of(str(listing.name)))
    return adf.FilterActivityArgs(type="Filter", name=name, items=items, condition=activities.expression(condition))
