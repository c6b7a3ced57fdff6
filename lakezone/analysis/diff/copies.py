"""Changes after which the files of a sensitive dataset are copied again, with less protection."""

from collections.abc import Iterator

from lakezone.analysis.rules.copies import DatasetCopy, dataset_copies
from lakezone.config.schema import source_types
from lakezone.contracts.contract import normalized_name
from lakezone.core.facts import ValidatedDatasetFacts
from lakezone.core.source_folders import SourceFolder, SourceFolderIndex

from .snapshot import PlanSnapshot
from .unsafe_change import UnsafeChange


def copied_as_general(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a general dataset that starts to copy files which another dataset has been copying as sensitive."""
    before = list(dataset_copies(base.graph))
    live = ((copy.folder, copy.dataset_id) for copy in before if copy.dataset.data_class == "sensitive")
    sensitive = SourceFolderIndex([*live, *_sensitive_folders_of_retired_owners(base)])
    for copy in _not_among(before, head):
        if copy.dataset.data_class == "general" and (overlap := sensitive.overlap(copy.folder)):
            relation, other = overlap
            if other != copy.dataset_id:  # a dataset's own new class is reported as that
                what = (
                    f"Dataset {copy.dataset_id} is general, and its {copy.path_key} {copy.shown_path} {relation} "
                    f"the {copy.path_key} that {other} has been copying as sensitive."
                )
                instead = "Set `class: sensitive`. If those files hold no personal data, accept this."
                yield UnsafeChange(f"class:{copy.dataset_id}:general", what, instead, copy.owner.zone)


def copied_without_labels(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a table that starts to read a personal column of another dataset's files, and does not label it."""
    with_contracts = [copy for copy in dataset_copies(base.graph) if isinstance(copy.dataset, ValidatedDatasetFacts)]
    for copy in _not_among(with_contracts, head):
        if not isinstance(table := copy.dataset, ValidatedDatasetFacts):
            continue
        own_folder = SourceFolderIndex([(copy.folder, copy)])
        personal = {
            normalized_name(column): other.dataset_id
            for other in with_contracts
            if isinstance(other.dataset, ValidatedDatasetFacts) and own_folder.overlap(other.folder)
            if other.dataset_id != copy.dataset_id and may_share_files(table, other.dataset)
            for column in other.dataset.personal
        }
        for column, _ in table.columns:
            if column not in table.personal and (other_id := personal.get(normalized_name(column))):
                what = (
                    f"Column {column} of {copy.dataset_id} is not labelled as personal. "
                    f"Dataset {other_id} copies the same files, and labels it so."
                )
                instead = "Label it. If it holds something else, accept this."
                yield UnsafeChange(f"personal:{copy.dataset_id}:{column}", what, instead, copy.owner.zone)


def _not_among(before: list[DatasetCopy], head: PlanSnapshot) -> Iterator[DatasetCopy]:
    # An older plan has no paths, so there it is enough that the dataset exists.
    known = {(copy.dataset_id, None if copy.dataset.path is None else copy.folder) for copy in before}
    for copy in dataset_copies(head.graph):
        if not known & {(copy.dataset_id, copy.folder), (copy.dataset_id, None)}:
            yield copy


def may_share_files(first: ValidatedDatasetFacts, second: ValidatedDatasetFacts) -> bool:
    """Datasets that each choose their own files by other patterns are taken to have different ones."""
    patterns, other_patterns = set(first.table.files), set(second.table.files)
    return not patterns or not other_patterns or bool(patterns & other_patterns)


def _sensitive_folders_of_retired_owners(snapshot: PlanSnapshot) -> Iterator[tuple[SourceFolder, str]]:
    """A retired owner has no pipelines, so only the settings say what it copied."""
    for zone, _, owner_name, owner in snapshot.settings.owners() if snapshot.settings else ():
        source = source_types().get((owner.get("source") or {}).get("type", ""))
        if not owner["retired"] or not source:
            continue
        facts = source.describe(source.config.model_construct(**owner["source"]))
        for name, dataset in owner["datasets"].items():
            path = dataset.get(source.path_key)
            is_sensitive = dataset["class"] == "sensitive"
            if facts and is_sensitive and path is not None and (folder := source.copied_folder(facts, path)):
                yield folder, f"{zone}/{owner_name}/{name}"
