"""Reads the markers with which Databricks says which part files of a folder count. It deletes the others later."""

import json
import posixpath
import re
from collections.abc import Callable, Collection

_MARKER = re.compile(r"_(started|committed)_([0-9]+)")
_UNCOMMITTED = "Databricks started the write that made it and has not committed it: deliver the folder once it has"
_REMOVED = "a later Databricks write removed it, as a `_committed_` file says: run VACUUM before the folder is sent"


def is_commit_marker(path: str) -> bool:
    return bool(_MARKER.fullmatch(posixpath.basename(path)))


def parts_that_do_not_count(paths: Collection[str], read: Callable[[str], bytes]) -> dict[str, str]:
    """Returns why each such part file is rejected, by its path. `read` gives the content at a marker's path."""
    markers = set(filter(is_commit_marker, paths))
    removed = {
        posixpath.join(posixpath.dirname(marker), name)
        for marker in markers
        if "_committed_" in posixpath.basename(marker)
        for name in _removed_names(read(marker))
    }
    causes = dict.fromkeys(removed.intersection(paths), _REMOVED)
    for path in paths if markers else ():
        folder, name = posixpath.split(path)
        if write := re.search("-tid-([0-9]+)-", name):
            started, committed = (posixpath.join(folder, f"_{step}_{write[1]}") for step in ("started", "committed"))
            if started in markers and committed not in markers:
                causes[path] = _UNCOMMITTED
    return causes


def _removed_names(marker: bytes) -> list[str]:
    try:
        return list(map(str, json.loads(marker)["removed"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
