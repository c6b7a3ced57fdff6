"""The log queries about a zone's jobs. A job logs each event as one line of JSON, whose key `lakezone` names it.

A job logs a condition that lasts, such as a hold, again on every run. Like the other queries, these hold only
generated names, so a dataset is named by a hash.
"""

import hashlib
import json

from .jobs import JobModel
from .log_queries import LogAlert, kql_list, log_table

# Azure offers no window between six hours and a day.
_LONGEST_SWEEP_FOR_SIX_HOURS = 120

# Columns that are read from an event. An alert is split by some of them, so none is left empty.
_DELIVERY = 'Delivery = coalesce(tostring(Event.delivery), "the whole table")'
_STRAY_PLACE = 'Dataset = coalesce(Dataset, "no dataset"), Layer = tostring(Event.layer)'
_AWAITED_INPUT = 'Input = tostring(Event["input"]), Reason = tostring(Event.reason)'
_CAUSE = "Cause = tostring(Event.cause)"


def _events(jobs: str, *kinds: str) -> str:
    """Returns the start of a query of some kinds of event. `jobs` is a condition on a log line. It ends in a pipe."""
    return f"""{log_table("ContainerAppConsoleLogs")}
| where {jobs}
| extend Event = parse_json(Log)
| extend Dataset = tostring(Event.dataset)
| where tostring(Event.lakezone) in {kql_list(kinds)}
| """


def _job_events(job: JobModel, kind: str) -> str:
    return _events(f"JobName == {json.dumps(job.name)}", kind)


def _dataset_events(job: JobModel, kind: str, datasets: list[str]) -> str:
    hashes = (hashlib.sha256(name.encode()).hexdigest() for name in datasets)
    return _job_events(job, kind) + f"where hash_sha256(Dataset) in {kql_list(hashes)}\n| "


def _lasting(job: JobModel, key: str, description: str, events: str, once_for_each: tuple[str, ...]) -> LogAlert:
    """Returns the alert for a condition that the job logs on every run while it lasts.

    The window is at least twice the time between sweeps, so the alert stays open from one run to the next, and
    nobody is mailed again.
    """
    window = "PT6H" if job.sweep_minutes <= _LONGEST_SWEEP_FOR_SIX_HOURS else "P1D"
    columns = ", ".join(dict.fromkeys((*once_for_each, "Cause")))
    query = f"{events}\n| distinct {columns}"
    return LogAlert(key, description, query, severity=2, window=window, once_for_each=once_for_each)


def rejections(job: JobModel, datasets: list[str]) -> LogAlert:
    """Returns the alert for rows or files of these datasets that the job rejects."""
    return LogAlert(
        "rejected",
        f"Rows or files of {', '.join(datasets)} were rejected. They are in the error layer, with the reasons.",
        _dataset_events(job, "rejected", datasets)
        + 'project TimeGenerated, Dataset, Delivery = tostring(Event.delivery), Rows = tolong(Event["rows"])',
        severity=2,
    )


def missed(job: JobModel, datasets: list[str]) -> LogAlert:
    """Returns the alert for rows or files that the source of one of these datasets had, and its windows missed."""
    return LogAlert(
        "missed",
        "A source had rows or files that its schedule did not bring. The query's results say how many, and what to do.",
        _dataset_events(job, "missed", datasets)
        + f"project TimeGenerated, Dataset, Delivery = tostring(Event.delivery), {_CAUSE}",
        severity=2,
    )


def backlog(job: JobModel) -> LogAlert:
    """Returns the alert for deliveries that are waiting, or for a job that has not reported for a day."""
    return LogAlert(
        "backlog",
        "Deliveries are waiting to be validated, or the job has not finished a run for a day.",
        _job_events(job, "backlog") + "extend Deliveries = tolong(Event.deliveries) "
        "| summarize arg_max(TimeGenerated, Deliveries) by Dataset "
        "| summarize Reports = count(), Waiting = sum(Deliveries) | where Reports == 0 or Waiting > 0",
        severity=2,
        every="PT6H",
        window="P1D",
    )


def held(job: JobModel, datasets: list[str]) -> LogAlert:
    """Returns the alert for each delivery, or whole table, of these datasets that the job holds."""
    description = "A delivery is held, so its table lacks it. The query's results say why, and how to end the hold."
    events = _dataset_events(job, "held", datasets) + f"extend {_DELIVERY}, {_CAUSE}"
    return _lasting(job, "held", description, events, ("Dataset", "Delivery"))


def stale(job: JobModel, datasets: list[str]) -> LogAlert:
    """Returns the alert for each of these datasets that has had no delivery in the time that its contract allows."""
    description = "A dataset has had no delivery within the freshness that its contract promises."
    return _lasting(
        job, "stale", description, _dataset_events(job, "stale", datasets) + f"extend {_CAUSE}", ("Dataset",)
    )


def strays(job: JobModel) -> LogAlert:
    """Returns the alert for data that has arrived where the job doesn't read it.

    Only its cause tells one stray from another. One in a write-once folder stays for good, and must not hide the next.
    """
    description = "Data has arrived in a place that no dataset reads, so it is in no table."
    events = _job_events(job, "stray") + f"extend {_STRAY_PLACE}, {_CAUSE}"
    return _lasting(job, "stray", description, events, ("Dataset", "Layer", "Cause"))


def waiting(job: JobModel) -> LogAlert:
    """Returns the alert for each input that a product's dataset waits for."""
    description = "A dataset is not being updated, because one of its inputs is held or has never arrived."
    events = _job_events(job, "waiting") + f"extend {_AWAITED_INPUT}, {_CAUSE}"
    return _lasting(job, "waiting", description, events, ("Dataset", "Input", "Reason"))


def table_views(job_environment: str) -> dict[str, str]:
    """Returns the workbook's queries about the tables of the zone whose jobs run in this environment, by title."""

    def events(*kinds: str) -> str:
        in_this_zone = f"_ResourceId endswith {json.dumps(f'/{job_environment}')}"
        return _events(in_this_zone, *kinds) + "extend Owner = tostring(Event.owner)\n| "

    def lasting(kind: str, columns: str, by: str) -> str:
        return events(kind) + (
            f"extend {columns}, LastSeen = TimeGenerated\n"
            f"| summarize FirstSeen = min(TimeGenerated), arg_max(LastSeen, Cause) by {by}\n"
            "| order by LastSeen desc"
        )

    return {
        "Tables": events("status") + "summarize arg_max(TimeGenerated, Event) by Owner, Dataset, JobName\n"
        '| project Owner, Dataset, Rows = tolong(Event["rows"]), Held = tolong(Event.held),\n'
        "    LastDelivery = todatetime(Event.last_delivery), LastRun = TimeGenerated\n"
        "| order by Held desc, Owner asc, Dataset asc",
        "Held deliveries": lasting("held", f"{_DELIVERY}, {_CAUSE}", "Owner, Dataset, Delivery"),
        "Stale datasets": lasting("stale", _CAUSE, "Owner, Dataset"),
        "Waiting products": lasting("waiting", f"{_AWAITED_INPUT}, {_CAUSE}", "Owner, Dataset, Input, Reason"),
        "Stray data": events("stray") + f"extend {_STRAY_PLACE}, {_CAUSE}\n"
        "| summarize FirstSeen = min(TimeGenerated), LastSeen = max(TimeGenerated) by Owner, Dataset, Layer, Cause\n"
        "| order by LastSeen desc",
        "Rebuilds, migrations, erasures and expired data": events("rebuilt", "migrated", "expired", "erased", "emptied")
        + "project Time = TimeGenerated, Owner, Dataset, What = tostring(Event.lakezone),\n"
        '    Rows = tolong(Event["rows"]), Files = tolong(Event.files), People = tolong(Event.people),\n'
        f"    {_CAUSE}\n"
        "| order by Time desc",
    }
