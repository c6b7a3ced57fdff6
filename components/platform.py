"""One environment: its zones, and what they share."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pulumi

from lakezone.core.facts import PlatformFacts
from lakezone.model.estate import Estate
from lakezone.model.manual_steps import manual_steps
from lakezone.model.roles import GrantScope
from lakezone.providers.removal_guard import RemovalGuard

from .automation import AutomationArgs, automate_zone
from .base import Component
from .dependency_chain import DependencyChain
from .deploying_principal import find_deploying_principal
from .directory import Directory, DirectoryArgs
from .memberships import Memberships, MembershipsArgs
from .monitoring import Monitoring, MonitoringArgs
from .references import SharedRef
from .resource_group import ResourceGroupScope
from .roles import Roles, RolesArgs
from .runtime import add_factory_endpoints
from .secret_keys import reach_other_vaults
from .secrets import stack_secrets
from .services import EstateRef, SharedResources
from .subscriptions import SubscriptionProviders
from .transformations import estate_transformations
from .zone import Zone, ZoneArgs

# Starts the Pulumi names of what zones share. A zone's name can't start with an underscore, so none has this one.
SHARED_NAME = "_shared"


class Platform(Component):
    """Builds a whole environment, in three stages: what zones share, each zone, and what needs all the zones."""

    def __init__(self, name: str, spec: Estate, opts: pulumi.ResourceOptions | None = None) -> None:
        estate = spec
        facts = PlatformFacts(exceptions=list(estate.exceptions), accepted_changes=list(estate.accepted_changes))
        if estate.needs_shared_group and estate.site.given_group_id:
            facts = facts.model_copy(update={"resource_group_id": str(estate.site.given_group_id)})
        if estate.ending_grants:
            facts = facts.model_copy(update={"ending_grants": list(estate.ending_grants)})
        transforming = pulumi.ResourceOptions(transformations=estate_transformations(estate))
        super().__init__("Platform", name, pulumi.ResourceOptions.merge(opts, transforming), facts)

        directory = Directory(name, DirectoryArgs(estate, find_deploying_principal(self)), self.child())
        resource_group = (
            ResourceGroupScope.create(SHARED_NAME, estate.site, self) if estate.needs_shared_group else None
        )
        self.monitoring = Monitoring(SHARED_NAME, MonitoringArgs(estate.logs, resource_group), self.child())
        providers = SubscriptionProviders(estate.site.subscription_id, self)
        shared = SharedRef(estate, self, resource_group, directory.ref, self.monitoring.ref, providers)
        shared_services = [use.service.build(use.config, shared) for use in estate.services]
        self._assign_shared_roles(estate, shared)

        self.zones = self._build_zones(name, estate, shared, shared_services)

        zones = self.zones.values()
        self.directory = replace(
            shared.directory,
            groups=_merged(shared.directory.groups, *(zone.groups for zone in zones)),
            members=_merged(shared.directory.members, *(zone.members for zone in zones)),
        )
        memberships = Memberships(name, MembershipsArgs(tuple(estate.memberships()), self.directory), self.child())
        steps_from_services = self._connect_zones(memberships)

        steps = list(manual_steps(estate))
        for step in steps:
            pulumi.log.info(step)
        self._outputs = {
            "zones": {zone_name: zone.stack_outputs for zone_name, zone in self.zones.items()},
            "principals": {principal: member.object_id for principal, member in shared.directory.members.items()},
            "log_workspace_id": self.monitoring.workspace_id,
            "manual_steps": [*steps, *steps_from_services],
            **_consumer_outputs(estate),
            **self._secret_outputs(),
            **_merged(*(service.outputs for service in shared_services)),
        }
        self.register_outputs({})

    def outputs(self) -> dict[str, Any]:
        """Returns the stack's outputs, for the program to export."""
        return dict(self._outputs)

    def _assign_shared_roles(self, estate: Estate, shared: SharedRef) -> None:
        if not shared.resource_group or not estate.grants:
            return
        scopes: dict[GrantScope, pulumi.CustomResource] = {}
        if shared.resource_group.group:
            scopes["resource-group"] = shared.resource_group.group
        if self.monitoring.workspace:
            scopes["logs"] = self.monitoring.workspace
        Roles(SHARED_NAME, RolesArgs(shared.resource_group, estate.grants, scopes, shared.directory), self.child())

    def _build_zones(
        self, name: str, estate: Estate, shared: SharedRef, shared_services: list[SharedResources]
    ) -> dict[str, Zone]:
        guard = self._removal_guard(name, estate)
        changes_by_network: defaultdict[str | None, DependencyChain] = defaultdict(DependencyChain)
        zones = {}
        for model in estate.zones:
            network_id = model.network.shared_network_id
            args = ZoneArgs(model, shared, shared_services, changes_by_network[network_id and network_id.lower()])
            provider = shared.providers.provider(model.site.subscription_id)
            opts = self.child(providers=[provider] if provider else None, depends_on=[guard])
            zones[model.name] = Zone(model.name, args, opts)
        return zones

    def _removal_guard(self, name: str, estate: Estate) -> RemovalGuard:
        layers = [(owner, owned) for zone in estate.zones for owner in zone.owners for owned in owner.layers]
        props = {
            "zones": [zone.name for zone in estate.zones],
            "writeOnce": [f"{owner.zone}/{owner.name}" for owner, owned in layers if owned.immutable_days],
            "streams": [f"{owner.zone}/{owner.name}" for owner, owned in layers if owned.layer == "stream"],
            "allowed": (pulumi.Config("lakezone").get("allowRemoval") or "").replace(",", " ").split(),
        }
        return RemovalGuard(name, props, self.child())

    def _connect_zones(self, memberships: Memberships) -> list[pulumi.Input[str]]:
        """Creates what needs all zones to exist: factory endpoints, services' connections, and then the pipelines.

        A factory may connect to a shared service whose own endpoints are in another zone. Returns the manual steps
        that the services add.
        """
        estate = EstateRef(
            zones={name: zone.ref for name, zone in self.zones.items()},
            services=[service for zone in self.zones.values() for service in zone.services],
            memberships=memberships.by_member,
            members=self.directory.members,
        )
        factory_endpoints = {
            name: add_factory_endpoints(zone.ref, _merged(*(service.endpoint_targets for service in zone.services)))
            for name, zone in self.zones.items()
        }
        secrets, steps = stack_secrets(), []
        for name, zone in self.zones.items():
            connections = [service.connect(estate) for service in zone.services]
            steps += [step for connection in connections for step in connection.manual_steps]
            keys = reach_other_vaults(zone.ref, estate.zones)
            automate_zone(
                AutomationArgs(zone.ref, estate, zone.jobs, factory_endpoints[name], connections, secrets, keys)
            )
        return steps

    def _secret_outputs(self) -> dict[str, Any]:
        """Returns the outputs that are kept apart from `zones`, since a secret hides the whole output that it is in."""
        runtimes = {name: zone.runtime for name, zone in self.zones.items()}
        keys = {name: runtime.self_hosted_key for name, runtime in runtimes.items() if runtime.self_hosted}
        return {"self_hosted_runtime_keys": keys} if keys else {}


def _consumer_outputs(estate: Estate) -> dict[str, Any]:
    by_name = {
        consumer.name: dict(consumer.feature.outputs(consumer.config, estate.reach_of(consumer)))
        for consumer in estate.consumers
    }
    return {"consumers": by_name} if by_name else {}


def _merged(*mappings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for mapping in mappings for key, value in mapping.items()}
