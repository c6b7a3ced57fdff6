"""What reading a delivery gives, whether it was read from raw or from an old output."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN
from lakezone.processing.checks.delivery_rules import failed_rules
from lakezone.processing.database import literal
from lakezone.processing.spec import IngestDataset
from lakezone.processing.tables.columns import FILE_COLUMN, TypedColumn, contract_columns, stamp_sql
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.state import DeliveryFacts, FileFacts, MergeRule, RawListing, TableState

from .file_names import has_numbering_gap, name_pattern
from .marker import Marker

DeliveryRecord = dict[str, Any]  # the JSON that says what became of a delivery, or a part of that


@dataclass(frozen=True)
class ReadDelivery:
    """A delivery's good rows in a file on this machine, and all else that was found in it."""

    stamp: datetime
    listing: RawListing | None
    facts: DeliveryFacts
    record: DeliveryRecord
    rows: Path  # in stored types, with `_delivery` and `_loaded_at`
    columns: tuple[TypedColumn, ...]
    may_repeat_keys: bool  # if so, the rows have their positions too
    rejected_keys: Path | None = None
    errors: dict[str, Path] | None = None  # its files for the error layer. None if they are there
    marker: Marker | None = None
    listed_ids: Path | None = None  # of a list: its id columns in every row, even a rejected one
    versions: Path | None = None  # with a view: the id and version of each resource, even of one that gives no row
    # How many accepted rows are left out of `rows` since their people are erased, by the hashed name of their file.
    # If the rows don't say which file they came in, the name is empty.
    erased_by_file: dict[str, int] = field(default_factory=dict)

    @property
    def row_count(self) -> int:
        return self.facts.rows_accepted - sum(self.erased_by_file.values())


@dataclass(frozen=True)
class GoodFile:
    """A file of a delivery that could be read."""

    name: str
    checksums: tuple[str, ...]  # of its bytes, and of the archive that it came in
    rows_accepted: int
    column_set: frozenset[str] = frozenset()  # empty if it is not known
    has_resources: bool = False  # of a view's type


def merge_rule(dataset: IngestDataset, earlier: MergeRule | None = None) -> MergeRule:
    """Returns the dataset's rule. A key keeps the order that its columns had in `earlier`, as its hashes need."""
    view = hashlib.sha256(dataset.view.definition.encode()).hexdigest()[:16] if dataset.view else ""
    if dataset.kind == "master":
        return MergeRule(kind="master", view=view)
    if dataset.view and dataset.view.key:
        return MergeRule(kind="transactional", key=(dataset.view.key,), view=view)
    key = dataset.contract.primary_key
    if earlier and set(earlier.key) == set(key):
        key = earlier.key
    return MergeRule(kind="transactional", key=key, changes=dataset.changes)


def is_appended(dataset: IngestDataset) -> bool:
    """Says whether the dataset has no key to merge by, so that it is files that can come twice, and not rows."""
    return dataset.kind != "master" and not (dataset.contract.primary_key or dataset.view)


def reading_settings(dataset: IngestDataset) -> str:
    """Returns a hash of everything in the config that what is found in a delivery depends on."""
    on_columns = [entry for entry in (*dataset.accept, *dataset.discard) if entry.startswith("column=")]
    settings = [dataset.contract.to_json(), dataset.kind, dataset.files, dataset.changes, on_columns]
    if dataset.list_keys:
        settings += [dataset.list_keys, dataset.is_erasure_list]
    if dataset.view:
        settings.append(dataset.view)
    return hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]


def file_ids(names: list[str], state: TableState) -> list[str]:
    """Returns a hash for each file's name. They differ even if a name repeats, as for `a.csv` and `a.csv.gz`."""
    seen = Counter[str]()
    ids = []
    for name in names:
        seen[name] += 1
        ids.append(state.digest(name, seen[name]))
    return ids


def delivery_columns_sql(name: str, stamp: datetime) -> str:
    return f"{literal(name)} AS {DELIVERY_COLUMN}, {stamp_sql(stamp)} AS {LOADED_AT_COLUMN}"


def file_column_sql(position: str, first_rows: list[int], ids: list[str]) -> str:
    """Returns the column that says which file a row came in, from its position and each file's first position."""

    def pick(start: int, end: int) -> str:
        if end - start <= 1:
            return literal(ids[start] if ids else "")
        middle = (start + end) // 2
        return f"CASE WHEN {position} < {first_rows[middle]} THEN {pick(start, middle)} ELSE {pick(middle, end)} END"

    return f"{pick(0, len(ids))} AS {FILE_COLUMN.name}"


def gather_facts(
    dataset: IngestDataset,
    state: TableState,
    record: DeliveryRecord,
    files: list[GoodFile],
    rows: Path,
    stamp: datetime,
) -> DeliveryFacts:
    """Returns what the delivery is judged by, now and whenever it is judged again."""
    accepted = TableRows.of_file(rows, record["rows_accepted"], contract_columns(dataset.contract))
    facts = DeliveryFacts(
        settings=reading_settings(dataset),
        checksum=state.digest(sorted(source["sha256"] for source in record["sources"])),
        rows_read=record["rows_read"],
        rows_accepted=record["rows_accepted"],
        files_read=len(files),
        files_rejected=record["files_rejected"],
        files_skipped=record["files_skipped"],
        file_patterns=dataset.files if record["files_skipped"] else (),
        has_mixed_columns=not dataset.files and len({file.column_set for file in files if file.column_set}) > 1,
        failed_rules=failed_rules(dataset.contract, dataset.changes, accepted, stamp, rows.parent),
    )
    if (
        dataset.kind == "master" and dataset.view
    ):  # the files of other types come and go, and their folder's name varies
        facts.has_numbering_gap = has_numbering_gap([file.name for file in files if file.has_resources])
    elif dataset.kind == "master":
        facts.has_numbering_gap = has_numbering_gap([file.name for file in files])
        for file in files:
            pattern = state.digest(name_pattern(file.name))
            facts.rows_by_name_pattern[pattern] = facts.rows_by_name_pattern.get(pattern, 0) + file.rows_accepted
    elif is_appended(dataset):
        facts.files = [
            FileFacts(name=id_, contents=sorted(set(map(state.digest, file.checksums))), rows=file.rows_accepted)
            for id_, file in zip(file_ids([file.name for file in files], state), files, strict=True)
        ]
    return facts
