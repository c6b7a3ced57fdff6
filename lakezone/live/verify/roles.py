"""Checks that the planned role assignments exist, and that no other one opens the lake, from whatever scope."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from lakezone.analysis.access.roles import allows
from lakezone.analysis.existing import all_groups, given_groups
from lakezone.azure.errors import ProviderError
from lakezone.core.resource_id import ResourceId
from lakezone.live.azure_reader import AzureReader
from lakezone.live.results import REPAIR_COMMAND, CheckResult, CheckTask, ok_unless_failed, problem, unexplained
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.resource_types import resource_types
from lakezone.resource_types.identity import ROLE_ASSIGNMENT, ROLE_DEFINITION
from lakezone.resource_types.key_vault import SECRET_KEY_KIND, SECRET_KEY_RISKS
from lakezone.resource_types.record import RiskyPermission

from .real_ids import RealIds

_ScopeAndRole = tuple[str, str]
_RiskyTargets = list[tuple[RiskyPermission, list[ResourceId]]]  # each permission, with the resources that it opens


def tasks(graph: Graph, ids: RealIds, azure: AzureReader) -> Iterator[CheckTask]:
    """Yields a task for each of the stack's resource groups, created or given."""
    for group in all_groups(graph):
        differences = _differences(group, graph, ids, azure)
        ok_message = f"the roles that reach {group.name} are as planned"
        yield CheckTask("roles", group.name, partial(ok_unless_failed, differences, ok_message))


def _differences(group: ResourceId, graph: Graph, ids: RealIds, azure: AzureReader) -> Iterator[CheckResult]:
    """Compares the role assignments that reach a resource group with the planned ones."""
    actual = _actual_assignments(group, azure)
    planned: defaultdict[_ScopeAndRole, list[Resource]] = defaultdict(list)
    for grant in graph.of(ROLE_ASSIGNMENT.kind):
        scope = ResourceId(grant.value("scope"))
        key = _scope_and_role(grant.inputs)
        if scope.is_within(group) or group.is_within(scope) or key in actual:
            planned[key].append(grant)

    targets = _risky_targets(group, graph)
    is_given = group in given_groups(graph)
    failure = None
    for key in sorted(actual.keys() | planned.keys()):
        try:
            wanted = {ids.real(grant.inputs["principalId"]): grant for grant in planned[key]}
            held = {assignment["properties"]["principalId"].lower(): assignment for assignment in actual[key]}
            for holder, grant in wanted.items():
                if holder not in held:
                    yield problem(f"the role assignment {grant.name} is missing", REPAIR_COMMAND)
                elif _condition(held[holder]["properties"]) != _condition(grant.inputs):
                    yield problem(
                        f"the role assignment {grant.name} has another condition than planned", REPAIR_COMMAND
                    )
            # The config already lets deployers open everything, so their other roles are not reported.
            for holder in sorted(held.keys() - wanted.keys() - ids.deployers()):
                yield from _judge_unplanned(held[holder], group, is_given, targets, azure)
        except ProviderError as error:  # the other roles can still be judged
            failure = error
    if failure:
        raise failure
    yield from _altered_roles(group, graph, azure)


def _actual_assignments(group: ResourceId, azure: AzureReader) -> defaultdict[_ScopeAndRole, list[Any]]:
    """Returns the role assignments in Azure that are above, at or below a resource group."""
    link = f"{group}/providers/Microsoft.Authorization/roleAssignments"
    at_and_below = azure.listing_if_any(link)
    at_and_above = azure.listing_if_any(f"{link}?$filter=atScope()")
    by_id = {assignment["id"].lower(): assignment for assignment in (*at_and_below, *at_and_above)}
    assignments: defaultdict[_ScopeAndRole, list[Any]] = defaultdict(list)
    for assignment in by_id.values():
        assignments[_scope_and_role(assignment["properties"])].append(assignment)
    return assignments


def _risky_targets(group: ResourceId, graph: Graph) -> _RiskyTargets:
    """Returns each permission that opens data, with the group's resources that it applies to."""
    risks = {record.kind: record.risky_permissions for record in resource_types().values()}
    return [
        (permission, [id_ for id_ in graph.azure_ids(kind) if id_.is_within(group)])
        for kind, permissions in (risks | {SECRET_KEY_KIND: SECRET_KEY_RISKS}).items()
        for permission in permissions
    ]


def _scope_and_role(assignment: dict[str, Any]) -> _ScopeAndRole:
    return str(assignment.get("scope")).lower(), ResourceId(assignment.get("roleDefinitionId")).name.lower()


def _condition(assignment: dict[str, Any]) -> str:
    """Returns the assignment's condition without its whitespace, for comparing."""
    return "".join((assignment.get("condition") or "").split())


def _judge_unplanned(
    assignment: Any, group: ResourceId, is_given: bool, targets: _RiskyTargets, azure: AzureReader
) -> Iterator[CheckResult]:
    """Reports an assignment that the plan does not have, if its role opens data in the group."""
    properties = assignment["properties"]
    scope, holder = ResourceId(properties["scope"]), properties["principalId"].lower()
    role_id = ResourceId(properties["roleDefinitionId"])
    # Any scope outside the group is above it. A management group's id is not a prefix of the ids that it holds.
    inherited = not scope.is_within(group)
    reached = [
        risky
        for risky, resource_ids in targets
        if any(inherited or id_.is_within(scope) or scope.is_within(id_) for id_ in resource_ids)
    ]
    if not reached:  # such as a role on another team's resource, in a given group
        return
    # The role is read through the group. Its own id is at the subscription, where a Reader of the group may not look.
    definition = azure.find(f"{group}/providers/Microsoft.Authorization/roleDefinitions/{role_id.name}")
    if not definition:
        raise ProviderError(f"the role {role_id} can't be read")
    permissions = definition["properties"]["permissions"]
    for risky in reached:
        if any(allows(permissions, action, risky.are_data_actions) for action in risky.actions):
            who = f"{properties.get('principalType') or 'Principal'} {holder}"
            role = definition["properties"]["roleName"]
            how = f"inherits {role} from {scope}" if inherited else f"holds {role} on {scope}"
            limit = ", under a condition" if properties.get("condition") else ""
            fix = f"az role assignment delete --ids '{assignment['id']}'"
            if is_given and (inherited or group.is_within(scope)):  # other teams may rely on it
                fix = f"ask the owner of {group.name} to narrow it. If the holder may open the lake: --accept {holder}"
            yield unexplained(f"{who} {how}{limit}, which {risky.effect}", fix, holder)
            return


def _altered_roles(group: ResourceId, graph: Graph, azure: AzureReader) -> Iterator[CheckResult]:
    """Reports actions that someone has added to the plan's custom roles, since planned assignments grant those too."""
    for role in graph.of(ROLE_DEFINITION.kind):
        if (id_ := role.azure_id) and id_.is_within(group) and (found := azure.find(id_)):
            extra = _listed_actions(found["properties"]["permissions"]) - _listed_actions(role.inputs["permissions"])
            if extra:
                yield unexplained(f"the custom role {role.name} also allows {', '.join(sorted(extra))}", REPAIR_COMMAND)


def _listed_actions(permissions: list[Any]) -> set[str]:
    actions: set[str] = set()
    for permission in permissions:
        for key in ("actions", "dataActions"):
            actions.update(action.lower() for action in permission.get(key) or ())
    return actions
