"""The small references that components hand to each other, and to sources and services.

A reference holds only what others need of a component. It exists once that component is whole, so whoever has one
can't be too early.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pulumi
import pulumi_azuread as azuread
from pulumi_azure_native import datafactory, keyvault, managedidentity, storage

from lakezone.core.layers import AccountKind
from lakezone.core.resource_id import ResourceId
from lakezone.model.estate import EstateOutline, ZoneModel
from lakezone.model.owners import OwnerModel

from .base import Component, known
from .dependency_chain import DependencyChain
from .resource_group import ResourceGroupScope
from .subscriptions import SubscriptionProviders

Resources = Sequence[pulumi.Resource]


@dataclass(frozen=True)
class PrincipalRef:
    """A principal, created or existing, that can join a group or hold a role."""

    # Part of the Pulumi name of each of its grants. For an existing principal it is the object id, so that renaming
    # that principal in the config does not create a grant that is already there.
    key: str
    object_id: pulumi.Input[str]
    type: pulumi.Input[str] = "ServicePrincipal"
    ready: Resources = ()  # what a grant to it must wait for


@dataclass(frozen=True)
class DirectoryRef:
    """Entra groups and principals."""

    groups: Mapping[str, azuread.Group]  # by key
    members: Mapping[str, PrincipalRef]  # by name
    role_holders: Mapping[str, PrincipalRef]  # the names from `principals`, each ready to be given a role
    deployers: tuple[str, ...]  # keys of `role_holders`
    deployer_ids: Sequence[str]
    group_owner_ids: Sequence[str]
    tenant_id: str


@dataclass(frozen=True)
class MonitoringRef:
    workspace_id: pulumi.Input[str]
    is_archived: bool = False  # whether its tables are kept past the workspace's retention


@dataclass(frozen=True)
class DnsZoneRef:
    id: pulumi.Input[str]
    links: Resources  # to the zone's virtual network
    removal: Resources  # whatever uses the DNS zone depends on this, so that it is deleted first


@dataclass(frozen=True)
class NetworkRef:
    resource_group: ResourceGroupScope
    provider: pulumi.ProviderResource | None  # None for the stack's own subscription
    endpoint_subnet_id: pulumi.Input[str]
    jobs_subnet_id: pulumi.Input[str] | None
    dns_zones: Mapping[str, DnsZoneRef]  # by domain. It is empty where Azure Policy makes the records
    changes: DependencyChain


@dataclass(frozen=True)
class KeyRef:
    """A customer-managed key. Whatever is encrypted with it must depend on `ready`."""

    name: pulumi.Output[str]
    vault_url: pulumi.Output[str]
    identity: managedidentity.UserAssignedIdentity
    ready: Resources


@dataclass(frozen=True)
class VaultRef:
    resource: keyvault.Vault
    resource_id: ResourceId
    url: pulumi.Output[str]
    changes: DependencyChain


@dataclass(frozen=True)
class AccountRef:
    """One of a zone's three storage accounts."""

    resource: storage.StorageAccount
    name: pulumi.Output[str]
    resource_group_name: pulumi.Output[str]
    containers: Mapping[str, storage.BlobContainer]
    container_settings: Mapping[str, Any]  # the arguments that another private container in it takes
    private_route: Resources  # what a client needs before it can reach the account privately
    changes: DependencyChain

    def container_name(self, name: str) -> pulumi.Output[str]:
        """Returns a container's name, as a value that waits for that container."""
        return known(self.containers[name], name)


@dataclass(frozen=True)
class FactoryRef:
    component: Component
    resource: datafactory.Factory
    resource_id: ResourceId
    principal_id: pulumi.Output[str]
    address: Mapping[str, Any]  # the arguments that put an object in this factory
    credentials: Mapping[str, datafactory.CredentialReferenceArgs]  # by their names in the factory

    def id_of(self, path: str) -> pulumi.Output[str]:
        """Returns the id of something in the factory, as a value that waits for the factory."""
        return known(self.resource, f"{self.resource_id}/{path}")


@dataclass(frozen=True)
class RuntimeRef:
    """A factory's integration runtimes."""

    component: Component
    managed: datafactory.IntegrationRuntimeReferenceArgs
    managed_resource: pulumi.Resource
    self_hosted: datafactory.IntegrationRuntimeReferenceArgs | None


@dataclass(frozen=True)
class EndpointTarget:
    """A resource that a factory's managed private endpoint can connect to."""

    id: pulumi.Input[str]
    changes: DependencyChain  # an endpoint fails if it meets another change to its target
    # For the ingestion storage of a catalog, which Microsoft owns: the catalog, through which it is approved.
    ingestion_storage_of: pulumi.Input[str] | None = None


@dataclass(frozen=True)
class OwnerRef:
    model: OwnerModel
    component: Component  # the parent of the owner's resources
    identity: managedidentity.UserAssignedIdentity | None  # a workspace has none
    groups: Mapping[str, azuread.Group]  # by key
    folders: Resources


@dataclass(frozen=True)
class SharedRef:
    """What exists before any zone."""

    model: EstateOutline
    component: Component  # the platform
    resource_group: ResourceGroupScope | None  # None unless something needs it
    directory: DirectoryRef  # with the names from `principals` only
    monitoring: MonitoringRef
    providers: SubscriptionProviders


@dataclass(frozen=True)
class ZoneRef:
    """The parts of a zone that sources and services build on."""

    model: ZoneModel
    component: Component
    shared: SharedRef
    resource_group: ResourceGroupScope
    network: NetworkRef
    vault: VaultRef
    secret_keys: Mapping[str, pulumi.CustomResource]  # those in its vault, by name
    accounts: Mapping[AccountKind, AccountRef]
    owners: Mapping[str, OwnerRef]  # by key
    factory: FactoryRef
    runtime: RuntimeRef

    @property
    def name(self) -> str:
        return self.model.name
