"""Checks the rows that a view makes of FHIR resources, and keeps those of each resource's latest good version.

A version is taken whole or not at all: if one of its rows is rejected, so are the others.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lakezone.contracts.contract import Contract
from lakezone.fhir.view import compile_view
from lakezone.processing.database import Database, identifier, literal, query_integer
from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.rows import BLANK_LINE
from lakezone.processing.spec import ResourceView
from lakezone.processing.tables.columns import VERSION_COLUMN
from lakezone.processing.tables.rows import write_parquet

from .validation import DeliveryValidator, LoadedFile

if TYPE_CHECKING:
    from lakezone.processing.readers.fhir_export import ListedFiles

_ITS_OTHER_ROW = "another row of its resource is rejected"
_REJECTED_LINES = f"SELECT line FROM origins JOIN checked ON entry = checked.rowid WHERE reasons <> '{BLANK_LINE}'"


class ResourceCounts(NamedTuple):
    read: int
    rejected: int
    outdated: int  # good, but the delivery has a later version
    last_updated: str  # the latest meta.lastUpdated, as text that sorts


class ResourceValidator(DeliveryValidator):
    """The table `origins` has the line, the id and the version of each row in `checked`."""

    def __init__(self, database: Database, contract: Contract, scratch: Path, view: ResourceView) -> None:
        properties = (replace(item, required=item.required or item.name == view.key) for item in contract.properties)
        super().__init__(database, replace(contract, properties=tuple(properties)), scratch)
        self._view, self._key = compile_view(view.definition), view.key
        self._manifests: list[ListedFiles] = []
        database.execute("CREATE TABLE origins (entry BIGINT, line BIGINT, id VARCHAR, version VARCHAR, has_row BOOL)")
        self._last_line = 0  # lines are counted on from one file to the next

    def add_file(self, name: str, file: Path, scratch: Path) -> LoadedFile:
        from lakezone.processing.readers.fhir_export import read_export  # whose libraries are slow to load

        export = read_export(self._database, file, self._view, self._contract, scratch)
        if not (loaded := self._load(name, export.rows)):
            self._check_that_rules_run()
            raise UnreadableFileError("its rows can't be checked")
        self._database.execute(
            f"INSERT INTO origins SELECT entry + {loaded.first_rowid}, line + {self._last_line}, id, version, has_row "
            f"FROM {export.origins}"
        )
        self._last_line += query_integer(self._database, f"SELECT coalesce(max(line), 0) FROM {export.origins}")
        self._manifests += filter(None, [export.manifest])
        return loaded

    def reject_duplicates(self) -> None:
        """Only the latest versions must be unique. If that rejects one, the version before it takes its place."""
        database, is_accepted_sql = self._database, self._is_accepted_sql
        while True:
            database.execute(f"CREATE OR REPLACE TABLE rejected_lines AS SELECT DISTINCT line FROM ({_REJECTED_LINES})")
            self._give_reason(_ITS_OTHER_ROW, "origins SEMI JOIN rejected_lines USING (line)")
            database.execute(
                "CREATE OR REPLACE TABLE latest AS SELECT id, version, line "
                "FROM origins ANTI JOIN rejected_lines USING (line) "
                "QUALIFY row_number() OVER (PARTITION BY id ORDER BY version DESC, line DESC) = 1"
            )
            self._give_reason(BLANK_LINE, "origins ANTI JOIN latest USING (line)")
            super().reject_duplicates()
            if not query_integer(database, "SELECT count(*) FROM duplicates"):
                return
            database.execute(
                "UPDATE checked SET reasons = duplicates.reasons FROM duplicates WHERE checked.rowid = id; "
                "DELETE FROM duplicates; "
                f"UPDATE checked SET reasons = NULL WHERE reasons = '{BLANK_LINE}' "
                "AND rowid IN (SELECT entry FROM origins WHERE has_row)"
            )
            self._is_accepted_sql = is_accepted_sql

    def _give_reason(self, reason: str, origins: str) -> None:
        rows = f"reasons IS NULL AND rowid IN (SELECT entry FROM {origins})"
        self._database.execute(f"UPDATE checked SET reasons = {literal(reason)} WHERE {rows}")

    def write_versions(self, out: Path, more_columns: str) -> None:
        """Writes the id and the version of each resource that was taken, even if it gives no row."""
        write_parquet(self._database, self._versions_sql("latest", more_columns), out)

    def write_rejected_keys(self, out: Path, more_columns: str) -> int:
        rejected = "origins SEMI JOIN rejected_lines USING (line) WHERE id IS NOT NULL"
        return write_parquet(self._database, self._versions_sql(rejected, more_columns), out)

    def _versions_sql(self, source: str, more_columns: str) -> str:
        assert self._key
        return f"SELECT id AS {identifier(self._key)}, version AS {VERSION_COLUMN.name}, {more_columns} FROM {source}"

    def counts(self) -> ResourceCounts:
        ((read, rejected, taken, last_version),) = self._database.execute(
            "SELECT (SELECT count(DISTINCT line) FROM origins), (SELECT count(*) FROM rejected_lines), "
            "count(*), coalesce(max(version), '') FROM latest"
        ).fetchall()
        return ResourceCounts(read, rejected, read - rejected - taken, last_version.partition(" ")[0])

    def missing_by_manifest(self, resources_read: int) -> str:
        """Says what a manifest among the files lists and the delivery lacks, or returns nothing."""
        files_read = sum(bool(file.count) for file in self._files)
        for files, resources in self._manifests:
            if resources is not None and resources > resources_read:
                return f"{resources} {self._view.resource} resources, and it has {resources_read}"
            if resources is None and files > files_read:
                return f"{files} files of {self._view.resource}, and it has {files_read}"
        return ""
