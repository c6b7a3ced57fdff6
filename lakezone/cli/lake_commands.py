"""Defines `lakezone deliver` and `lakezone run`, which feed a lake on this machine and run the jobs on it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from lakezone.core.problems import quoted
from lakezone.processing.errors import ProcessingError
from lakezone.processing.job_log import ERASURE, GENERAL_COPY, DatasetLog, Event
from lakezone.processing.spec import IngestDataset, IntegrationSpec

from .dataset_names import find_dataset
from .delivery_view import delivery_lines
from .lake_jobs import DEFAULT_LAKE, LakeJobs, open_lake
from .options import AsJson, ConfigDir, LakeDir, Stack
from .output import BAD_INPUT, FINDING, count, print_json, print_lines, refuse
from .process_command import reporting_processing_errors, require_processing
from .progress import working

_FINDINGS = ("rejected", "held", "stale", "stray", "waiting", "missed")


def deliver(
    dataset: Annotated[str, typer.Argument(metavar="[ZONE/]OWNER/DATASET")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, archives, or folders of them.")],
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Its stamp, such as 2027-01-03T00:00:00Z.", show_default="now")
    ] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="The files have every row of the source, so the keys they lack are deleted.")
    ] = False,
    lake: LakeDir = DEFAULT_LAKE,
    stack: Stack = "dev",
    config: ConfigDir = None,
    as_json: AsJson = False,
) -> None:
    """Land files in the raw layer of a lake on this machine, as one finished delivery."""
    require_processing()
    from lakezone.processing.local_lake import land_delivery

    stamp = None if at is None else _parse_stamp(at)
    with reporting_processing_errors():
        jobs = open_lake(lake, stack, config, must_exist=False)
        known = {
            (zone.name, owner.name, model.name): (zone, owner, model)
            for zone in jobs.estate.zones
            for owner in zone.owners
            for model in owner.datasets
        }
        key = find_dataset(dataset, known, "integration's dataset")
        zone, owner, model = known[key]
        landing, kept = owner.layer(owner.landing_layer), owner.deliveries
        account = next(account for account in zone.accounts if account.kind == landing.account)
        raw, moved_to = (jobs.lake.folder(account.url(owned.container, model.folder)) for owned in (landing, kept))
        is_stream = landing.layer == "stream"
        if whole:
            _check_can_be_whole(key, is_stream, jobs)
        name = land_delivery(raw, files, stamp, is_stream, moved_to, is_whole=whole)
    if as_json:
        print_json({"dataset": "/".join(key), "delivery": name, "path": raw.url(name)})
    else:
        no_contract = [] if model.config.contract else ["It has no contract, so it goes no further than raw."]
        print_lines([f"Delivered {name} to {'/'.join(key)}.", *no_contract])


def _check_can_be_whole(key: tuple[str, ...], is_stream: bool, jobs: LakeJobs) -> None:
    dataset = _validated_datasets(jobs).get(key)
    if is_stream:
        refuse("--whole does not apply to a stream, whose deliveries have no marker.")
    if not dataset or (dataset.kind != "master" and not (dataset.contract.primary_key or dataset.view)):
        refuse(f"--whole needs a contract with a primary key, and {'/'.join(key)} has none.")


def _validated_datasets(jobs: LakeJobs) -> dict[tuple[str, ...], IngestDataset]:
    return {
        (spec.zone, spec.owner, dataset.name): dataset
        for spec in jobs.specs
        if isinstance(spec, IntegrationSpec)
        for dataset in spec.datasets
    }


def _parse_stamp(text: str) -> datetime:
    try:
        stamp = datetime.fromisoformat(text.strip().upper())
        stamp = stamp.astimezone(UTC) if stamp.tzinfo else stamp.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        stamp = None
    if not stamp or stamp.year < 1000:
        refuse(f"--at {quoted(text)} is no time: write it as 2027-01-03 or 2027-01-03T00:00:00Z.")
    return stamp


def run(lake: LakeDir = DEFAULT_LAKE, stack: Stack = "dev", config: ConfigDir = None, as_json: AsJson = False) -> None:
    """Run every job on a lake on this machine. Exits 1 if anything is rejected, held, waiting or out of place."""
    require_processing()
    from lakezone.processing.copies.local_containers import remove_revoked_containers
    from lakezone.processing.local_run import run_jobs

    events: list[Event] = []

    def collect(event: Event, error: Exception | None) -> None:
        if error:  # whoever runs this holds the data, so may see what the job's log leaves out
            event["detail"] = error.detail if isinstance(error, ProcessingError) else str(error)
        events.append(event)

    with reporting_processing_errors():
        jobs = open_lake(lake, stack, config)
        for zone in jobs.estate.zones:
            for container in remove_revoked_containers(jobs.lake, lake / zone.name, jobs.specs):
                DatasetLog(zone.name, "", "", collect).event("copy_removed", to=str(container))
        with working("Running the jobs") as set_text:
            run_jobs(jobs.specs, jobs.lake, collect, lambda spec: set_text(f"Running {spec.zone}/{spec.owner}'s job"))
        _add_records(events, jobs)
    if as_json:
        print_json({"events": events})
    else:
        print_lines([line for event in events for line in _event_lines(event)] or ["No job had anything to report."])
    if any(event["lakezone"] == "failed" for event in events):
        raise typer.Exit(BAD_INPUT)
    if any(map(_is_finding, events)):
        raise typer.Exit(FINDING)


def _is_finding(event: Event) -> bool:
    return event["lakezone"] in _FINDINGS or (event["lakezone"] == "backlog" and event["deliveries"] > 0)


def _add_records(events: list[Event], jobs: LakeJobs) -> None:
    datasets = _validated_datasets(jobs)
    for event in events:
        if event["lakezone"] == "processed":
            dataset = datasets[event["zone"], event["owner"], event["dataset"]]
            event["record"] = jobs.read_record(dataset, event["delivery"])


def _event_lines(event: Event) -> list[str]:
    subject = "/".join(filter(None, (event["zone"], event["owner"], event["dataset"])))
    first, *details = _describe(event) or [""]
    return [f"{subject}: {first}", *(f"  {line.strip()}" for line in details)] if first else []


def _describe(event: dict[str, Any]) -> list[str]:
    delivery = event.get("delivery")
    match event["lakezone"]:
        case "processed":
            counts, *details = delivery_lines(event["record"])
            return [f"{delivery}: {counts}", *details]
        case "held" if delivery in (GENERAL_COPY, ERASURE):
            return [event["cause"]]
        case "held":
            return [f"{delivery or 'The table'} is held. {event['cause']}"]
        case "waiting" if event["reason"] == "ids_in_doubt":
            return [event["cause"]]
        case "waiting":
            return [f"It is waiting. {event['cause']}"]
        case "stale" | "stray":
            return [event["cause"]]
        case "missed":
            return [f"{delivery}: {event['cause']}"]
        case "failed":
            return [f"{delivery or 'It'} failed. {event['cause']}", *event["detail"].splitlines()]
        case "interrupted":
            return [f"Another run began {delivery}, and has not finished it."]
        case "backlog" if event["deliveries"]:
            return [f"{count(event['deliveries'], 'delivery')} waiting, for up to {event['oldest_hours']} hours."]
        case "rebuilt":
            return [f"Rebuilt the table, since {event['cause']}."]
        case "migrated":
            superseded = count(event.get("rows_superseded", 0), "row")
            return [f"Made a table of {count(event['deliveries'], 'old output')}, with {superseded} superseded."]
        case "expired" if not event["rows"]:
            return [f"Deleted {count(event['files'], 'old file')}."]
        case "expired":
            return [f"Deleted {count(event['rows'], 'expired row')} and {count(event['files'], 'old file')}."]
        case "transformed":
            return [f"Ran the SQL on {event['engine']}."]
        case "masked":
            return [f"The general copy has {count(event['rows'], 'row')}."]
        case "erased":
            people = "1 more person" if event["people"] == 1 else f"{event['people']} more people"
            return [f"Erased {people}, with {count(event['rows'], 'row')}. The receipt is {event['receipt']}."]
        case "emptied":
            return [f"Emptied the table of its {count(event['rows'], 'row')}. {event['cause']}"]
        case "copied":
            return [f"Copied the table to {event['to']}."]
        case "copy_removed":
            return [f"Deleted {event['to']}, which the config no longer has."]
        case "status":
            return [
                f"The table has {count(event['rows'], 'row')}." if event["rows"] is not None else "It has no table yet."
            ]
    return []
