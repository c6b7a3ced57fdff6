"""Has Spark do the two steps of a merge that go through a table's rows, for a table that has outgrown a job.

The job still validates the delivery, chooses the changes that win and commits, so both engines give the same table.
Spark writes only to staging, and the job copies its files from there. So Spark needs no more than to read enriched.
"""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lakezone.processing.database import read_parquet_sql
from lakezone.processing.engines.spark import Spark
from lakezone.processing.storage.folder import fetch_to, join_path
from lakezone.processing.tables.columns import TypedColumn, stored_type
from lakezone.processing.tables.data_files import add_file
from lakezone.processing.tables.delta_log import DataFile
from lakezone.processing.tables.rows import TableRows, stored_rows_sql, write_parquet
from lakezone.processing.tables.table import LakeTable

from .merge import Join


@dataclass(frozen=True)
class SparkMerge:
    """A MergeEngine that runs on Spark."""

    spark: Spark

    def find_rows(self, table: LakeTable, keys: str, columns: list[TypedColumn], join: Join = "SEMI") -> str:
        stored = TableRows(table.folder, tuple(table.files.values()), _as_stored(columns))
        with self.spark.work_folder() as work:
            inputs = {"stored": stored, "keys": self._stage_keys(table, keys, work)}
            sql = _join_sql(table, join)
            result = self.spark.run(sql, inputs, self.spark.staging, join_path(work, "found"), table.sql)
            paths = [table.sql.path(self.spark.staging, file.name, file.size) for file in result.files]
            found = f"FROM {read_parquet_sql(*paths)}" if paths else stored_rows_sql([], columns)
            table.sql.database.execute(f"CREATE OR REPLACE TABLE found_by_spark AS {found}")
        return "FROM found_by_spark"

    def path_of(self, table: LakeTable, file: DataFile) -> str:
        return file.name

    def remove_rows(self, table: LakeTable, files: list[DataFile], keys: str) -> None:
        stored = TableRows(table.folder, tuple(files), _as_stored(list(table.stored_columns)))
        staging = self.spark.staging
        with self.spark.work_folder() as work:
            inputs = {"stored": stored, "keys": self._stage_keys(table, keys, work)}
            result = self.spark.run(_join_sql(table, "ANTI"), inputs, staging, join_path(work, "kept"), table.sql)
            for file in files:
                del table.files[file.name]
            for file in result.files:
                with TemporaryDirectory(dir=table.scratch) as folder:
                    copy = Path(folder, "rows.parquet")
                    add_file(table, fetch_to(staging, file.name, copy), file.rows)

    def _stage_keys(self, table: LakeTable, keys: str, work: str) -> TableRows:
        file, name = table.sql.new_file(), join_path(work, "keys.parquet")
        rows = write_parquet(table.sql.database, keys, file)
        self.spark.staging.put(name, file)
        columns = _as_stored(table.key_columns)
        return TableRows(self.spark.staging, (DataFile(name, file.stat().st_size, rows),), columns)


def _as_stored(columns: list[TypedColumn]) -> tuple[TypedColumn, ...]:
    return tuple(TypedColumn(column.name, stored_type(column.type)) for column in columns)


def _join_sql(table: LakeTable, kind: Join) -> str:
    names = ("`" + name.replace("`", "``") + "`" for name in table.state.rule.key)
    has_same_key = " AND ".join(f"stored.{name} = keys.{name}" for name in names)
    return f"SELECT * FROM stored LEFT {kind} JOIN keys ON {has_same_key}"
