"""Makes one unsafe change of an edit to an integration's `defaults`, which is an edit to each of its datasets."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.core.yaml_tree import Node

from .edit import SettingEdit, Subject

_DATASET_DEPTH = 6  # a dataset's path is its owner's four keys, datasets and its name


def merged(changes: Iterable[tuple[SettingEdit, UnsafeChange]], document: Node) -> Iterator[UnsafeChange]:
    """Yields the changes, with one in place of those that one line of the config makes to several datasets."""
    groups: defaultdict[Hashable, list[tuple[SettingEdit, UnsafeChange]]] = defaultdict(list)
    for edit, change in changes:
        keys = edit.path[_DATASET_DEPTH:]
        if change.id == edit.id and keys and ".".join(map(str, keys)) == edit.key:
            node = document.find(*edit.path)  # every dataset that takes a default has that very node
            groups[edit.path[: _DATASET_DEPTH - 1], keys, repr((edit.old, edit.new)), id(node)].append((edit, change))
        else:
            groups[change].append((edit, change))
    for (edit, change), *others in groups.values():
        if others:
            names = [str(one.path[_DATASET_DEPTH - 1]) for one in (edit, *(other for other, _ in others))]
            owner = Subject("owner", edit.subject.name.rpartition("/")[0])
            for_all = replace(edit, subject=owner, key=f"datasets.{edit.key}")
            what = f"{for_all} That applies to {', '.join(names)}. {edit.meaning.harm}"
            change = replace(change, id=for_all.id, what=what)
        yield change
