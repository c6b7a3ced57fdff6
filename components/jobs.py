"""A zone's Container Apps environment, and a job in it for each owner that has work."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pulumi
from pulumi_azure_native import app

from lakezone.core.resource_id import ResourceId
from lakezone.model.jobs import JobModel
from lakezone.model.roles import IMAGE_ROLES, job_runner_role

from .base import Component
from .monitoring import send_logs
from .references import OwnerRef, PrincipalRef, Resources, ZoneRef
from .roles import assign_role, define_role, wait_for_roles

JOB_HOURS = 6
_PROFILE = "Consumption"


@dataclass(frozen=True)
class JobRef:
    id: pulumi.Input[str]
    start_role: pulumi.Resource | None  # lets the owner's identity start it. A job with a schedule needs none
    environment: pulumi.CustomResource


@dataclass(frozen=True)
class JobsArgs:
    zone: ZoneRef
    # That of the account that holds tables. A job waits for it, so that no rule deletes files of the job's tables.
    lifecycle_policy: pulumi.Resource | None
    copy_grants: Mapping[str, Resources]  # what lets a job write its copies for consumers, by the owner's key
    key_grants: Mapping[str, Resources]  # what lets it read the secret keys in its zone's vault, likewise


class Jobs(Component):
    def __init__(self, name: str, args: JobsArgs, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("Jobs", name, opts)
        self._zone = zone = args.zone
        resource_group = zone.resource_group
        self._environment = app.ManagedEnvironment(
            name,
            environment_name=resource_group.names.job_environment(),
            vnet_configuration=app.VnetConfigurationArgs(
                internal=True, infrastructure_subnet_id=zone.network.jobs_subnet_id
            ),
            infrastructure_resource_group=resource_group.names.jobs_resource_group(),
            public_network_access="Disabled",
            workload_profiles=[app.WorkloadProfileArgs(name=_PROFILE, workload_profile_type=_PROFILE)],
            # Logs go through a diagnostic setting, since the log workspace takes no shared key.
            app_logs_configuration=app.AppLogsConfigurationArgs(destination="azure-monitor"),
            opts=self.child(depends_on=zone.network.changes.last),
            **resource_group.placement(),
        )
        zone.network.changes.add(self._environment)
        logs = ("ContainerAppConsoleLogs", "ContainerAppSystemLogs")
        send_logs(f"{name}/jobs", zone.shared.monitoring, self._environment.id, logs, self.child())

        runner_role = job_runner_role(resource_group.names)
        has_pipelines = any(model.pipeline for model in zone.model.jobs)
        role_is_defined = [define_role(name, runner_role, resource_group, self)] if has_pipelines else []
        ready = [*self._allow_pulling(name), *([args.lifecycle_policy] if args.lifecycle_policy else [])]
        self.by_owner: dict[str, JobRef] = {}
        for model in zone.model.jobs:
            key, owner = model.owner.key, zone.owners[model.owner.key]
            grants = [*args.copy_grants.get(key, ()), *args.key_grants.get(key, ())]
            job, start_role = self._job(model, owner, [*ready, *grants]), None
            if model.pipeline:
                after_role = owner.component.child(depends_on=role_is_defined)
                start_role = assign_role(key, resource_group, job, runner_role, _own_identity(owner), after_role)
            self.by_owner[key] = JobRef(job.id, start_role, self._environment)
        self.register_outputs({})

    def _allow_pulling(self, name: str) -> Resources:
        """Lets each job pull the image, and returns what a job waits for. Azure tries the pull when it creates one."""
        zone = self._zone
        if not (registry_id := ResourceId.parse(zone.model.processing.registry_id)):
            return []
        provider = zone.shared.providers.provider(registry_id.subscription_id, zone.model.site.subscription_id)
        owners = [zone.owners[job.owner.key] for job in zone.model.jobs]
        assignments = [
            assign_role(
                owner.model.key,
                zone.resource_group,
                registry_id,
                role,
                _own_identity(owner),
                owner.component.child(provider=provider),
            )
            for owner in owners
            for role in IMAGE_ROLES
        ]
        return [wait_for_roles(f"{name}/image-grants", assignments, self)]

    def _job(self, model: JobModel, owner: OwnerRef, after: Resources) -> app.Job:
        settings, identity = self._zone.model.processing, owner.identity
        assert identity and settings.image
        registry = app.RegistryCredentialsArgs(server=settings.image.partition("/")[0], identity=identity.id)
        container = app.ContainerArgs(
            name="lakezone",
            image=settings.image,
            resources=app.ContainerResourcesArgs(cpu=settings.cpus, memory=f"{2 * settings.cpus}Gi"),
            env=[
                app.EnvironmentVarArgs(name="AZURE_CLIENT_ID", value=identity.client_id),
                app.EnvironmentVarArgs(name="LAKEZONE_SPEC", value=model.spec),
            ],
        )
        return app.Job(
            owner.model.key if model.pipeline else f"{owner.model.key}/retention",
            job_name=model.name,
            environment_id=self._environment.id,
            workload_profile_name=_PROFILE,
            identity=app.ManagedServiceIdentityArgs(type="UserAssigned", user_assigned_identities=[identity.id]),
            configuration=app.JobConfigurationArgs(
                **_trigger(model),
                replica_timeout=JOB_HOURS * 3600,
                replica_retry_limit=0,  # the next run takes up what this one left
                registries=[registry] if settings.registry_id else None,
            ),
            template=app.JobTemplateArgs(containers=[container]),
            opts=owner.component.child(depends_on=list(after)),
            **self._zone.resource_group.placement(),
        )


def _trigger(model: JobModel) -> dict[str, Any]:
    """Returns the settings that say what starts a job: its pipeline, or else a daily schedule."""
    if model.pipeline:
        manual = app.JobConfigurationManualTriggerConfigArgs(parallelism=1, replica_completion_count=1)
        return {"trigger_type": "Manual", "manual_trigger_config": manual}
    schedule = app.JobConfigurationScheduleTriggerConfigArgs(
        cron_expression=model.daily_schedule, parallelism=1, replica_completion_count=1
    )
    return {"trigger_type": "Schedule", "schedule_trigger_config": schedule}


def _own_identity(owner: OwnerRef) -> PrincipalRef:
    assert owner.identity
    return PrincipalRef("itself", owner.identity.principal_id)
