"""Runs a reader by itself, without the checks, to see the text that it gives for each row."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.detect import read_attempts
from lakezone.processing.readers.rows import FileRows


@dataclass
class ReadRows:
    rows: list  # each has its fault, and then its values
    originals: list
    file: FileRows | None
    cause: str | None = None  # why the whole file was rejected

    @property
    def faults(self):
        return [row[0] for row in self.rows if row[0]]


@cache
def _database():
    return duckdb.connect()


def read_rows(workdir, name, content, contract):
    file = workdir.write(name, content)
    with TemporaryDirectory(dir=workdir.path) as scratch, _database().cursor() as database:
        try:
            file_rows = next(read_attempts(database, name, file, contract, Path(scratch)))
        except UnreadableFileError as error:
            return ReadRows([], [], None, str(error))
        rows = database.execute(file_rows.query).fetchall()
        assert len(rows) == file_rows.count
        return ReadRows(rows, list(file_rows.originals(range(len(rows)))), file_rows)
