"""Lists a Parquet file's columns, and the fields of a struct that a dotted name in the contract reaches."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lakezone.contracts.contract import Contract, normalized_name
from lakezone.processing.database import Database, identifier, read_parquet_sql

from .columns import property_indexes


@dataclass(frozen=True)
class FileColumn:
    """A column, or a field of a struct."""

    path: tuple[str, ...]
    type: str  # DuckDB's

    @property
    def name(self) -> str:
        """The name by which a contract asks for it."""
        return ".".join(self.path)

    @property
    def sql(self) -> str:
        """The expression for its values, in a query that calls the file `file`."""
        return ".".join(["file", *map(identifier, self.path)])


def file_columns(database: Database, file: Path, contract: Contract) -> list[FileColumn]:
    """Returns the columns in the file's order. A struct that the contract reaches into is replaced by its fields."""
    relation = database.sql(f"FROM {read_parquet_sql(file)}")
    wanted = set(property_indexes(contract))
    dotted = wanted - set(map(normalized_name, relation.columns))  # a column's own name may hold a dot
    entered = {name[:position] for name in dotted for position, character in enumerate(name) if character == "."}

    def walk(path: tuple[str, ...], column_type: Any, is_covered: bool) -> Iterator[FileColumn]:
        column = FileColumn(path, str(column_type))
        name = normalized_name(column.name)
        is_wanted = name in (dotted if path[1:] else wanted)
        is_entered = column_type.id == "struct" and name in entered
        if is_wanted or not (is_entered or is_covered or name in wanted):
            yield column
        if is_entered:
            for field, field_type in column_type.children:
                yield from walk((*path, field), field_type, is_covered or is_wanted)

    columns = zip(relation.columns, relation.types, strict=True)
    return [column for name, column_type in columns for column in walk((name,), column_type, is_covered=False)]
