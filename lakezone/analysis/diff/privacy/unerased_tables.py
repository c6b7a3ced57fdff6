"""Changes after which the rows that one dataset erases people from are also in a table that keeps those people."""

from collections.abc import Iterator

from lakezone.analysis.diff.copies import may_share_files
from lakezone.analysis.diff.settings.words import listed
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.analysis.rules.copies import DatasetCopy, dataset_copies
from lakezone.core.facts import ValidatedDatasetFacts
from lakezone.core.naming import digest
from lakezone.core.source_folders import SourceFolderIndex

from .planned_tables import PlannedTables

_CopiedTable = tuple[DatasetCopy, ValidatedDatasetFacts]


def copied_again(before: PlannedTables, after: PlannedTables) -> Iterator[UnsafeChange]:
    """A table counts when it is new, or reads other files. The dataset that erases may leave in the same change."""
    old_tables, new_tables = _copied_tables(before), _copied_tables(after)
    known = {(copy.dataset_id, copy.folder, *table.table.files) for copy, table in old_tables}
    erasing = [(copy, table, table.erase.people.dataset_id) for copy, table in old_tables + new_tables if table.erase]
    for copy, table in new_tables:
        if (copy.dataset_id, copy.folder, *table.table.files) in known:
            continue
        own_folder = SourceFolderIndex([(copy.folder, copy)])
        followed = (copy.dataset_id, table.erase and table.erase.people.dataset_id)  # a list doesn't erase itself
        missed = {
            (other.dataset_id, list_id)
            for other, other_table, list_id in erasing
            if other.dataset_id != copy.dataset_id and list_id not in followed
            if own_folder.overlap(other.folder) and may_share_files(table, other_table)
        }
        if missed:
            others, lists = (sorted(set(names)) for names in zip(*missed, strict=True))
            what = (
                f"Dataset {copy.dataset_id} copies the {copy.path_key} {copy.shown_path}, and so may have the rows of "
                f"{listed(others)}. It does not erase the people on {listed(lists)}, who would stay in its table."
            )
            instead = "Give it the same `erase`. If its rows are about none of those people, accept this."
            id_ = f"unerased:{copy.dataset_id}:{digest(copy.shown_path, *others, *lists)}"
            yield UnsafeChange(id_, what, instead, copy.owner.zone)


def _copied_tables(tables: PlannedTables) -> list[_CopiedTable]:
    copies = dataset_copies(tables.snapshot.graph)
    return [(copy, copy.dataset) for copy in copies if isinstance(copy.dataset, ValidatedDatasetFacts)]
