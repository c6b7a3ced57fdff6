"""A lake in a folder on this machine, laid out as in Azure: `<zone>/<container>/data/<owner>/<class>/<dataset>/`."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from lakezone.core.layers import DELIVERY_MARKER

from .errors import ProcessingError
from .ingest.raw_layout import STAMP_FORMAT
from .storage.client import StorageClient
from .storage.folder import StorageFolder, join_path, write_json
from .storage.local_folder import LocalFolder


class LocalLake(StorageClient):
    """Opens the URLs in a job's spec as folders on this machine. It never signs in to anything."""

    def __init__(self, root: Path, zones_by_account: dict[str, str]) -> None:
        super().__init__()
        self._root = root
        self.keys_folder = root / "_keys"  # which stands for the vaults. No zone can have this name
        self._zones_by_account = zones_by_account

    def folder(self, url: str) -> StorageFolder:
        match = re.fullmatch(r"abfss://(?P<container>[^@]+)@(?P<account>[^.]+)[^/]+/(?P<path>.*)", url)
        assert match, "a spec holds only URLs in the lake"
        return LocalFolder(self._root / self._zones_by_account[match["account"]] / match["container"] / match["path"])


def land_delivery(
    raw: StorageFolder,
    paths: list[Path],
    stamp: datetime | None,
    is_stream: bool,
    moved_to: StorageFolder | None = None,
    is_whole: bool = False,
) -> str:
    """Copies files and folders into a dataset's raw folder as one finished delivery, and returns its name.

    With no stamp it takes the present second, or the first one after it that is free. In a stream, each file is a
    delivery of its own, as if Event Hubs Capture had written it. `moved_to` is where the job moves it, if anywhere.
    """
    files = _named_files(paths)
    name_format = "year=%Y/month=%m/day=%d/hour=%H/delivered-%M%S" if is_stream else STAMP_FORMAT
    if is_stream and len(files) > 1:
        raise ProcessingError("In a stream each file is a delivery of its own: deliver one at a time.")

    def is_taken(name: str) -> bool:
        return any(
            Path(folder.url(f"{name}.avro" if is_stream else name)).exists() for folder in (raw, moved_to or raw)
        )

    time = stamp or datetime.now(UTC)
    while is_taken(name := time.strftime(name_format)):
        if stamp:
            raise ProcessingError(f"There is a delivery {name} already, and raw is never changed: choose another --at.")
        time += timedelta(seconds=1)
    for file_name, file in files.items():
        raw.put(f"{name}.avro" if is_stream else join_path(name, file_name), file)
    if not is_stream:
        marker = {"folder": "", "run": "by-hand", **({"whole": True} if is_whole else {})}
        write_json(raw, join_path(name, DELIVERY_MARKER), marker)
    return name


def _named_files(paths: list[Path]) -> dict[str, Path]:
    """Returns each file by its name in the delivery. A folder gives its files, by their paths within it."""
    files: list[tuple[str, Path]] = []
    for path in paths:
        inside = [(entry.name, path / entry.name) for entry in LocalFolder(path).entries()]
        if not (path.is_file() or inside):
            raise ProcessingError(f"{path} does not exist, or holds no files.")
        files += inside or [(path.name, path)]
    for name, count in Counter(name for name, _ in files).items():
        if count > 1:
            raise ProcessingError(
                f"Two of the files are named {name!r}: give the folder that holds both, or rename one."
            )
        if name.rpartition("/")[2] == DELIVERY_MARKER:
            raise ProcessingError(f"{DELIVERY_MARKER} is the name of a delivery's marker: leave that file out.")
    return dict(files)
