"""Reads XML."""

from collections.abc import Iterator
from pathlib import Path

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .rows import FileRows


def read_xml(database: Database, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Yields the ways to read an XML file."""
    raise UnreadableFileError("it is XML, which is not supported")
