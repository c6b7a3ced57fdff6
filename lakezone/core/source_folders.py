"""Folders in a source, and whether two copies of them take any of the same files."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

OwnerT = TypeVar("OwnerT")

# How one folder lies to another. "may overlap" is for two paths with different starts, which can't be compared.
Relation = Literal["is", "holds", "lies inside", "may overlap"]


@dataclass(frozen=True)
class SourceFolder:
    """A folder that is copied, with all that is below it. Every spelling of one folder gives an equal value."""

    store: str  # the bucket, the container or the server. It is "" if the source does not say which it reads
    parts: tuple[str, ...]  # whole names, so `orders` does not hold `orders-public`
    from_home: bool = False  # whether the path starts at a user's home folder, and not at the store's root


def path_parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/") if part)


class SourceFolderIndex(Generic[OwnerT]):
    """Finds a folder that shares files with a given one, in a time that does not grow with the number of folders."""

    def __init__(self, folders: Iterable[tuple[SourceFolder, OwnerT]]) -> None:
        self._at: dict[SourceFolder, OwnerT] = {}
        self._at_or_below: dict[SourceFolder, OwnerT] = {}
        for folder, owner in folders:
            self._at.setdefault(folder, owner)
            for outer in _with_parents(folder):
                self._at_or_below.setdefault(outer, owner)

    def overlap(self, folder: SourceFolder) -> tuple[Relation, OwnerT] | None:
        """Returns how the folder lies to one of the index's, and that one's owner, or None if it is apart from all."""
        if folder in self._at:
            return "is", self._at[folder]
        if folder in self._at_or_below:
            return "holds", self._at_or_below[folder]
        for outer in _with_parents(folder):
            if outer in self._at:
                return "lies inside", self._at[outer]
        other_start = SourceFolder(folder.store, (), not folder.from_home)  # a home folder can be anywhere
        if other_start in self._at_or_below:
            return "may overlap", self._at_or_below[other_start]
        return None


def _with_parents(folder: SourceFolder) -> list[SourceFolder]:
    depths = range(len(folder.parts) + 1)
    return [SourceFolder(folder.store, folder.parts[:depth], folder.from_home) for depth in depths]
