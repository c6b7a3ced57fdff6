"""Finds who gains and who loses access between two plans."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lakezone.analysis.access.caveats import network_warning
from lakezone.analysis.access.decide import who_can
from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.principals import Principal
from lakezone.analysis.access.roles import Operation
from lakezone.core.layers import STAGING_LAYERS

from .snapshot import PlanSnapshot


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
                routine=is_only_here and _is_routine(access, who, folder),
            )
    return found


def access_changes(base: PlanSnapshot, head: PlanSnapshot) -> list[AccessChange]:
    before, after = _all_access(base, head), _all_access(head, base)
    changes = []
    for direction, one_side, other_side in (("gains", after, before), ("loses", before, after)):
        for key, by_operation in one_side.items():
            if operations := [operation for operation in by_operation if operation not in other_side.get(key, {})]:
                changes.append(replace(by_operation[operations[0]], change=direction, operations=operations))
    # A folder that leaves the config stays in the lake, where a role still reaches it.
    dropped = base.access.data_folders.keys() - head.access.data_folders.keys()
    changes = [change for change in changes if not (change.route == "role" and change.folder in dropped)]
    return sorted(changes, key=lambda change: (not change.sensitive, change.change, change.folder, change.principal))


def _is_routine(access: AccessModel, who: Principal, folder: ManagedFolder) -> bool:
    """Whether every such folder is open to this principal: its owner's own identity, a deployer or a scanner."""
    is_its_own = who.own_container == folder.container_name or (folder.owner and folder.owner.principal == who.name)
    is_a_deployer = any(access.principals.is_in(who.key, deployer) for deployer in access.principals.deployers)
    return bool(is_its_own or is_a_deployer or who.scans)
