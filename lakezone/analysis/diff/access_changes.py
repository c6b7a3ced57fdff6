"""Finds who gains and who loses access between two plans."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import get_args

from lakezone.analysis.access.caveats import network_warning
from lakezone.analysis.access.decide import who_can
from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.principals import Principal
from lakezone.analysis.access.products import ThroughProducts
from lakezone.analysis.access.roles import Operation
from lakezone.core.layers import STAGING_LAYERS

from .products import produced_datasets
from .snapshot import PlanSnapshot

_DIRECT_ROUTES = {"acl", "role"}


@dataclass(frozen=True)
class AccessChange:
    folder: str
    sensitive: bool
    principal: str
    change: str  # gains or loses
    operations: list[str]
    route: str  # acl, role, or the id of an indirect route
    managed_identity: bool
    object_id: str | None  # None if the stack creates the principal
    network: str | None  # what may keep it from the data all the same
    routine: bool  # whether it comes and goes with the folder itself, so that there is nothing to review
    keeps_by: str | None = None  # the indirect route that is left to someone who loses a grant


def _questions(snapshot: PlanSnapshot) -> Iterator[tuple[str, ManagedFolder, Operation]]:
    """Yields each folder and operation whose answer is compared, with the label to show for it."""
    for folder in snapshot.access.folders:
        if folder.layer in STAGING_LAYERS:  # it has the readers of the tables that it holds copies of
            continue
        if folder.data_class:
            yield folder.label, folder, "read"
            yield folder.label, folder, "write"
        elif (folder.container_name, folder.path) == ("raw", ""):  # one group browses all of a zone's layers
            yield f"{folder.zone}:*", folder, "list"


def _all_access(snapshot: PlanSnapshot, other_side: PlanSnapshot) -> dict[tuple[str, str], dict[str, AccessChange]]:
    """Returns what is allowed, by folder and principal, and then by operation.

    An existing principal is known by its object id, whatever the config calls it.
    """
    access, other_labels = snapshot.access, {folder.label for folder in other_side.access.folders}
    found: dict[tuple[str, str], dict[str, AccessChange]] = {}
    for label, folder, operation in _questions(snapshot):
        target, is_only_here = access.target_of(folder), folder.label not in other_labels
        for who, decision in who_can(access, operation, target):
            object_id = None if who.created else who.key
            found.setdefault((label, object_id or who.name), {})[operation] = AccessChange(
                folder=label,
                sensitive=folder.data_class == "sensitive",
                principal=who.name,
                change="",
                operations=[],
                route=decision.by,
                managed_identity=bool(who.zone),
                object_id=object_id,
                network=network_warning(access, who, target),
                routine=is_only_here and has_usual_access(access, who, folder),
            )
    return found


def access_changes(base: PlanSnapshot, head: PlanSnapshot) -> list[AccessChange]:
    before, after = _all_access(base, head), _all_access(head, base)
    if any(dataset.columns is None for dataset in produced_datasets(base).values()):
        # A plan from lakezone 0.1 has no traced columns, so every product in it would seem to pass its inputs on.
        for by_operation in before.values():
            for operation in [key for key, allowed in by_operation.items() if allowed.route == ThroughProducts.id]:
                del by_operation[operation]

    grouped: dict[tuple[Hashable, ...], AccessChange] = {}
    for key in before.keys() | after.keys():
        for operation in get_args(Operation):
            if change := _change(before.get(key, {}).get(operation), after.get(key, {}).get(operation)):
                same = (key, change.change, change.route, change.keeps_by)
                grouped.setdefault(same, replace(change, operations=[])).operations.append(operation)
    changes = list(grouped.values())
    # A folder that leaves the config stays in the lake, where a role still reaches it.
    dropped = base.access.data_folders.keys() - head.access.data_folders.keys()
    changes = [change for change in changes if not (change.route == "role" and change.folder in dropped)]
    return sorted(changes, key=_sensitive_first)


def _sensitive_first(change: AccessChange) -> tuple[object, ...]:
    return (
        not change.sensitive,
        change.change,
        change.folder,
        change.principal,
        change.operations,
        change.object_id or "",
    )


def _change(old: AccessChange | None, new: AccessChange | None) -> AccessChange | None:
    """Compares how one principal may do one thing in one folder. A grant counts even beside an indirect route."""
    if old and new and (old.route == new.route or {old.route, new.route} <= _DIRECT_ROUTES):
        return None
    if old and (not new or old.route in _DIRECT_ROUTES):
        return replace(old, change="loses", keeps_by=new and new.route)
    return new and replace(new, change="gains")


def has_usual_access(access: AccessModel, who: Principal, folder: ManagedFolder) -> bool:
    """Whether every such folder is open to this principal: its owner's own identity, a deployer or a scanner."""
    is_its_own = who.own_container == folder.container_name or (folder.owner and folder.owner.principal == who.name)
    is_a_deployer = any(access.principals.is_in(who.key, deployer) for deployer in access.principals.deployers)
    return bool(is_its_own or is_a_deployer or who.scans)
