"""Lists a zip file's entries from the directory at its end."""

import errno
import io
import zipfile
from pathlib import Path

from .limits import MIB

_MAX_DIRECTORY_BYTES = 32 * MIB


class _ShortReads(io.FileIO):
    """Refuses a huge directory. zipfile reads it in one call, and takes ten times its size to list it."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_DIRECTORY_BYTES:
            raise zipfile.BadZipFile("the directory is too large")
        return super().read(size)


def zip_entry_names(file: Path) -> list[str] | None:
    """Returns the names in the directory, or None if there is none that Python can read."""
    try:
        with _ShortReads(file) as stream, zipfile.ZipFile(stream) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None
    except OSError as error:
        if error.errno == errno.EINVAL:  # the directory points outside the file
            return None
        raise
