"""Matches the columns of a file to the properties of a contract."""

import re
from collections.abc import Iterable

from lakezone.contracts.contract import Contract, normalized_name
from lakezone.processing.errors import UnreadableFileError

_VALUE = re.compile(r"\s*([-+(]?[0-9][-0-9 .,:/)TZ]*|\S+@\S+)\s*")  # a number, a date or an email address


def property_indexes(contract: Contract) -> dict[str, int]:
    """Returns each property's index in the contract, under every normalized name that a file may use for it."""
    return {
        normalized_name(name): index
        for index, column in enumerate(contract.properties)
        for name in (column.name, column.source, *column.renamed_from)
    }


def column_set(names: Iterable[str], contract: Contract) -> frozenset[str]:
    """Returns a file's columns in a form that is equal for two files that only spell or order them differently."""
    indexes = property_indexes(contract)
    normalized = (normalized_name(name) for name in names if name.strip())
    return frozenset(contract.properties[indexes[name]].name if name in indexes else name for name in normalized)


def column_positions(names: list[str], contract: Contract) -> dict[int, int]:
    """Returns each property's position among a file's columns, by its index in the contract.

    Raises UnreadableFileError if a column is repeated, is required and missing, or is unknown and not to be ignored.
    """
    indexes = property_indexes(contract)
    positions: dict[int, int] = {}
    for position, name in enumerate(names):
        index = indexes.get(normalized_name(name))
        if index is None:
            continue
        if index in positions:
            raise UnreadableFileError(f"the column {contract.properties[index].source!r} appears twice")
        positions[index] = position

    missing = [
        column.source
        for index, column in enumerate(contract.properties)
        if index not in positions and (column.required or not positions)  # a file needs at least one of the columns
    ]
    if missing:
        raise UnreadableFileError(f"required columns are missing: {', '.join(missing)}")

    extra = [name[:60] for position, name in enumerate(names) if name.strip() and position not in positions.values()]
    is_mostly_unknown = len(names) == len(contract.properties) and len(positions) < len(names) / 2
    if is_mostly_unknown and any(map(_VALUE.fullmatch, extra)):
        raise UnreadableFileError(
            "its header looks like a row that happens to hold a column's name: if it has none, set `header: false`"
        )
    if extra and not contract.file_format.ignore_extra_columns:
        # A line that is mostly unknown may be a row and not a header, so it is not quoted.
        are_names = len(extra) < len(positions) or all(name.startswith("__") for name in extra)  # as pandas' index
        examples = f" ({', '.join(map(repr, extra[:5]))})" if are_names else ""
        raise UnreadableFileError(
            f"it has columns that the contract lacks{examples}: add them, or set extraColumns to ignore"
        )
    return positions
