"""What each role assignment allows: overriding the ACLs, or acting as another identity."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from lakezone.analysis.extension import feature_analyses
from lakezone.model import roles
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.resource_types.identity import ROLE_ASSIGNMENT, ROLE_DEFINITION
from lakezone.resource_types.key_vault import CHANGE_VAULT, OBTAIN_SECRETS, READ_SECRETS
from lakezone.resource_types.storage import (
    ASSIGN_ROLES,
    CHANGE_ACCOUNT,
    DELETE_BLOBS,
    OVERRULE_ACLS,
    READ_BLOBS,
    WRITE_BLOBS,
)

from .conditions import matches
from .principals import PrincipalIndex

Operation = Literal["read", "write", "list", "delete"]
READ_ONLY: frozenset[Operation] = frozenset(("read", "list"))

# Any one of these data actions allows the operation.
_ACTIONS_ALLOWING: dict[Operation, tuple[str, ...]] = {
    "read": (READ_BLOBS, *OVERRULE_ACLS),
    "list": (READ_BLOBS, *OVERRULE_ACLS),
    "write": (*WRITE_BLOBS, *OVERRULE_ACLS),
    "delete": (DELETE_BLOBS, *OVERRULE_ACLS),
}


def allows(permissions: Iterable[Mapping[str, Any]], action: str, data: bool = False) -> bool:
    """Whether a role's `permissions`, in Azure's own form, allow an action or a data action."""

    def is_listed(patterns: list[str] | None) -> bool:
        return any(matches(pattern.lower(), action.lower()) for pattern in patterns or ())

    allowed, excluded = ("dataActions", "notDataActions") if data else ("actions", "notActions")
    return any(is_listed(block.get(allowed)) and not is_listed(block.get(excluded)) for block in permissions)


@dataclass(frozen=True)
class RoleDefinition:
    """What a role allows, as far as that bears on data or on secrets. A role that opens neither needs only its name."""

    name: str
    permissions: Sequence[Mapping[str, Any]] = ()  # in Azure's own form
    is_unknown: bool = False

    @classmethod
    def of(cls, name: str, actions: Sequence[str] = (), data_actions: Sequence[str] = ()) -> "RoleDefinition":
        return cls(name, [{"actions": list(actions), "dataActions": list(data_actions)}])

    @cached_property
    def takes_over(self) -> bool:
        """Whether its holder can give itself every data action."""
        return self.allows(ASSIGN_ROLES) or self.allows(CHANGE_ACCOUNT)

    @property
    def effect(self) -> str:
        if self.is_unknown:
            return "may override ACLs"
        return "lets its holder open the account, or give itself a data role" if self.takes_over else "overrides ACLs"

    def allows(self, action: str) -> bool:
        return self.is_unknown or allows(self.permissions, action)

    def allows_data(self, data_action: str) -> bool:
        return self.takes_over or allows(self.permissions, data_action, data=True)

    @cached_property
    def reads_secrets(self) -> bool:
        """Whether its holder can read the value of a vault's secret, or give itself that right."""
        gets_a_value = any(allows(self.permissions, action, data=True) for action in OBTAIN_SECRETS)
        return gets_a_value or self.allows(ASSIGN_ROLES) or self.allows(CHANGE_VAULT)

    @cached_property
    def file_actions(self) -> dict[Operation, list[str]]:
        """For each operation on files that it allows, the data actions that do so."""
        allowing = {
            operation: [action for action in actions if self.allows_data(action)]
            for operation, actions in _ACTIONS_ALLOWING.items()
        }
        return {operation: actions for operation, actions in allowing.items() if actions}  # pyright: ignore[reportReturnType]


_CHANGE_FILES = (READ_BLOBS, *WRITE_BLOBS, DELETE_BLOBS)
_BUILT_IN = {
    roles.BLOB_DATA_OWNER.guid: RoleDefinition.of("Storage Blob Data Owner", (), (*_CHANGE_FILES, *OVERRULE_ACLS)),
    roles.BLOB_DATA_CONTRIBUTOR.guid: RoleDefinition.of("Storage Blob Data Contributor", (), _CHANGE_FILES),
    roles.BLOB_DATA_READER.guid: RoleDefinition.of("Storage Blob Data Reader", (), (READ_BLOBS,)),
    roles.FACTORY_CONTRIBUTOR.guid: RoleDefinition.of("Data Factory Contributor", ("Microsoft.DataFactory/*",)),
    "b24988ac-6180-42a0-ab88-20f7382dd24c": RoleDefinition.of("Contributor", ("*",)),
    "8e3af657-a8ff-443c-a75c-2fe8c4bcb635": RoleDefinition.of("Owner", ("*",)),
    roles.SECRET_USER.guid: RoleDefinition.of("Key Vault Secrets User", (), (READ_SECRETS,)),
    roles.READER.guid: RoleDefinition("Reader"),
    roles.LOG_READER.guid: RoleDefinition("Log Analytics Reader"),
    roles.KEY_USER.guid: RoleDefinition("Key Vault Crypto Service Encryption User"),
    roles.IMAGE_PULLER.guid: RoleDefinition("AcrPull"),
    roles.REPOSITORY_READER.guid: RoleDefinition("Container Registry Repository Reader"),
    "21090545-7ca7-4776-b22c-e363652d74d2": RoleDefinition("Key Vault Reader"),
    "12338af0-0e69-4776-bea7-57ae8d297424": RoleDefinition("Key Vault Crypto User"),
    "14b46e9e-c2b7-41b4-b07b-48a6ebf60603": RoleDefinition("Key Vault Crypto Officer"),
    "43d0d8ad-25c7-4714-9337-8ba259a9fe05": RoleDefinition("Monitoring Reader"),
    "4d97b98b-1d4f-4787-a291-c67834d212e7": RoleDefinition("Network Contributor"),
    roles.BLOB_DELEGATOR.guid: RoleDefinition("Storage Blob Delegator"),
}
_UNKNOWN_ROLE = RoleDefinition("a role that the rules can't see into", is_unknown=True)


@dataclass(frozen=True)
class RoleAssignment:
    resource: Resource
    role: RoleDefinition
    holder: str  # a principal's key
    condition: str | None


def read_assignments(graph: Graph, principals: PrincipalIndex) -> list[RoleAssignment]:
    """Returns every role assignment, once for each holder."""
    built_in = _BUILT_IN | {guid: role for part in feature_analyses() for guid, role in part.built_in_roles.items()}
    custom = {definition.urn: _custom_role(definition) for definition in graph.of(ROLE_DEFINITION.kind)}
    assignments = []
    for resource in graph.of(ROLE_ASSIGNMENT.kind):
        definition = _custom_definition(graph, resource)
        role = custom[definition.urn] if definition else built_in.get(role_guid(resource), _UNKNOWN_ROLE)
        holders = principals.named_by(resource, "principalId")
        assignments += [RoleAssignment(resource, role, holder, resource.value("condition")) for holder in holders]
    return assignments


def role_guid(assignment: Resource) -> str:
    return str(assignment.value("roleDefinitionId")).rpartition("/")[2].lower()


def _custom_definition(graph: Graph, assignment: Resource) -> Resource | None:
    """Returns the custom role that an assignment gives, if the stack defines it."""
    guid = role_guid(assignment)
    definitions = graph.sources(assignment, "roleDefinitionId", ROLE_DEFINITION.kind) or [
        definition for definition in graph.of(ROLE_DEFINITION.kind) if definition.value("roleDefinitionId") == guid
    ]
    return next(iter(definitions), None)


def _custom_role(definition: Resource) -> RoleDefinition:
    if _is_hidden(definition.value("permissions")):
        return _UNKNOWN_ROLE
    return RoleDefinition(definition.value("roleName", definition.name), definition.known_items("permissions"))


def _is_hidden(value: Any) -> bool:
    """Whether any part of a value is unknown or secret. A plan writes both in brackets."""
    if isinstance(value, dict | list):
        return any(map(_is_hidden, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and value.startswith("[")
