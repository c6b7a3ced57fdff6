"""Warns of a sandbox through which sensitive data could reach people who may not read it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from lakezone.core.phrases import first_few
from lakezone.core.reachability import reachable

from .estate import Estate
from .folders import FolderModel


def sandbox_warnings(estate: Estate) -> Iterator[str]:
    """Yields a warning for each general sandbox whose writer reads a sensitive folder that one of its readers can't."""
    members: defaultdict[str, set[str]] = defaultdict(set)
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for group, member in estate.memberships():
        members[group].add(member)
        groups[member].add(group)

    sandboxes: dict[str, FolderModel] = {}
    sensitive_by_group: defaultdict[str, set[str]] = defaultdict(set)
    for label, layer, folder in _data_folders(estate):
        if folder.data_class == "sensitive":
            for group in _groups_that_may(folder, "r"):
                sensitive_by_group[group].add(label)
        elif layer == "workspace":
            sandboxes[label] = folder

    @cache
    def sensitive_folders_of(name: str) -> set[str]:
        return {label for group in reachable(name, groups) for label in sensitive_by_group.get(group, ())}

    def who_may(folder: FolderModel, permission: str) -> list[str]:
        return sorted({name for group in _groups_that_may(folder, permission) for name in reachable(group, members)})

    for label, sandbox in sandboxes.items():
        readers = who_may(sandbox, "r")  # its writers read it too
        if not readers:
            continue
        read_by_all = set.intersection(*map(sensitive_folders_of, readers))
        if carriers := [writer for writer in who_may(sandbox, "w") if sensitive_folders_of(writer) - read_by_all]:
            exposed = min(sensitive_folders_of(carriers[0]) - read_by_all)
            outsiders = [reader for reader in readers if exposed not in sensitive_folders_of(reader)]
            also = f" Data can also leave this way through {first_few(carriers[1:])}." if carriers[1:] else ""
            yield (
                f"{carriers[0]} can copy from {exposed} to the sandbox {label}, where {first_few(outsiders)} can read "
                f"it, and nothing checks that.{also} Have them write the workspace's sensitive folder instead."
            )


def _data_folders(estate: Estate) -> Iterator[tuple[str, str, FolderModel]]:
    """Yields the label and the layer of each general and each sensitive folder, with the folder."""
    for zone in estate.zones:
        for owner in zone.owners:
            for owned in owner.layers:
                for folder in owned.data_folders:
                    yield f"{zone.name}:{owned.layer}/{folder.path}", owned.layer, folder


def _groups_that_may(folder: FolderModel, permission: str) -> set[str]:
    return {entry.group for entry in folder.acl if entry.group and permission in entry.permissions}
