"""Runs SQL on Spark, by handing `spark_script.py` a task through files in a staging folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

from lakezone.processing.database import parquet_columns, query_integer, read_parquet_sql
from lakezone.processing.errors import ProcessingError
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.storage.folder import (
    StorageFolder,
    copy_file,
    delete_with_empty_folders,
    join_path,
    read_if_there,
    write_json,
)
from lakezone.processing.tables.columns import TypedColumn, delta_schema
from lakezone.processing.tables.delta_log import DataFile
from lakezone.processing.tables.rows import PATH_COLUMN, TableRows

from .allowed_columns import AllowedColumns, refusal

WORK_FOLDER = "spark"

_SCRIPT = Path(__file__).with_name("spark_script.py")
_TASK_FILE = "task.json"
_RESULT_FILE = "result.json"

# Takes the URLs of the script and of its task, and waits for Spark. Returns None, or a sentence on how the run failed.
SparkSubmit = Callable[[str, str], str | None]


@dataclass(frozen=True)
class SparkResult:
    """The Parquet files that Spark wrote, in stored types."""

    files: tuple[DataFile, ...]
    columns: tuple[TypedColumn, ...]


@dataclass(frozen=True)
class Spark:
    """A way to run Spark, and the staging folder through which its script, its task and its result pass."""

    submit: SparkSubmit
    staging: StorageFolder

    @contextmanager
    def work_folder(self) -> Iterator[str]:
        """Gives the name of a new subfolder of staging, and deletes it afterwards."""
        name = join_path(WORK_FOLDER, uuid4().hex)
        try:
            yield name
        finally:
            delete_with_empty_folders(self.staging, [entry.name for entry in self.staging.entries(name)])

    def run(
        self,
        sql: str,
        inputs: dict[str, TableRows],
        target: StorageFolder,
        below: str,
        files: DatabaseFiles,
        allowed: AllowedColumns | None = None,
    ) -> SparkResult:
        """Writes the result of one SELECT into the new subfolder `below` of `target`, if its columns are allowed."""
        with self.work_folder() as work:
            script, task, result = (join_path(work, name) for name in (_SCRIPT.name, _TASK_FILE, _RESULT_FILE))
            self.staging.put(script, _SCRIPT)
            described = {alias: _describe(self._with_staged_values(rows, work)) for alias, rows in inputs.items()}
            urls = {"out": target.url(below), "result": self.staging.url(result)}
            limits = {"allowed": allowed and asdict(allowed)}
            write_json(self.staging, task, {"sql": sql, "inputs": described, **urls, **limits})
            failure = self.submit(self.staging.url(script), self.staging.url(task))
            outcome = json.loads(read_if_there(self.staging, result) or "{}")
        if "refused" in outcome:
            raise refusal(outcome["refused"])
        if failure or "rows" not in outcome:
            raise ProcessingError(f"{outcome.get('error', 'Spark gave no result.')} {failure or ''}".strip())
        return _read_result(outcome, target, below, files)

    def _with_staged_values(self, rows: TableRows, work: str) -> TableRows:
        """Copies the ids of suppressed people from this machine to where Spark can read them."""
        staged = []
        for part in rows.left_out:
            (file,) = part.values.files
            copy = replace(file, name=join_path(work, f"{uuid4().hex}.parquet"))
            copy_file(part.values.folder, file.name, self.staging, copy.name)
            staged.append(replace(part, values=replace(part.values, folder=self.staging, files=(copy,))))
        return replace(rows, left_out=tuple(staged))


def delete_spark_leftovers(staging: StorageFolder, now: datetime) -> None:
    """Deletes what runs that were killed left in staging. No run lasts a day."""
    old = [entry.name for entry in staging.entries(WORK_FOLDER) if entry.modified < now - timedelta(days=1)]
    delete_with_empty_folders(staging, old)


def _describe(rows: TableRows) -> dict[str, Any]:
    return {
        "files": [rows.folder.url(file.name) for file in rows.files],
        "schema": delta_schema(column for column in rows.columns if column != PATH_COLUMN),
        "without_zone": [column.name for column in rows.columns if column.type == "TIMESTAMP"],
        "path_column": PATH_COLUMN.name if PATH_COLUMN in rows.columns else None,
        "left_out": [{"column": part.column.name, "values": _describe(part.values)} for part in rows.left_out],
    }


def _read_result(outcome: dict[str, Any], target: StorageFolder, below: str, files: DatabaseFiles) -> SparkResult:
    """Describes the files that Spark wrote, from their own footers, and deletes those that hold no rows."""
    data_files: list[DataFile] = []
    columns: tuple[TypedColumn, ...] = ()
    unneeded: list[str] = []
    for entry in target.entries(below):
        rows = 0
        if re.fullmatch(r"part-[^/]+\.parquet", entry.name.removeprefix(f"{below}/")):
            path = files.path(target, entry.name, entry.size)
            rows = query_integer(files.database, f"SELECT count(*) FROM {read_parquet_sql(path)}")
            columns = columns or tuple(
                TypedColumn(name, "TIMESTAMP" if name in outcome["without_zone"] else column_type)
                for name, column_type in parquet_columns(files.database, path).items()
            )
        if rows:
            data_files.append(DataFile(entry.name, entry.size, rows))
        else:
            unneeded.append(entry.name)
    delete_with_empty_folders(target, unneeded)
    if not columns or sum(file.rows for file in data_files) != outcome["rows"]:
        raise ProcessingError(f"Spark's files do not hold the {int(outcome['rows'])} rows that it wrote.")
    return SparkResult(tuple(data_files), columns)


def submit_locally(script: str, task: str) -> None:
    """Runs the script on this machine, with pyspark or spark-submit. A failure raises, with Spark's log as detail."""
    command = sys.executable if find_spec("pyspark") else shutil.which("spark-submit")
    if not command:
        raise ProcessingError("Spark needs Java 17 and pyspark. Install it with: pip install 'pyspark==3.5.*'")
    environment = {"SPARK_LOCAL_IP": "127.0.0.1"} | os.environ
    process = subprocess.run([command, script, task], cwd=Path(task).parent, env=environment, capture_output=True)
    if process.returncode == 0:
        return
    result_file = Path(task).with_name(_RESULT_FILE)
    message = json.loads(result_file.read_bytes()).get("error") if result_file.exists() else None
    log = (process.stdout + process.stderr).decode(errors="replace").splitlines()
    error_lines = [line for line in log if "Exception" in line or "Error" in line or "JAVA_HOME" in line]
    raise ProcessingError(message or "Spark did not start.", "\n".join(dict.fromkeys(error_lines[-3:])))
