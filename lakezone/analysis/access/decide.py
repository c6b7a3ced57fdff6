"""Decides a request by every route: someone's own roles and ACL entries, and then any chain of indirect routes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from .conditions import ANY_FILE
from .direct import Decision, decide_directly, direct_candidates
from .folders import ManagedFolder
from .model import AccessModel, Target
from .principals import Principal
from .roles import Operation
from .routes import AccessRoute, IndirectAccess

__all__ = ["ANYONE", "Decision", "decide", "decide_directly", "who_can"]

ANYONE = Principal("", "(anyone in the tenant)", "unknown")


def decide(access: AccessModel, who: Principal, operation: Operation, target: Target) -> Decision:
    """Returns the first route that allows the request, or else why the direct one does not."""
    return _Request(access, operation, target).decide(who)


def who_can(access: AccessModel, operation: Operation, target: Target) -> list[tuple[Principal, Decision]]:
    """Returns everyone who is allowed, each with the reason."""
    request = _Request(access, operation, target)
    candidates = sorted((access.principals[key] for key in request.candidates()), key=lambda who: (who.name, who.key))
    decisions = ((who, request.decide(who)) for who in (ANYONE, *candidates) if who.kind != "lake_group")
    return [(who, decision) for who, decision in decisions if decision.allowed]


class _Place:
    """One place where a request can be met: its own target, or a folder that is linked to that."""

    def __init__(self, access: AccessModel, operation: Operation, target: Target, folder: ManagedFolder) -> None:
        self._access = access
        self._operation: Operation = operation
        self._target = target
        self.folder = folder  # the target's, narrowed to the dataset that is asked about

    @cached_property
    def _exposed(self) -> list[tuple[AccessRoute, set[str]]]:
        return [
            (route, self._access.with_members(set(route.exposed_to(self._operation, self.folder))))
            for route in self._access.routes
        ]

    @cached_property
    def _direct(self) -> set[str]:
        return direct_candidates(self._access, self._operation, self._target)

    @cached_property
    def candidates(self) -> set[str]:
        """The keys of all who may get here as themselves, and can do more than anyone can."""
        return self._direct.union(*(keys for _, keys in self._exposed))

    @cached_property
    def _is_open_to_anyone(self) -> bool:
        return decide_directly(self._access, ANYONE, self._operation, self._target).allowed

    def direct_way(self, who: Principal) -> IndirectAccess | None:
        if who.key not in self._direct and not self._is_open_to_anyone:
            return None
        decision = decide_directly(self._access, who, self._operation, self._target)
        return IndirectAccess(decision.by, decision.reason) if decision.allowed else None

    def indirect_way(self, who: Principal) -> IndirectAccess | None:
        """Returns how someone gets here through a service, or else by acting as an identity that gets here."""
        if exposure := self._exposure(who):
            return exposure
        identities = self._access.identities_of(who.key)
        reaching = (key for key in self.candidates if key in identities) if identities else ()
        for key in sorted(reaching, key=lambda key: (len(identities[key].reason), key)):
            identity = self._access.principals[key]
            if last_hop := self.direct_way(identity) or self._exposure(identity):
                return identities[key].then(last_hop.reason)
        return None

    def _exposure(self, who: Principal) -> IndirectAccess | None:
        for route, keys in self._exposed:
            if who.key in keys:
                for reason in route.exposures(who, self._operation, self.folder):
                    return IndirectAccess(route.id, reason)
        return None


class _Request:
    """One operation on one target. It keeps what is the same for every principal that is asked about."""

    def __init__(self, access: AccessModel, operation: Operation, target: Target) -> None:
        self._access = access
        self._operation: Operation = operation
        self._target = target
        folder = target.folder.for_dataset(target.below[0]) if target.below else target.folder
        self._place = _Place(access, operation, target, folder)

    def candidates(self) -> set[str]:
        keys = self._place.candidates.union(*(place.candidates for _, place in self._linked))
        return keys | self._access.actors_as(keys)

    def decide(self, who: Principal) -> Decision:
        decision = decide_directly(self._access, who, self._operation, self._target)
        if not decision.allowed and (way := self._place.indirect_way(who) or self._way_by_link(who)):
            decision = Decision(True, way.route, way.reason)
        if decision.allowed and (owner := self._target.folder.retired_owner):
            return replace(decision, reason=f"{decision.reason}. {owner} is retired, and this route is still open")
        return decision

    def _way_by_link(self, who: Principal) -> IndirectAccess | None:
        for link, place in self._linked:
            if way := place.direct_way(who) or place.indirect_way(who):
                return IndirectAccess(link.route, f"{link.reason}; there, {way.reason}")
        return None

    @cached_property
    def _linked(self) -> list[tuple[IndirectAccess, _Place]]:
        places = []
        for link, folder in _linked_folders(self._access, self._operation, self._place.folder):
            target = self._access.target_of(folder, (folder.dataset, ANY_FILE) if folder.dataset else ())
            places.append((link, _Place(self._access, self._operation, target, folder)))
        return places


def _linked_folders(
    access: AccessModel, operation: Operation, start: ManagedFolder
) -> Iterator[tuple[IndirectAccess, ManagedFolder]]:
    """Yields each folder that a chain of links leads to, nearest first. A route follows its own links to their end."""
    seen = {(start.label, start.dataset)}
    waiting: deque[tuple[ManagedFolder, IndirectAccess | None, AccessRoute | None]] = deque([(start, None, None)])
    while waiting:
        folder, so_far, last_route = waiting.popleft()
        for route in access.routes:
            for link in () if route is last_route else route.linked_folders(operation, folder):
                if (link.folder.label, link.folder.dataset) not in seen:
                    seen.add((link.folder.label, link.folder.dataset))
                    chain = so_far.then(link.reason) if so_far else IndirectAccess(route.id, link.reason)
                    waiting.append((link.folder, chain, route))
                    yield chain, link.folder
