"""The rules, the change check and the access route of Synapse."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lakezone.analysis.access.decide import decide_directly
from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.principals import Principal
from lakezone.analysis.access.roles import Operation
from lakezone.analysis.access.routes import AccessRoute
from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.analysis.extension import Analysis, ServiceRole
from lakezone.analysis.rules.own_controls import LEAST_PRIVILEGE, NAMED_USERS, PRIVATE_NETWORK, together
from lakezone.analysis.rules.rule import Violation, must_be, resource_rule, stack_rule
from lakezone.core.layers import STAGING_LAYERS
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource

from .resource_types import WORKSPACE

_SQL_ADMIN, _SYNAPSE_ROLE = "lakezone:SqlAdmin", "lakezone:SynapseRole"
_AZURE_NATIVE_ADMINS = ("synapse:WorkspaceAadAdmin", "synapse:WorkspaceSqlAadAdmin")
# Their groups are another layer's, which is the one reported.
_BORROWING_LAYERS = (*STAGING_LAYERS, "metadata", "error")


@dataclass(frozen=True)
class WorkspaceUser:
    """A principal that can run code in a workspace, and so can act as the workspace's identity."""

    workspace: Resource
    zone: str | None
    key: str
    is_admin: bool  # an admin also reads the warehouse


def workspace_users(access: AccessModel) -> list[WorkspaceUser]:
    graph = access.graph
    found: dict[tuple[str, str], WorkspaceUser] = {}
    for grant in graph.of(_SQL_ADMIN, _SYNAPSE_ROLE):
        for workspace in graph.sources(grant, "workspace") or graph.sources(grant, "resourceId"):
            for key in access.principals.named_by(grant, "principalId"):
                user = WorkspaceUser(workspace, graph.zone_of(workspace), key, is_admin=grant.kind == _SQL_ADMIN)
                found.setdefault((workspace.urn, key), user)
    # A user's own program can name an admin through azure-native.
    for workspace in graph.of(WORKSPACE.kind):
        for kind in _AZURE_NATIVE_ADMINS:
            for admin in graph.naming(workspace, kind, "workspaceName"):
                for key in access.principals.named_by(admin, "sid"):
                    found[workspace.urn, key] = WorkspaceUser(workspace, graph.zone_of(workspace), key, is_admin=True)
    return list(found.values())


def _tables_in(folder: ManagedFolder) -> list[str]:
    return [dataset.name for dataset in folder.produced_datasets if dataset.warehouse]


@resource_rule(
    "synapse-access",
    WORKSPACE.kind,
    reason="A workspace is private, takes only Entra sign-in, and its Spark reaches only the lake.",
    fix="Set azure_ad_only_authentication, a managed network that prevents exfiltration, and no public network access.",
    azure_policies=("2158ddbe", "38d8df46", "72d11df1"),
    own_controls=together(NAMED_USERS, PRIVATE_NETWORK),
)
def synapse_access(workspace: Resource) -> Iterator[str]:
    """Each workspace takes only Entra sign-in, has no public access, and prevents exfiltration."""
    yield from must_be(workspace, "azureADOnlyAuthentication", True)
    yield from must_be(workspace, "publicNetworkAccess", "Disabled")
    yield from must_be(workspace, "managedVirtualNetworkSettings.preventDataExfiltration", True)


@stack_rule(
    "synapse-reach",
    WORKSPACE.kind,
    reason="Tables have no ACLs and Spark runs as the workspace, so Synapse can show what the lake would refuse.",
    fix="List them as readers of that folder, choose other admins, or take the dataset out of Synapse.",
    own_controls=LEAST_PRIVILEGE,
)
def synapse_reach(access: AccessModel) -> Iterator[Violation]:
    """Whoever runs code in a workspace may read, in the lake, all that Synapse shows them."""

    def reads(key: str, folder: ManagedFolder) -> bool:
        return decide_directly(access, access.principals[key], "read", access.target_of(folder)).allowed

    folders = [folder for folder in access.data_folders.values() if folder.layer not in _BORROWING_LAYERS]
    for user in workspace_users(access):
        name = access.principals[user.key].name
        setting = ("zones", user.zone or "", "synapse")
        if user.is_admin:
            setting += ("admins",)
        for folder in folders:
            # A table's staged copy is open to the workspace, and so to Spark.
            is_in_warehouse = folder.zone == user.zone and _tables_in(folder)
            if (is_in_warehouse or reads(user.workspace.urn, folder)) and not reads(user.key, folder):
                message = f"{name} can read {folder.label} through Synapse, and not in the lake"
                yield Violation(user.workspace, message, f"{folder.scope}/{name}", setting)


def tables_left_behind(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    for old, new in base.owners_kept_in(head):
        still_loaded = {dataset.name for dataset in new.produced_datasets if dataset.warehouse}
        for dataset in old.produced_datasets:
            if dataset.warehouse and dataset.name not in still_loaded:
                name = old.dataset_id(dataset)
                what = f"Dataset {name} leaves the warehouse, but its table stays there, and no check would know of it."
                instead = f"Accept this, deploy, and have an admin run DROP TABLE [{old.owner}].[{dataset.name}]."
                yield UnsafeChange(f"table-left:{name}", what, instead, old.zone)


class ThroughSynapse(AccessRoute):
    """Whoever runs code in a workspace can act as its identity, and read what is loaded into the warehouse."""

    id, title, phrase = "synapse", "Synapse", "through Synapse"

    @cached_property
    def _users(self) -> list[WorkspaceUser]:
        return workspace_users(self.access)

    def principals(self) -> Iterator[str]:
        return (user.key for user in self._users)

    def identities(self, who: Principal) -> Iterator[tuple[str, str]]:
        for user in self._users:
            if self.access.principals.is_in(who.key, user.key):
                yield user.workspace.urn, f"{self._standing(who, user)} can act as its identity"

    def exposed_to(self, operation: Operation, folder: ManagedFolder) -> Iterator[str]:
        if operation == "read" and folder.layer == "curated" and _tables_in(folder):
            yield from (user.key for user in self._users if user.zone == folder.zone)

    def exposures(self, who: Principal, operation: Operation, folder: ManagedFolder) -> Iterator[str]:
        if operation != "read" or folder.layer != "curated" or not (tables := ", ".join(_tables_in(folder))):
            return
        for user in self._users:
            if user.zone == folder.zone and self.access.principals.is_in(who.key, user.key):
                what = "the warehouse, whose tables have no ACLs" if user.is_admin else "the copies staged for tables"
                yield f"{self._standing(who, user)} reads {what}: {tables}"

    def _standing(self, who: Principal, user: WorkspaceUser) -> str:
        standing = "an admin of" if user.is_admin else "whoever runs Spark in"
        return f"{standing} Synapse workspace {user.workspace.name}{self.access.via(who, user.key)}"


def workspace_roles(access: AccessModel) -> Iterator[ServiceRole]:
    for grant in access.graph.of(_SYNAPSE_ROLE):
        scope = f"Synapse workspace {access.graph.zone_of(grant) or grant.value('workspace')}{grant.value('scope', '')}"
        for key in access.principals.named_by(grant, "principalId"):
            yield ServiceRole(key, grant.value("role"), scope, "synapse")
    for user in workspace_users(access):
        if user.is_admin:
            yield ServiceRole(user.key, "SQL admin", f"Synapse workspace {user.workspace.name}", "synapse")


def workspace_identities(graph: Graph) -> Iterator[Principal]:
    for workspace in graph.of(WORKSPACE.kind):
        yield Principal(workspace.urn, f"{WORKSPACE.title} {workspace.name}", "synapse", created=True, runs_spark=True)


ANALYSIS = Analysis(
    rules=(synapse_access, synapse_reach),
    change_checks=(tables_left_behind,),
    access_routes=(ThroughSynapse,),
    principals=workspace_identities,
    roles=workspace_roles,
)
