"""Resources and how they refer to each other, as a plan or a real preview shows them.

A preview knows no generated id. So a reference is followed by its text where that is known, and by the property's
dependencies where it is not.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from lakezone.core.facts import OwnerFacts, ZoneFacts
from lakezone.core.reachability import reachable
from lakezone.core.resource_id import ResourceId
from lakezone.core.type_tokens import MANAGED_ENDPOINT, SECRET_KEY, VAULT_KEY
from lakezone.resource_types import resource_types

from .resource import UNKNOWN, FactsT, Resource, kind_of

_SUBSCRIPTION = re.compile(r"^/subscriptions/[^/]*")


def as_address(id_: Any) -> str | None:
    """Returns an Azure id in lower case and without its subscription, which a preview's inputs do not name.

    A scope above the subscription, such as a management group, is "". Anything that is no id gives None.
    """
    if not isinstance(id_, str) or not id_.startswith("/"):
        return None
    return _SUBSCRIPTION.sub("", id_.lower()).rstrip("/") if ResourceId.parse(id_) else ""


def address_of(resource: Resource) -> str | None:
    """Works out a resource's address from its inputs. Returns None if they do not tell it."""
    if resource.type in (VAULT_KEY, SECRET_KEY, MANAGED_ENDPOINT):
        return as_address(resource.inputs["resourceId"])
    try:
        id_ = resource_types()[resource.kind].id_template.format_map(resource.inputs | {"subscriptionId": ""})
    except KeyError:
        return None
    return None if UNKNOWN in id_ else as_address(id_)


class Graph:
    def __init__(self, resources: Iterable[Resource]) -> None:
        self.by_urn = {resource.urn: resource for resource in resources}
        self._dependencies = {urn: resource.depends_on for urn, resource in self.by_urn.items()}
        self._facts: dict[str, Any] = {}
        self._by_kind: defaultdict[str, list[Resource]] = defaultdict(list)
        for resource in self.by_urn.values():
            self._by_kind[resource.kind].append(resource)

    def of(self, *kinds: str) -> list[Resource]:
        """Returns the resources of these kinds, each of which can also be given as a whole Pulumi type."""
        return [resource for kind in kinds for resource in self._by_kind.get(kind_of(kind), ())]

    def azure_ids(self, *kinds: str) -> list[ResourceId]:
        """Returns the ids of the resources of these kinds, but for those whose id the plan can't tell."""
        return [id_ for resource in self.of(*kinds) if (id_ := resource.azure_id)]

    def facts(self, resource: Resource, facts_type: type[FactsT]) -> FactsT:
        """Returns a resource's inputs as typed facts. Raises FactsError if they do not fit."""
        if resource.urn not in self._facts:
            self._facts[resource.urn] = resource.read_facts(facts_type)
        return self._facts[resource.urn]

    def all_facts(self, facts_type: type[FactsT]) -> list[tuple[Resource, FactsT]]:
        """Returns each resource that has this type of facts, with its facts."""
        return [(resource, self.facts(resource, facts_type)) for resource in self.of(facts_type.KIND)]

    def ancestor(self, resource: Resource, kind: str) -> Resource | None:
        """Returns the nearest parent of a kind, at any height."""
        parent = self.by_urn.get(resource.parent or "")
        return parent if parent is None or parent.kind == kind else self.ancestor(parent, kind)

    def ancestor_facts(self, resource: Resource, facts_type: type[FactsT]) -> FactsT | None:
        ancestor = self.ancestor(resource, facts_type.KIND)
        return ancestor and self.facts(ancestor, facts_type)

    def zone_of(self, resource: Resource) -> str | None:
        """Returns the name of the zone that a resource belongs to, if any."""
        facts = self.ancestor_facts(resource, ZoneFacts)
        return facts and facts.zone

    def owner_of(self, resource: Resource) -> OwnerFacts | None:
        return self.ancestor_facts(resource, OwnerFacts)

    def sources(self, resource: Resource, key: str, *kinds: str) -> list[Resource]:
        """Returns the resources that an input was computed from, of these kinds if any are given."""
        found = (self.by_urn.get(urn) for urn in resource.property_dependencies.get(key, ()))
        return [source for source in found if source and (not kinds or source.kind in kinds)]

    def earlier(self, resource: Resource) -> frozenset[str]:
        """Returns the URNs of all that the resource waits for, directly or not."""
        return reachable(resource.urn, self._dependencies)

    def is_id_of(self, id_: Any, holder: Resource, key: str, target: Resource, suffix: str = "") -> bool:
        """Whether an id within the holder's input `key` is the target's."""
        if as_address(id_) is not None and (target_address := address_of(target)):
            return as_address(id_) == target_address + suffix.lower()
        return id_ is not None and target.urn in holder.property_dependencies.get(key, ())

    def naming(self, target: Resource, kind: str, key: str) -> Iterator[Resource]:
        """Yields the resources of a kind that name the target, as a container names its account in `accountName`."""
        name = target.inputs.get(key, UNKNOWN)
        for resource in self.of(kind):
            has_its_name = name != UNKNOWN and resource.inputs.get(key) == name
            if has_its_name or target.urn in resource.property_dependencies.get(key, ()):
                yield resource

    def covers(self, assignment: Resource, target: Resource) -> bool:
        """Whether a role assignment's scope is the target or lies above it. If that can't be told, it counts as so."""
        scope, target_address = assignment.inputs.get("scope"), address_of(target)
        scope_address = as_address(scope)
        if scope_address is not None and target_address:
            is_elsewhere = _in_different_subscriptions(ResourceId.parse(scope), target.azure_id)
            return not is_elsewhere and f"{target_address}/".startswith(f"{scope_address}/")

        def is_at_or_above_target(source: Resource) -> bool:
            if source.urn == target.urn:
                return True
            if target_address and (source_address := address_of(source)):
                return target_address.startswith(f"{source_address}/")
            return source.urn in target.depends_on

        sources = self.sources(assignment, "scope")
        return not sources or any(map(is_at_or_above_target, sources))


def _in_different_subscriptions(first: ResourceId | None, second: ResourceId | None) -> bool:
    return bool(first and second and first.subscription_id.lower() != second.subscription_id.lower())
