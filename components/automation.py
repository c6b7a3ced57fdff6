"""What runs in a zone's factory, owner by owner, and the alerts that tell each owner of trouble.

Triggers wait for their owner's memberships. An identity that signs in before it has them goes without for a day.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pulumi

from lakezone.config.secrets import Secrets
from lakezone.model.job_alerts import job_alerts
from lakezone.model.jobs import JobModel
from lakezone.model.roles import run_reader_role

from .alerts import AlertRules, metric_criterion
from .ingestion import Ingestion, IngestionArgs
from .jobs import JobRef
from .pipelines import triggers
from .pipelines.job_pipeline import job_pipeline
from .pipelines.objects import FactoryObjects
from .pipelines.start_pipeline import start_pipeline
from .references import OwnerRef, PrincipalRef, Resources, ZoneRef
from .roles import assign_role, define_role, wait_for_roles
from .services import Connections, EstateRef


@dataclass(frozen=True)
class AutomationArgs:
    zone: ZoneRef
    estate: EstateRef
    jobs: Mapping[str, JobRef]  # by the owner's key
    factory_endpoints: Resources
    connections: Sequence[Connections]  # of the zone's services
    secrets: Secrets
    shared_keys: Mapping[str, Resources]  # what lets a job read a key in another zone's vault, by the owner's key


def automate_zone(args: AutomationArgs) -> None:
    """Creates each owner's pipelines, triggers and alerts."""
    zone = args.zone
    may_list_runs = [_allow_listing_runs(zone)] if any(job.pipeline for job in zone.model.jobs) else []
    for owner in zone.owners.values():
        model = owner.model
        if not model.identity or not zone.model.has_work(model):
            continue
        job = zone.model.job_of(model)
        if job and not job.pipeline:
            _alert_on_failed_retention(zone, owner, args.jobs[model.key])
            continue
        objects = FactoryObjects.for_owner(zone.factory, owner)
        ready = [*args.factory_endpoints, *owner.folders, *args.estate.memberships[model.identity.principal]]
        if model.sources_with_pipelines:
            identity = args.estate.members[model.identity.principal]
            secret = args.secrets.get((model.zone, model.name))
            Ingestion(model.key, IngestionArgs(zone, model, identity, objects, secret, ready), owner.component.child())
        if job:
            _run_job(args, job, objects, [*ready, *may_list_runs, *args.shared_keys.get(model.key, ())])
        if not objects.pipeline_names:  # a source that has no dataset yet
            continue

        to_owner = _rules_for_owner(zone, owner)
        _alert_on_failed_runs(zone, owner, objects, to_owner)
        if job:
            _alert_on_job_logs(zone, owner, job, args.jobs[model.key], to_owner)


def _allow_listing_runs(zone: ZoneRef) -> pulumi.Resource:
    """Gives the factory the role to see which of its runs are queued, and waits for it to take effect."""
    factory, role = zone.factory, run_reader_role(zone.resource_group.names)
    opts = factory.component.child(depends_on=[define_role(zone.name, role, zone.resource_group, factory.component)])
    itself = PrincipalRef("itself", factory.principal_id)
    assignment = assign_role(zone.name, zone.resource_group, factory.resource, role, itself, opts)
    return wait_for_roles(f"{zone.name}/run-reader-grant", [assignment], factory.component)


def _run_job(args: AutomationArgs, job: JobModel, objects: FactoryObjects, ready: Resources) -> None:
    key = job.owner.key
    start_role = args.jobs[key].start_role
    assert job.pipeline and start_role
    support = [connection.job_support[key] for connection in args.connections if key in connection.job_support]
    ready = [*ready, start_role, *(resource for part in support for resource in part.ready)]

    pipeline = job_pipeline(objects, job.pipeline, args.jobs[key].id, support)
    starter = start_pipeline(objects, job.pipeline, pipeline)
    objects.trigger(f"{job.pipeline}__sweep", triggers.every(starter, job.sweep_minutes, job.sweep_start_minute), ready)
    for event in job.events:
        on_event = triggers.on_event(starter, args.zone.accounts[event.account].resource.id, event)
        objects.trigger(f"{job.pipeline}__{event.name}", on_event, ready)


def _rules_for_owner(zone: ZoneRef, owner: OwnerRef) -> AlertRules:
    model = owner.model
    return AlertRules(zone.resource_group, (model.kind, model.name), [model.contact], owner.component)


def _alert_on_failed_retention(zone: ZoneRef, owner: OwnerRef, job: JobRef) -> None:
    """Watches a retired owner's job itself, since no pipeline fails when it does."""
    failed = metric_criterion("Executions", "Total", "GreaterThan", 0, state=["Failed"])
    description = f"The job that deletes the old data of {owner.model.name}, which is retired, failed."
    _rules_for_owner(zone, owner).on_metric(("retention-failed",), description, job.id, failed)


def _alert_on_failed_runs(zone: ZoneRef, owner: OwnerRef, objects: FactoryObjects, to_owner: AlertRules) -> None:
    watched = (
        ("pipeline", "PipelineFailedRuns", objects.pipeline_names),
        ("trigger", "TriggerFailedRuns", objects.trigger_names),
    )
    for noun, metric, names in watched:
        if names:
            failed = metric_criterion(metric, "Total", "GreaterThan", 0, Name=names)
            description = f"A {noun} of {owner.model.name} failed."
            to_owner.on_metric((f"{noun}-failed",), description, zone.factory.resource.id, failed)


def _alert_on_job_logs(zone: ZoneRef, owner: OwnerRef, job: JobModel, job_ref: JobRef, to_owner: AlertRules) -> None:
    for mailing in job_alerts(job):
        rules = to_owner
        if mailing.curators_of:
            subject = (owner.model.kind, owner.model.name, "curators", mailing.curators_of)
            rules = AlertRules(zone.resource_group, subject, mailing.addresses, owner.component)
        for alert in mailing.alerts:
            rules.on_logs(alert, [job_ref.environment])
