"""Takes a column's value from a folder such as `country=DE/`. Spark and Hive leave such a column out of the files."""

import re
from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote

from lakezone.contracts.contract import TEMPORAL_KINDS, Contract, normalized_name
from lakezone.contracts.text_forms import ISO_DATE
from lakezone.processing.database import literal

from .columns import property_indexes
from .rows import FileRows

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partitions_at_end(folder: str) -> str:
    """Returns `country=DE/` for `exports/country=DE`, which is a partition that was named as the delivery itself."""
    partitions = list(takewhile(lambda part: "=" in part, reversed(folder.rstrip("/").split("/"))))
    return "".join(f"{part}/" for part in reversed(partitions))


def partitions_of(name: str) -> dict[str, str | None]:
    """Returns the key and the value of each folder such as `country=DE` in a file's path."""
    pairs = (folder.split("=", 1) for folder in name.split("/")[:-1] if re.match("[^=]+=", folder))
    return {unquote(key): None if value in ("", _NULL) else unquote(value) for key, value in pairs}


def partition_values(name: str, contract: Contract) -> dict[int, str | None]:
    """Returns the value that a file's folders give each property, by its index. The deepest folder wins."""
    partitions = partitions_of(name)
    indexes = property_indexes(contract) if partitions else {}
    by_name = {normalized_name(key): value for key, value in partitions.items()}
    return {indexes[key]: value for key, value in by_name.items() if key in indexes}


def unused_partitions(name: str, contract: Contract) -> tuple[str, ...]:
    """Returns the keys of the folders that the contract has no property for."""
    partitions = partitions_of(name)
    indexes = property_indexes(contract) if partitions else {}
    return tuple(key for key in partitions if normalized_name(key) not in indexes)


def not_requiring(contract: Contract, values: dict[int, str | None]) -> Contract:
    """Returns the contract that the file's own columns are matched to."""
    if not values:
        return contract
    properties = (
        replace(column, required=False) if index in values else column
        for index, column in enumerate(contract.properties)
    )
    return replace(contract, properties=tuple(properties))


def with_partition_values(rows: FileRows, contract: Contract, values: dict[int, str | None]) -> FileRows:
    """Fills the columns that the file lacks. One that it has keeps its own values."""
    lacking = {
        index: value for index, value in values.items() if contract.properties[index].name not in rows.column_set
    }
    if not lacking:
        return rows
    filled = (
        f"coalesce(v{index}, {'NULL' if value is None else literal(value)}) AS v{index}"
        for index, value in lacking.items()
    )
    # Spark writes a date or a number in a folder's name in its own way, whatever form the files' values have.
    as_spark_writes = {
        index
        for index, value in lacking.items()
        if re.match(ISO_DATE if contract.properties[index].kind in TEMPORAL_KINDS else "[^,]*$", value or "")
    }
    return replace(
        rows,
        query=f"SELECT * REPLACE ({', '.join(filled)}) FROM ({rows.query})",
        typed_in_file=rows.typed_in_file | as_spark_writes,
        column_set=rows.column_set and rows.column_set | {contract.properties[index].name for index in lacking},
    )
