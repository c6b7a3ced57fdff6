"""The job's errors. Their messages reach logs and metadata, so they never hold a row's values."""

import re

# How the operating system, DuckDB, Arrow and deltalake word these. They share no class of error.
_NO_DISK = re.compile("No space left on device|Disk quota exceeded|File too large|max_temp_directory_size")
_NO_MEMORY = re.compile(r"(Memory|OutOfMemory|ArrowMemory)(Error|Exception)\b|.*(Out of Memory Error|bad_alloc)")


class ProcessingError(Exception):
    """Stops the work on a delivery or a dataset, because of bad input."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail  # may quote rows, so it is only for the terminal of someone who already holds them


class StorageError(ProcessingError):
    """A request to the lake failed. That says nothing about the data, so a later try may succeed."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code  # Azure's error code. Unlike the message, it names no file, so it can be logged


class ArchivedFileError(StorageError):
    """A file is in the archive tier, where it is listed and can't be read."""


class MissingFileError(StorageError):
    """A file that was asked for is not there."""

    def __init__(self, url: str) -> None:
        super().__init__(f"{url} does not exist.", "BlobNotFound")


class TableChangedError(ProcessingError):
    """Another run changed a table first, so this run's work on it must start again."""

    def __init__(self) -> None:
        super().__init__("Another run kept changing the table. The next run takes up what is left.")


class BadMarkerError(ProcessingError):
    """The file that should say that a delivery is finished holds something else."""


class HoldError(ProcessingError):
    """A delivery or a whole table is held. The message says why, and what ends the hold."""


class UnreadableFileError(Exception):
    """A file can't be read, so the whole of it goes to the error layer. The message says why."""


def resource_shortage(error: BaseException) -> str | None:
    """Returns a sentence if an error, or one behind it, means a full disk or too little memory."""
    if _NO_DISK.search(str(error)):
        return "The disk is full. The temporary folder must hold a delivery, all that it unpacks to, and its rows."
    if _NO_MEMORY.match(f"{type(error).__name__} {error}"):
        return "There is too little memory for this work. Send smaller deliveries."
    earlier = error.__cause__ or error.__context__
    return resource_shortage(earlier) if earlier else None
