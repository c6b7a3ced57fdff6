"""Changes after which Azure or a job would delete data or logs sooner."""

from collections.abc import Iterator
from dataclasses import dataclass

from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.lifecycle import Retention
from lakezone.resource_types.monitor import LOG_WORKSPACE
from lakezone.resource_types.storage import CONTAINER

from .snapshot import PlanSnapshot
from .unsafe_change import UnsafeChange

_LOG_ARCHIVE = "lakezone:LogArchive"
_COPY_IT_OUT = "Copy out what must be kept, then accept this."
_KEEP_ERRORS = "To keep them, set `error: {delete_after_days: never}`. Or copy out what must be kept, and accept this."


@dataclass(frozen=True)
class _Shortening:
    """A place whose data would be deleted sooner."""

    label: str
    id: str  # in the id of a change
    zone: str | None
    old_days: float | None
    new_days: float

    @property
    def kept(self) -> str:
        return "for good" if self.old_days is None else f"for {self.old_days}"


def delete_rules(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a new or shorter retention, whether a lifecycle rule applies it or an owner's job does."""
    before, after = Retention(base.graph), Retention(head.graph)
    found = dict(_in_data_folders(base, head, before, after))
    with_tables = {_of_owner(folder.label) for folder in head.access.data_folders.values() if folder.tables}
    for (zone, layer, owner, data_class), shortening in found.items():
        raw, error = (found.get((zone, other, owner, data_class)) for other in ("raw", "error"))
        # Error follows raw, so one edit that shortens both is one change.
        follower = error if raw and error and raw.new_days == error.new_days else None
        if layer == "error" and not follower:
            yield _change(shortening, instead=_KEEP_ERRORS)
        elif layer != "error":
            what = "Files and table rows" if shortening.label in with_tables else "Files"
            yield _change(shortening, what, follower if layer == "raw" else None)
    yield from map(_change, _in_own_containers(base, before, after))


def abandoned_tables(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a folder whose last table leaves the config, so that a lifecycle rule takes over from the job."""
    after = Retention(head.graph)
    for label, new in head.access.data_folders.items():
        old = base.access.data_folders.get(label)
        if old and old.tables and not new.tables and (days := after.days_by_rule(new.account_name, new.prefix)):
            what = (
                f"No dataset makes a table in {label} any more, so Azure would delete each file there after {days} "
                "days. The tables that are left become unreadable with the first one."
            )
            instead = (
                "To keep them whole, keep their datasets, and retire the owner. If nobody reads them, accept this."
            )
            yield UnsafeChange(f"tables-abandoned:{new.scope}", what, instead, new.zone)


def log_retention(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a workspace that keeps logs for less long. What its archive goes on keeping is not lost."""
    for old, new in base.kept_in(head, LOG_WORKSPACE.kind):
        old_days, new_days = old.value("retentionInDays"), new.value("retentionInDays")
        archives = (archive for archive in head.graph.of(_LOG_ARCHIVE) if archive.value("workspaceId") == new.id)
        new_days = max((archive.value("days") for archive in archives), default=new_days)
        if old_days and new_days and new_days < old_days:
            what = (
                f"Logs in workspace {old.name} would be kept for {new_days} days, where they were kept for {old_days}."
            )
            yield UnsafeChange(f"log-retention:{old.name}:{new_days}", what, _COPY_IT_OUT, zone=None)


def _change(
    place: _Shortening, subject: str = "Files", follower: _Shortening | None = None, instead: str = _COPY_IT_OUT
) -> UnsafeChange:
    what = (
        f"{subject} in {place.label} would be deleted after {place.new_days} days, where they were kept {place.kept}. "
    )
    if follower:
        what += f"So would those in {follower.label}, which were kept {follower.kept}. "
    what += "Older ones go within a day of deploying."
    return UnsafeChange(f"delete-rule:{place.id}:{place.new_days}", what, instead, place.zone)


def _of_owner(name: str) -> str:
    """Drops the class from a folder's label or scope. An owner's two folders in a layer are one change."""
    return name.rpartition("/")[0]


def _in_data_folders(
    base: PlanSnapshot, head: PlanSnapshot, before: Retention, after: Retention
) -> Iterator[tuple[tuple[str, str, str | None, str | None], _Shortening]]:
    """Yields each shortening by zone, layer, owner and class. A new folder holds no files, unless it adopts some."""
    for label, new in head.access.data_folders.items():
        old = base.access.data_folders.get(label)
        if not old and not new.adopts:
            continue
        old_days, new_days = _days_before(before, old, new), after.days_in(new)
        if new_days is not None and (old_days is None or new_days < old_days):
            shortening = _Shortening(_of_owner(label), _of_owner(new.scope), new.zone, old_days, new_days)
            yield (new.zone, new.layer, new.owner_name, new.data_class), shortening


def _days_before(before: Retention, old: ManagedFolder | None, new: ManagedFolder) -> float | None:
    """A folder that moves to another container is compared with the old one, unless it adopts what is there."""
    if old and (old.prefix == new.prefix or not new.adopts):
        return before.days_in(old)
    return before.days_by_rule(new.account_name, new.prefix)


def _in_own_containers(base: PlanSnapshot, before: Retention, after: Retention) -> Iterator[_Shortening]:
    """Yields each shortening in a container that the user's own program adds."""
    lake_containers = {folder.container.urn for folder in base.access.folders if folder.container}
    for container in base.graph.of(CONTAINER.kind):
        if container.urn in lake_containers:
            continue
        place = container.value("accountName"), f"{container.value('containerName')}/"
        old_days, new_days = before.days_by_rule(*place), after.days_by_rule(*place)
        if new_days is not None and (old_days is None or new_days < old_days):
            id_ = container.name.replace(":", "/").replace("/data/", "/", 1)
            yield _Shortening(container.name, id_, base.graph.zone_of(container), old_days, new_days)
