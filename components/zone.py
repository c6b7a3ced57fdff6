"""One landing zone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pulumi
import pulumi_azuread as azuread
from pulumi_azure_native import storage

from lakezone import registry
from lakezone.core.facts import ZoneFacts
from lakezone.core.layers import AccountKind
from lakezone.model.estate import ZoneModel
from lakezone.model.network import links_for
from lakezone.model.roles import BLOB_DATA_OWNER, GrantScope
from lakezone.providers.wait import Wait

from .base import Component
from .consumers import Consumers
from .dependency_chain import DependencyChain
from .directory import NEW_IDENTITY_SECONDS, create_group
from .factory import Factory, FactoryArgs
from .jobs import JobRef, Jobs, JobsArgs
from .keys import Keys, KeysArgs
from .lake import Lake, LakeArgs
from .lifecycle import add_lifecycle_policy
from .network import Network, NetworkArgs
from .operations import Operations
from .outputs import zone_outputs
from .owner import Owner, OwnerArgs
from .references import AccountRef, OwnerRef, PrincipalRef, Resources, SharedRef, ZoneRef
from .resource_group import ResourceGroupScope
from .roles import Roles, RolesArgs
from .runtime import Runtime, RuntimeArgs
from .secret_keys import allow_reading_keys, create_secret_keys
from .services import ServiceInZone, SharedResources
from .storage import Account, AccountArgs


@dataclass(frozen=True)
class ZoneArgs:
    model: ZoneModel
    shared: SharedRef
    shared_services: Sequence[SharedResources]
    shared_network_changes: DependencyChain


class Zone(Component):
    """Builds all of a zone that needs no other zone. `Platform` then adds the memberships, and what waits for them."""

    def __init__(self, name: str, args: ZoneArgs, opts: pulumi.ResourceOptions | None = None) -> None:
        model, shared = args.model, args.shared
        facts = ZoneFacts(zone=model.name)
        if model.site.given_group_id:
            facts = ZoneFacts(zone=model.name, resource_group_id=model.site.given_group_id)
        super().__init__("Zone", name, opts, facts)

        self.home = resource_group = ResourceGroupScope.create(name, model.site, self)
        links = links_for(model.needs.private_endpoints)
        network_args = NetworkArgs(resource_group, model.network, links, shared.providers, args.shared_network_changes)
        self.network = Network(name, network_args, self.child())
        self.keys = Keys(
            name,
            KeysArgs(resource_group, model.key_users, shared.directory.tenant_id, self.network.ref, shared.monitoring),
            self.child(),
        )
        self.accounts = self._accounts(name, args)
        accounts: dict[AccountKind, AccountRef] = {kind: account.ref for kind, account in self.accounts.items()}

        own_groups = {group.key: create_group(group, shared.directory.group_owner_ids, self) for group in model.groups}
        built_owners = self._owners(name, args, accounts, own_groups)
        policies = self._lifecycle_policies(name, model, accounts, built_owners)
        owners = {owner.ref.model.key: owner.ref for owner in built_owners}
        self.factory = self._factory(name, args, owners)
        runtime_args = RuntimeArgs(self.factory.ref, model.site.location, model.needs.self_hosted_runtime)
        self.runtime = Runtime(name, runtime_args, self.child())

        self.ref = ZoneRef(
            model=model,
            component=self,
            shared=shared,
            resource_group=resource_group,
            network=self.network.ref,
            vault=self.keys.ref,
            secret_keys=create_secret_keys(model.secret_keys.held, self.keys.ref, self),
            accounts=accounts,
            owners=owners,
            factory=self.factory.ref,
            runtime=self.runtime.ref,
        )
        source_outputs = _build_sources(self.ref)
        own_services = {use.service.key: use.service.build(use.config, self.ref) for use in model.services}
        shared_services = [service.build_in_zone(self.ref) for service in args.shared_services]
        self.services: list[ServiceInZone] = [*own_services.values(), *shared_services]
        copy_grants = Consumers(name, self.ref, self.child()).ready if model.consumers else {}
        self.jobs: Mapping[str, JobRef] = {}
        if model.jobs:
            jobs_args = JobsArgs(self.ref, policies.get("refined"), copy_grants, allow_reading_keys(self.ref, self.ref))
            self.jobs = Jobs(name, jobs_args, self.child()).by_owner
        Operations(name, self.ref, self.child())

        self.groups = own_groups | {key: group for owner in owners.values() for key, group in owner.groups.items()}
        self.members = self._owner_identities(name, owners)
        for service in self.services:
            self.members |= service.members

        compute_subnet = self.network.compute_subnet
        network_ids = {"id": self.network.id, "compute_subnet_id": compute_subnet and compute_subnet.id}
        self.stack_outputs = zone_outputs(self.ref, self.groups, network_ids) | source_outputs
        for service in registry.zone_services():
            self.stack_outputs[service.key] = own_services[service.key].output if service.key in own_services else None
        self.register_outputs({})

    def _accounts(self, name: str, args: ZoneArgs) -> dict[AccountKind, Account]:
        trusted_ids = [id_ for service in args.shared_services for id_ in service.trusted_resource_ids]
        accounts: dict[AccountKind, Account] = {}
        for model in args.model.accounts:
            consumer_ids = {use.consumer.firewall_id for use in args.model.consumers if model.kind in use.accounts}
            trusted = [
                storage.ResourceAccessRuleArgs(resource_id=id_, tenant_id=args.shared.directory.tenant_id)
                for id_ in (*trusted_ids, *args.model.needs.trusted_resource_ids, *sorted(consumer_ids))
            ]
            key = self.keys.keys[model.kind]
            admits = model.asks_for_trusted_services or model.kind in args.model.needs.trusted_services
            account_args = AccountArgs(self.home, model, key, self.network.ref, args.shared.monitoring, trusted, admits)
            accounts[model.kind] = Account(f"{name}/{model.kind}", account_args, self.child())
        return accounts

    def _owners(
        self, name: str, args: ZoneArgs, accounts: Mapping[AccountKind, AccountRef], groups: Mapping[str, azuread.Group]
    ) -> list[Owner]:
        """Creates the lake's top folders, and then each owner with its folders."""
        zone, directory = args.model, args.shared.directory
        lake = Lake(name, LakeArgs(zone, accounts, groups, self._assign_roles(name, args, accounts)), self.child())
        return [
            Owner(model.key, OwnerArgs(self.home, model, zone.job_of(model), directory, lake.ref), self.child())
            for model in zone.owners
        ]

    def _lifecycle_policies(
        self, name: str, zone: ZoneModel, accounts: Mapping[AccountKind, AccountRef], owners: list[Owner]
    ) -> dict[AccountKind, pulumi.Resource]:
        """Creates the policy that tiers and deletes files, for each account that has such rules."""
        policies: dict[AccountKind, pulumi.Resource] = {}
        for account in zone.accounts:
            if not account.lifecycle:
                continue
            kind = account.kind
            expiring = [
                folders
                for owner in owners
                for owned, folders in owner.folders.items()
                if owned.account == kind and owned.delete_after_days
            ]
            policies[kind] = add_lifecycle_policy(
                f"{name}/{kind}", accounts[kind], account.lifecycle, expiring, self.accounts[kind]
            )
        return policies

    def _assign_roles(
        self, name: str, args: ZoneArgs, accounts: Mapping[AccountKind, AccountRef]
    ) -> dict[AccountKind, Resources]:
        """Assigns the roles on the group, the vault and the accounts. Returns the deployers' roles on each account."""
        scopes: dict[GrantScope, pulumi.CustomResource] = {kind: account.resource for kind, account in accounts.items()}
        scopes["vault"] = self.keys.vault
        if self.home.group:
            scopes["resource-group"] = self.home.group
        grants = tuple(grant for grant in args.model.grants if grant.scope in scopes)
        roles = Roles(name, RolesArgs(self.home, grants, scopes, args.shared.directory), self.child())
        return {
            kind: [
                assignment
                for grant, assignment in roles.assignments.items()
                if grant.role == BLOB_DATA_OWNER and grant.scope in (kind, "resource-group")
            ]
            for kind in accounts
        }

    def _factory(self, name: str, args: ZoneArgs, owners: Mapping[str, OwnerRef]) -> Factory:
        factory_args = FactoryArgs(
            resource_group=self.home,
            identities={
                owner.model.identity.credential: owner.identity
                for owner in owners.values()
                if owner.model.has_credential and owner.model.identity and owner.identity
            },
            key=self.keys.keys["factory"],
            uses_key=args.model.factory_uses_key,
            service_settings={
                setting: value
                for service in args.shared_services
                for setting, value in service.factory_settings.items()
            },
            network=self.network.ref,
            monitoring=args.shared.monitoring,
        )
        factory = Factory(name, factory_args, self.child())
        if grants := tuple(grant for grant in args.model.grants if grant.scope == "factory"):
            roles_args = RolesArgs(self.home, grants, {"factory": factory.factory}, args.shared.directory)
            Roles(name, roles_args, factory.child())
        return factory

    def _owner_identities(self, name: str, owners: Mapping[str, OwnerRef]) -> dict[str, PrincipalRef]:
        """Returns each owner's identity as a member of groups.

        One pause for Entra serves them all, because dynamic resources share four threads.
        """
        ids = {
            owner.model.identity.principal: owner.identity.principal_id
            for owner in owners.values()
            if owner.identity and owner.model.identity
        }
        props = {"seconds": NEW_IDENTITY_SECONDS, "subjects": list(ids.values())}
        wait = Wait(f"{name}/new-identities", props, self.child())
        return {principal: PrincipalRef(principal, id_, ready=(wait,)) for principal, id_ in ids.items()}


def _build_sources(zone: ZoneRef) -> dict[str, Any]:
    """Has each source create its own Azure resources, and returns the stack outputs that they add."""
    uses = [(use, owner) for owner in zone.owners.values() for use in owner.model.sources]
    outputs: dict[str, Any] = {}
    for source in registry.sources():
        outputs |= source.build(zone, [(use.config, owner) for use, owner in uses if use.source is source])
    return outputs
