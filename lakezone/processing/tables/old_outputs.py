"""Finds and moves what release 0.1 wrote in place of a table: for each output, Parquet files and a marker."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from lakezone.core.layers import FINISHED_MARKER
from lakezone.processing.errors import MissingFileError
from lakezone.processing.job_log import DatasetLog
from lakezone.processing.storage.folder import (
    StorageEntry,
    StorageFolder,
    copy_file,
    delete_with_empty_folders,
    is_archived,
    join_path,
)

from .delta_log import LOG_FOLDER
from .table import STATE_FOLDER

MOVED_FOLDER = "_before_tables"

OLD_DATA_FILE = re.compile(r"part-\d+(-[^/]+)?\.parquet")


@dataclass(frozen=True)
class OldOutput:
    """The files of one delivery or one result."""

    name: str
    folder: StorageFolder
    data_files: tuple[StorageEntry, ...]
    marker: StorageEntry | None  # None if it was never finished

    @property
    def entries(self) -> list[StorageEntry]:
        return [*self.data_files, *([self.marker] if self.marker else [])]

    def is_readable(self) -> bool:
        return not any(is_archived(self.folder, entry) for entry in self.entries)


def find_old_outputs(folder: StorageFolder) -> list[OldOutput]:
    """Returns the old outputs that are still in a dataset's folder. If there are none, it takes one request."""
    tops = [entry.name for entry in folder.entries(recursive=False) if entry.is_folder]
    if all(name in (LOG_FOLDER, STATE_FOLDER, MOVED_FOLDER) or name.startswith("spark-") for name in tops):
        return []
    entries = [entry for entry in folder.entries() if not entry.name.startswith(("_", "spark-"))]
    return _grouped(folder, entries, below="")


def find_moved_output(folder: StorageFolder, name: str) -> OldOutput | None:
    """Returns a finished output that `move_aside` has put in a folder, if it is still there."""
    outputs = _grouped(folder, folder.entries(join_path(MOVED_FOLDER, name)), below=f"{MOVED_FOLDER}/")
    return next((output for output in outputs if output.name == name and output.marker), None)


def _grouped(folder: StorageFolder, entries: list[StorageEntry], below: str) -> list[OldOutput]:
    data_files: dict[str, list[StorageEntry]] = defaultdict(list)
    markers: dict[str, StorageEntry] = {}
    for entry in entries:
        name, _, file_name = entry.name.removeprefix(below).rpartition("/")
        if file_name == FINISHED_MARKER:
            markers[name] = entry
        elif OLD_DATA_FILE.fullmatch(file_name):
            data_files[name].append(entry)
    names = sorted((data_files.keys() | markers.keys()) - {""})
    return [OldOutput(name, folder, tuple(data_files[name]), markers.get(name)) for name in names]


def move_aside(outputs: list[OldOutput], target: StorageFolder, log: DatasetLog) -> None:
    """Moves outputs into `_before_tables/` in a folder, and reports those that are archived.

    A marker is copied last and deleted first, so whichever copy has a marker is whole.
    """
    archived: list[str] = []
    for output in outputs:
        if not output.is_readable():
            archived.append(output.name)
            continue
        names = [entry.name for entry in output.entries]
        with suppress(MissingFileError):  # another run is moving it
            for name in names:
                copy_file(output.folder, name, target, join_path(MOVED_FOLDER, name))
            delete_with_empty_folders(output.folder, names[::-1])
    if archived:
        cause = f"{len(archived)} old outputs, such as {archived[0]}, are archived. Rehydrate them, to have them moved."
        log.event("stray", layer="table", cause=cause)
