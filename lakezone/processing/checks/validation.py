"""Checks the files of one delivery, and splits their rows into accepted and rejected."""

import csv
import json
from collections import Counter
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path

import duckdb

from lakezone.contracts.contract import Contract, sql_type
from lakezone.processing.database import Database, identifier, literal, make_room_for, query_integer
from lakezone.processing.errors import ProcessingError, UnreadableFileError, resource_shortage
from lakezone.processing.readers.detect import read_attempts
from lakezone.processing.readers.limits import MIB
from lakezone.processing.readers.partition_folders import (
    not_requiring,
    partition_values,
    unused_partitions,
    with_partition_values,
)
from lakezone.processing.readers.rows import BLANK_LINE, FileRows
from lakezone.processing.spec import Changes
from lakezone.processing.tables.columns import exact_text_sql, in_order_sql, to_stored_sql
from lakezone.processing.tables.rows import write_parquet

from .changes import contract_for_headers
from .query import REASON_SEPARATOR, is_checked_delete_sql, validation_query

_FETCH_ROWS = 50_000
_NOT_THE_FILES_FAULT = duckdb.InterruptException | duckdb.FatalException | duckdb.ParserException


@dataclass(frozen=True, eq=False)
class LoadedFile:
    """A file whose rows are in the table `checked`, in the file's order, from `first_rowid` on."""

    name: str
    rows: FileRows
    first_rowid: int
    count: int

    @property
    def rowid_condition(self) -> str:
        """The SQL condition that picks this file's rows."""
        return f"rowid >= {self.first_rowid} AND rowid < {self.first_rowid + self.count}"


class DeliveryValidator:
    """Collects the rows of a delivery in DuckDB, each with its typed values and any reasons to reject it.

    Call `add_file` for each file, then `reject_duplicates`, and then `write`, which also fills the two counters.
    """

    def __init__(
        self, database: Database, contract: Contract, scratch: Path, changes: Changes | None = None, above: str = ""
    ) -> None:
        """`above` has any partition folders that all the files are in, and that their names leave out."""
        self._above = above
        self._database = database
        self._contract = contract
        self._changes = changes
        self._scratch = scratch
        self._files: list[LoadedFile] = []
        self._row_count = 0
        self._is_accepted_sql = "checked.reasons IS NULL"
        self.rejected_by_reason = Counter[str]()
        self.rejected_by_file = Counter[LoadedFile]()
        make_room_for(database, len(contract.properties))
        self._create_tables()

    def _create_tables(self) -> None:
        # A row is traced back to its file by its position. DuckDB would turn a long IN into a join, which loses that.
        self._database.execute("SET disabled_optimizers = 'in_clause'")
        columns = "".join(f", t{index} {sql_type(column)}" for index, column in enumerate(self._contract.properties))
        self._database.execute(f"CREATE TABLE checked (reasons VARCHAR{columns})")
        # Duplicates get a table of their own, since an UPDATE of scattered rows takes longer than all the checks.
        self._database.execute("CREATE TABLE duplicates (id BIGINT, reasons VARCHAR)")

    def _check_that_rules_run(self) -> None:
        """Runs the checks on one made-up row, so that a fault of the contract is not blamed on a file."""
        values = "".join(f", 'x' || range AS v{index}" for index in range(len(self._contract.properties)))
        made_up_row = FileRows(f"SELECT NULL AS fault{values} FROM range(1)", lambda _: iter(()), 1, "")
        try:
            self._database.execute(validation_query(self._contract, made_up_row, self._changes))
        except duckdb.Error as error:
            raise ProcessingError(f"The contract has a rule that can't be enforced: {error}") from None

    def add_file(self, name: str, file: Path, scratch: Path) -> LoadedFile:
        """Loads and checks all of a file's rows, or raises UnreadableFileError and loads none."""
        try:
            contract = contract_for_headers(self._contract, self._changes)
            in_folders = partition_values(self._above + name, contract)
            unused = unused_partitions(self._above + name, contract)
            for own_rows in read_attempts(self._database, name, file, not_requiring(contract, in_folders), scratch):
                rows = with_partition_values(own_rows, contract, in_folders)
                rows = replace(rows, ignored_columns=(*rows.ignored_columns, *unused))
                if loaded := self._load(name, rows):
                    return loaded
        except UnicodeError:
            encoding = self._contract.file_format.encoding.upper()
            raise UnreadableFileError(
                f"it is not {encoding} text: save it so, or declare its encoding in the contract"
            ) from None
        except csv.Error:
            raise UnreadableFileError("it has a line that is too long to be a header") from None
        except duckdb.Error as error:
            _raise_unless_caused_by_file(error)
        self._check_that_rules_run()
        raise UnreadableFileError("the file is damaged or cut short")

    def _load(self, name: str, rows: FileRows) -> LoadedFile | None:
        if (count := self._insert_all_or_none(rows)) is None:
            return None
        self._files.append(LoadedFile(name, rows, first_rowid=self._row_count, count=count))
        self._row_count += count
        return self._files[-1]

    def _insert_all_or_none(self, rows: FileRows) -> int | None:
        """Inserts the rows and returns their count. If that fails, or is not the reader's count, it rolls back."""
        query = validation_query(self._contract, rows, self._changes)
        self._database.begin()
        try:
            count = query_integer(self._database, f"INSERT INTO checked {query}")
        except duckdb.Error as error:
            _raise_unless_caused_by_file(error)
            count = None
        if count is None or rows.count not in (None, count):
            self._database.rollback()
            return None
        self._database.commit()
        return count

    def reject_duplicates(self) -> None:
        """Keeps the first good row with each key, and rejects the later ones.

        As in SQL, a key with a missing part repeats nothing. Of the changes to a primary key, only the last counts.
        """
        for key in self._contract.keys:
            if not (self._changes and set(key) >= set(self._contract.primary_key)):
                self._reject_duplicates_of(key)

    def _is_last_change_sql(self) -> str:
        """Returns a condition for the row that stands for its primary key once the delivery's changes are applied."""
        if not self._changes:
            return "true"
        key_sql = ", ".join(self._columns_of(self._contract.primary_key))
        changes, rank = "SELECT rowid, * FROM checked WHERE reasons IS NULL", "rowid"
        if order_by := self._changes.order_by:
            (order,) = self._columns_of((order_by,))
            order_type = next(sql_type(column) for column in self._contract.properties if column.name == order_by)
            # As in the merge, a delete with no value of `order_by` beats the rows before it, and loses to those after.
            last_unordered = f"max(rowid) FILTER ({order} IS NULL) OVER (PARTITION BY {key_sql})"
            changes += f" QUALIFY (rowid < {last_unordered}) IS NOT TRUE"
            rank = f"row({order} IS NOT NULL, {in_order_sql(order, order_type)}, rowid)"
        last_rows = f"SELECT arg_max(rowid, {rank}) FROM ({changes}) GROUP BY {key_sql}"
        return f"checked.rowid IN ({last_rows}) AND NOT {is_checked_delete_sql(self._contract, self._changes)}"

    def _columns_of(self, key: tuple[str, ...]) -> list[str]:
        names = [column.name for column in self._contract.properties]
        return [f"t{names.index(name)}" for name in key]

    def _reject_duplicates_of(self, key: tuple[str, ...]) -> None:
        columns = self._columns_of(key)
        key_sql = ", ".join(columns)
        conditions = [self._is_accepted_sql, *(f"{column} IS NOT NULL" for column in columns)]
        is_candidate = " AND ".join([*conditions, self._is_last_change_sql()])
        repeated_keys = f"SELECT {key_sql} FROM checked WHERE {is_candidate} GROUP BY ALL HAVING count(*) > 1"
        if not query_integer(self._database, f"CREATE OR REPLACE TABLE repeated AS {repeated_keys}"):
            return
        later_rows = (
            f"SELECT checked.rowid FROM checked SEMI JOIN repeated USING ({key_sql}) WHERE {is_candidate} "
            f"QUALIFY row_number() OVER (PARTITION BY {key_sql} ORDER BY checked.rowid) > 1"
        )
        reason = literal(f"{', '.join(key)}: is not unique, and an earlier row was kept")
        self._database.execute(f"INSERT INTO duplicates SELECT *, {reason} FROM ({later_rows})")
        # Duplicates are filtered out by one bit for each row, since a join would shuffle the accepted rows.
        self._database.execute(f"SET VARIABLE bits = (SELECT bitstring_agg(id, 0, {self._row_count}) FROM duplicates)")
        self._is_accepted_sql = "checked.reasons IS NULL AND get_bit(getvariable('bits'), checked.rowid::INT) = 0"

    def rows_read(self, file: LoadedFile) -> int:
        """Counts a file's rows, without its blank lines."""
        query = f"SELECT count(*) FROM checked WHERE {file.rowid_condition} AND reasons = '{BLANK_LINE}'"
        return file.count - query_integer(self._database, query)

    def write(
        self, accepted_file: Path, rejected_file: Path, names: set[str], more_columns: str, person: str | None = None
    ) -> tuple[int, int]:
        """Writes the accepted rows, and the rejected ones if there are any, as Parquet. Returns the count of each.

        The accepted rows get the columns in `names`, in stored types, and then `more_columns`, which may use `rowid`.
        If the column `person` says whose each row is, the rejected ones get its value, so that they can be erased.
        The two are written at the same time, since the first is DuckDB's work and the second mostly Python's.
        """
        with self._database.cursor() as cursor, ThreadPoolExecutor(1) as pool:
            accepted_rows = self._stored_rows_sql(self._is_accepted_sql, more_columns, names)
            accepted_count = pool.submit(write_parquet, self._database, accepted_rows, accepted_file)
            rejected_count = self._write_rejected(cursor, rejected_file, person)
            return accepted_count.result(), rejected_count

    def write_rejected_keys(self, out: Path, more_columns: str) -> int:
        """Writes the key and the `order_by` value of each rejected row that has a whole key. Returns their count."""
        names = {*self._contract.primary_key, self._changes.order_by if self._changes else None}
        has_key = " AND ".join(f"{column} IS NOT NULL" for column in self._columns_of(self._contract.primary_key))
        rows = self._stored_rows_sql(f"NOT ({self._is_accepted_sql}) AND {has_key}", more_columns, names)
        return write_parquet(self._database, rows, out)

    def write_ids(self, out: Path, names: Container[str | None], more_columns: str) -> None:
        """Writes these columns of every row, accepted or not. A value that can't be read is null."""
        write_parquet(self._database, self._stored_rows_sql("true", more_columns, names), out)

    def _stored_rows_sql(self, condition: str, more_columns: str, names: Container[str | None]) -> str:
        columns = (
            f"{to_stored_sql(f't{index}', sql_type(column))} AS {identifier(column.name)}"
            for index, column in enumerate(self._contract.properties)
            if column.name in names
        )
        return f"SELECT {', '.join(columns)}, {more_columns} FROM (SELECT rowid, * FROM checked WHERE {condition})"

    def _write_rejected(self, cursor: Database, out: Path, person: str | None) -> int:
        lines_file = self._scratch / "rejected.jsonl"
        longest_line = 16 * MIB
        with lines_file.open("w") as stream:
            for file in self._files:
                for line in self._rejected_rows_as_json(cursor, file, person):
                    stream.write(line)
                    longest_line = max(longest_line, len(line))
        if not self.rejected_by_file:
            return 0
        columns = "file: 'VARCHAR', unit: 'VARCHAR', place: 'BIGINT', text: 'VARCHAR', reasons: 'VARCHAR[]'"
        columns += ", person: 'VARCHAR'" if person else ""
        options = f"format = 'newline_delimited', columns = {{{columns}}}, maximum_object_size = {longest_line}"
        query = f"FROM read_json({literal(lines_file)}, {options}, hive_partitioning = false)"
        return write_parquet(cursor, query, out)

    def _rejected_rows_as_json(self, cursor: Database, file: LoadedFile, person: str | None) -> Iterator[str]:
        """Yields a line of JSON for each of a file's rejected rows, with its original text, and counts them."""
        rejections, rejections_again = tee(self._rejections(cursor, file, person))
        originals = file.rows.originals(index for index, _, _ in rejections_again)
        # `rejections` comes first in the zip, so a file with none is not opened again.
        for (_, joined_reasons, whose), (place, text) in zip(rejections, originals, strict=False):
            reasons = joined_reasons.split(REASON_SEPARATOR)
            self.rejected_by_reason.update(reasons)
            self.rejected_by_file[file] += 1
            row = {"file": file.name, "unit": file.rows.place_unit, "place": place, "text": text, "reasons": reasons}
            yield json.dumps(row | {"person": whose}) + "\n"

    def _rejections(
        self, cursor: Database, file: LoadedFile, person: str | None
    ) -> Iterator[tuple[int, str, str | None]]:
        """Yields each rejected row's index in its file, its reasons and its person, in the file's order."""
        rejected, whose = "SELECT rowid, reasons FROM checked UNION ALL FROM duplicates", "NULL"
        if person:
            (column,) = self._columns_of((person,))
            rejected = f"FROM ({rejected}) JOIN (SELECT rowid, {column} FROM checked) USING (rowid)"
            column_type = next(sql_type(column) for column in self._contract.properties if column.name == person)
            whose = exact_text_sql(column, column_type)
        cursor.execute(
            f"SELECT rowid - {file.first_rowid}, reasons, {whose} FROM ({rejected}) "
            f"WHERE {file.rowid_condition} AND reasons <> '{BLANK_LINE}' ORDER BY rowid"
        )
        while batch := cursor.fetchmany(_FETCH_ROWS):
            yield from batch


def _raise_unless_caused_by_file(error: duckdb.Error) -> None:
    """Fails the run for a fault such as a full disk or too little memory, which is no reason to reject a file."""
    if shortage := resource_shortage(error):
        raise ProcessingError(shortage) from None
    failed_to_spill = isinstance(error, duckdb.IOException) and "spill" in str(error)
    if failed_to_spill or isinstance(error, _NOT_THE_FILES_FAULT):
        raise ProcessingError(f"DuckDB could not finish: {type(error).__name__}.", str(error)) from None
