"""Changes to a dataset that would expose or strand its data."""

from collections.abc import Iterator

from .snapshot import PlanSnapshot
from .unsafe_change import UnsafeChange


def reclassified(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    for old, new in base.owners_kept_in(head):
        old_classes = {dataset.name: dataset.data_class for dataset in old.datasets}
        for dataset in new.datasets:
            old_class = old_classes.get(dataset.name, dataset.data_class)
            if old_class == dataset.data_class:
                continue
            name = new.dataset_id(dataset)
            what = (
                f"Dataset {name} goes from {old_class} to {dataset.data_class}. Its files so far stay in {old_class}."
            )
            if old_class == "sensitive":
                instead = "Make sure that it holds no personal data, then accept this."
            else:
                instead = "Move its files out of the general folders, where more people read them, then accept this."
            yield UnsafeChange(f"class:{name}:{dataset.data_class}", what, instead, new.zone)


def removed(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    for old, new in base.owners_kept_in(head):
        kept = {dataset.name for dataset in new.datasets}
        for dataset in old.datasets:
            if dataset.name not in kept and not new.retired:
                name = old.dataset_id(dataset)
                what = (
                    f"Dataset {name} is removed or renamed. Its files stay under that name, where nothing reads them."
                )
                instead = (
                    "Keep its name: a new one starts empty, copies all since its `start`, and has a new event hub. "
                    "To end it, accept this."
                )
                yield UnsafeChange(f"dataset-removed:{name}", what, instead, new.zone)
