"""Changes a table's rows to what the verdicts on its deliveries call for. Each kind of table has its own way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from lakezone.contracts.contract import DELIVERY_COLUMN
from lakezone.processing.context import RunContext
from lakezone.processing.database import list_sql
from lakezone.processing.spec import IngestDataset
from lakezone.processing.tables.columns import FILE_COLUMN, came_in_sql
from lakezone.processing.tables.data_files import add_file, add_rows, can_add_as_it_is, remove_rows
from lakezone.processing.tables.rows import stored_rows_sql
from lakezone.processing.tables.table import LakeTable

from .keyed_table import KeyedTable, ReadAgain
from .merge import DuckDbMerge, MergeEngine
from .reading import ReadDelivery, is_appended
from .spark_merge import SparkMerge
from .verdicts import Verdicts


class TableKind(Protocol):
    """Both methods are called while the table's state still has the earlier verdicts."""

    def needed(self, verdicts: Verdicts, just_read: Mapping[str, ReadDelivery]) -> list[str]:
        """Returns the deliveries that have rows which the table should get now."""
        ...

    def apply(self, verdicts: Verdicts, needed: Mapping[str, ReadDelivery]) -> None:
        """Adds those rows, and takes out those that no longer belong."""
        ...


def table_kind(table: LakeTable, dataset: IngestDataset, context: RunContext, read_again: ReadAgain) -> TableKind:
    if dataset.kind == "master":
        return _MasterTable(table)
    if is_appended(dataset):
        return _AppendedTable(table)
    return KeyedTable(table, dataset, merge_engine(dataset, context), read_again)


def merge_engine(dataset: IngestDataset, context: RunContext) -> MergeEngine:
    return SparkMerge(context.spark(dataset.staging)) if dataset.engine == "spark" else DuckDbMerge()


def _add_all_rows(table: LakeTable, read: ReadDelivery) -> None:
    if can_add_as_it_is(table, read.rows):
        add_file(table, read.rows, read.row_count)
    else:
        rows = stored_rows_sql([read.rows], table.stored_columns)
        add_rows(table, rows, read.row_count, read.rows.stat().st_size)


@dataclass(frozen=True)
class _MasterTable:
    """Holds the rows of the last delivery that is published. If there is none, it keeps those that it has."""

    table: LakeTable

    def needed(self, verdicts: Verdicts, just_read: Mapping[str, ReadDelivery]) -> list[str]:
        published = (name for name, verdict in verdicts.items() if verdict.status == "published")
        last = [name for name in published if not self.table.state.deliveries[name].is_repeat][-1:]
        return [name for name in last if name != self.table.state.snapshot or name in just_read]

    def apply(self, verdicts: Verdicts, needed: Mapping[str, ReadDelivery]) -> None:
        table = self.table
        for name, read in needed.items():
            table.files, table.state.snapshot = {}, name
            table.state.columns, table.state.unfilled_columns = read.columns, []
            _add_all_rows(table, read)
            table.note_rows_changed()


@dataclass(frozen=True)
class _AppendedTable:
    """Holds the rows of each file that is published, and that no other file repeats or replaces."""

    table: LakeTable

    def needed(self, verdicts: Verdicts, just_read: Mapping[str, ReadDelivery]) -> list[str]:
        ledger = self.table.state.deliveries
        return [name for name, verdict in verdicts.items() if set(verdict.files) - set(ledger[name].files_in_table)]

    def apply(self, verdicts: Verdicts, needed: Mapping[str, ReadDelivery]) -> None:
        table, ledger = self.table, self.table.state.deliveries
        withdrawn = [name for name in verdicts if ledger[name].status == "published" != verdicts[name].status]
        replaced = [
            f"{name}/{file}"
            for name in verdicts
            for file in ledger[name].files_in_table
            if file not in verdicts[name].files
        ]
        if withdrawn or replaced:
            remove_deliveries(table, withdrawn, replaced)
        wanted = {
            f"{name}/{file.name}": file.rows - read.erased_by_file.get(file.name, 0)
            for name, read in needed.items()
            for file in read.facts.files
            if file.name in verdicts[name].files and file.name not in ledger[name].files_in_table
        }
        reads, count = list(needed.values()), sum(wanted.values())
        if len(reads) == 1 and count == reads[0].row_count:
            _add_all_rows(table, reads[0])
        elif count:
            rows = stored_rows_sql([read.rows for read in reads], table.stored_columns)
            size = sum(read.rows.stat().st_size for read in reads)
            add_rows(table, f"FROM ({rows}) WHERE {_FILE_OF_ROW} IN {list_sql(tuple(wanted))}", count, size)
        if count:
            table.note_rows_changed()


_FILE_OF_ROW = f"{DELIVERY_COLUMN} || '/' || {FILE_COLUMN.name}"


def remove_deliveries(table: LakeTable, deliveries: list[str], files: list[str]) -> None:
    """Takes whole deliveries out of a table with no key, and single files, each given as `<delivery>/<hashed name>`."""
    condition = f"{came_in_sql(deliveries)} OR {_FILE_OF_ROW} IN {list_sql(tuple(files))}"
    if remove_rows(table, table.files.values(), condition):
        table.note_rows_changed()
