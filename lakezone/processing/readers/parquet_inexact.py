"""Finds the Parquet types that DuckDB changes as it reads them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from pathlib import Path

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS
from lakezone.processing.database import Database, literal, parquet_columns


class InexactType(StrEnum):
    """A type that DuckDB can't read exactly, in the words that messages use for it."""

    DECIMAL = f"a decimal of over {MAX_DECIMAL_DIGITS} digits"
    NANOSECONDS = "a timestamp in nanoseconds with a zone"
    INT96 = "an INT96 timestamp with nanoseconds"


@dataclass(frozen=True)
class InexactColumn:
    """A column of such a type, or one that holds such a type inside a list, map or struct."""

    path: tuple[
        str, ...
    ]  # from the column to the leaf. It starts with DuckDB's name, which tells apart any that repeat
    leaf_index: int  # among the leaves of the schema's tree, which is how Parquet numbers its columns
    type: InexactType
    is_repeated: bool  # in a list or map, so that a row has any number of values

    @property
    def name(self) -> str:
        """The name of the column that holds it."""
        return self.path[0]


def find_inexact_columns(database: Database, file: Path) -> list[InexactColumn]:
    """Walks the file's schema, which lists its tree depth first, for leaves of a type that DuckDB would change."""
    fields = "name, num_children, repetition_type, type, precision, logical_type"
    nodes = iter(database.execute(f"SELECT {fields} FROM parquet_schema({literal(file)})").fetchall()[1:])  # no root
    leaf_indexes = count()

    def walk_next_node(column_name: str, above: tuple[str, ...], is_repeated: bool) -> Iterator[InexactColumn]:
        name, child_count, repetition, physical_type, precision, logical_type = next(nodes)
        path, is_repeated = (*above, name if above else column_name), is_repeated or repetition == "REPEATED"
        if child_count:
            for _ in range(child_count):
                yield from walk_next_node(column_name, path, is_repeated)
            return
        leaf_index = next(leaf_indexes)
        if inexact_type := _inexact_type(physical_type, precision, logical_type):
            yield InexactColumn(path, leaf_index, inexact_type, is_repeated)

    return [column for name in parquet_columns(database, file) for column in walk_next_node(name, (), False)]


def _inexact_type(physical_type: str, precision: int | None, logical_type: str | None) -> InexactType | None:
    if precision and precision > MAX_DECIMAL_DIGITS:
        return InexactType.DECIMAL
    if logical_type and re.match(r"TimestampType\(isAdjustedToUTC=1.*NanoSeconds", logical_type):
        return InexactType.NANOSECONDS
    if physical_type == "INT96":
        return InexactType.INT96
    return None


def loses_digits(file: Path, column: InexactColumn) -> bool:
    """Says whether the column could lose digits if DuckDB read it after all.

    INT96 does only if a value has nanoseconds. Spark writes that type by default, and never with nanoseconds.
    """
    if column.type is not InexactType.INT96:
        return True
    from .parquet_exact_text import has_nanoseconds  # which loads Arrow

    return has_nanoseconds(file, column)
