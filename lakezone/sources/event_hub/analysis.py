"""The rule, the change check and the access route of a stream."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.principals import Principal
from lakezone.analysis.access.roles import Operation, RoleAssignment, RoleDefinition
from lakezone.analysis.access.routes import AccessRoute
from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.analysis.extension import Analysis
from lakezone.analysis.rules.own_controls import NAMED_USERS, PRIVATE_NETWORK, together
from lakezone.analysis.rules.rule import must_be, resource_rule
from lakezone.core.facts import SourceFacts
from lakezone.core.problems import KeyPath
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.resource_types.identity import IDENTITY

from .model import EVENT_SENDER, StreamFacts
from .resource_types import EVENT_HUB, NAMESPACE, RECEIVE_EVENTS, SEND_EVENTS

# What an action on events amounts to for the files that they are captured in.
_EVENT_ACTIONS: dict[Operation, str] = {"read": RECEIVE_EVENTS, "write": SEND_EVENTS}


@resource_rule(
    "event-hub-access",
    NAMESPACE.kind,
    reason="Events are sent from private networks only, by a named identity and not with a shared key.",
    fix="Set disable_local_auth to True, public_network_access to Disabled, and minimum_tls_version to 1.2.",
    azure_policies=("5d4e3c65", "0602787f", "b8564268"),
    own_controls=together(NAMED_USERS, PRIVATE_NETWORK),
)
def event_hub_access(namespace: Resource) -> Iterator[str]:
    """Each namespace refuses shared keys, public networks, and TLS below 1.2."""
    yield from must_be(namespace, "disableLocalAuth", True)
    yield from must_be(namespace, "publicNetworkAccess", "Disabled")
    yield from must_be(namespace, "minimumTlsVersion", "1.2", "1.3")


def repartitioned(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    for old, new in base.kept_in(head, EVENT_HUB.kind):
        old_count, new_count = old.value("partitionCount"), new.value("partitionCount")
        if old_count != new_count:
            what = (
                f"Event hub {old.name} goes from {old_count} to {new_count} partitions, "
                "which its tier fixes at creation."
            )
            instead = "Keep it, or add a new integration."
            yield UnsafeChange(f"partitions:{old.name}:{new_count}", what, instead, base.graph.zone_of(old))


class ThroughEventHub(AccessRoute):
    """Whoever sends an event has it written to the lake, and whoever receives events sees what the files hold."""

    id, title, phrase = "stream", "Stream", "through its event hub"

    @cached_property
    def _assignments(self) -> dict[Operation, list[RoleAssignment]]:
        return {
            operation: self.access.assignments_where(lambda role, action=action: role.allows_data(action))
            for operation, action in _EVENT_ACTIONS.items()
        }

    def principals(self) -> Iterator[str]:
        return (assignment.holder for assignments in self._assignments.values() for assignment in assignments)

    def exposed_to(self, operation: Operation, folder: ManagedFolder) -> Iterator[str]:
        return (assignment.holder for _, assignment in self._roles_on_hubs(operation, folder))

    def exposures(self, who: Principal, operation: Operation, folder: ManagedFolder) -> Iterator[str]:
        for hub, assignment in self._roles_on_hubs(operation, folder):
            if self.access.principals.is_in(who.key, assignment.holder):
                role = f"holds {assignment.role.name} on hub {hub.inputs['eventHubName']}, which is captured there"
                yield role + self.access.via(who, assignment.holder)

    def granting_key(self, operation: Operation, folder: ManagedFolder) -> KeyPath | None:
        if operation == "write" and folder.layer == "stream" and folder.data_class and folder.owner:
            return (*folder.owner.config_path, "source", "senders")
        return None

    def _roles_on_hubs(self, operation: Operation, folder: ManagedFolder) -> Iterator[tuple[Resource, RoleAssignment]]:
        """Yields each hub that is captured in the folder, with each assignment that allows the operation on it."""
        if folder.layer != "stream" or not folder.data_class or not folder.container:
            return
        for hub in self._hubs_by_container.get(folder.container.urn, ()):
            if str(hub.value("captureDescription.destination.archiveNameFormat")).startswith(f"{folder.path}/"):
                for assignment in self._assignments.get(operation, ()):
                    if self.access.graph.covers(assignment.resource, hub):
                        yield hub, assignment

    @cached_property
    def _hubs_by_container(self) -> dict[str, list[Resource]]:
        hubs: defaultdict[str, list[Resource]] = defaultdict(list)
        for hub in self.access.graph.of(EVENT_HUB.kind):
            for destination in self.access.graph.sources(hub, "captureDescription"):
                hubs[destination.urn].append(hub)
        return hubs


def capture_identities(graph: Graph) -> Iterator[Principal]:
    streams = {stream.urn: (stream, facts) for stream, facts in graph.all_facts(StreamFacts)}
    for identity in graph.of(IDENTITY.kind):
        if identity.parent in streams:
            stream, facts = streams[identity.parent]
            name = f"Capture of {stream.name}"
            yield Principal(identity.urn, name, "service_principal", created=True, own_container=facts.container)


def streams(graph: Graph) -> Iterator[tuple[Resource, SourceFacts]]:
    return ((stream, SourceFacts(type="event_hub")) for stream in graph.of(StreamFacts.KIND))


ANALYSIS = Analysis(
    rules=(event_hub_access,),
    change_checks=(repartitioned,),
    access_routes=(ThroughEventHub,),
    principals=capture_identities,
    built_in_roles={
        EVENT_SENDER.guid: RoleDefinition.of("Azure Event Hubs Data Sender", data_actions=[SEND_EVENTS]),
        "a638d3c7-ab3a-418d-83e6-5f17a39d4fde": RoleDefinition.of(
            "Azure Event Hubs Data Receiver", data_actions=[RECEIVE_EVENTS]
        ),
        "f526a384-b230-433a-b45c-95f59c4a2dec": RoleDefinition.of(
            "Azure Event Hubs Data Owner", data_actions=[RECEIVE_EVENTS, SEND_EVENTS]
        ),
    },
    sources=streams,
)
