"""Takes the columns of a Parquet, ORC or Avro file, and their types, from the file itself."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from lakezone.contracts.contract import FileFormat
from lakezone.contracts.odcs.physical_types import logical_type_of
from lakezone.processing.database import Database, read_parquet_sql
from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.file_kinds import FileKind
from lakezone.processing.readers.parquet import as_plain_parquet
from lakezone.processing.readers.parquet_inexact import InexactType, find_inexact_columns

from .layout import Layout, SampleColumn


def typed_layout(kind: FileKind, database: Database, file: Path, scratch: Path) -> Layout:
    try:
        return _layout(kind, database, file, scratch)
    except (duckdb.InvalidInputException, duckdb.IOException):
        raise UnreadableFileError("the file is damaged or cut short") from None


def _layout(kind: FileKind, database: Database, file: Path, scratch: Path) -> Layout:
    file = as_plain_parquet(kind, database, file, scratch / "typed.parquet")
    relation = database.sql(f"FROM {read_parquet_sql(file)}")
    # DuckDB takes a decimal of more than 38 digits for a DOUBLE.
    too_wide = {column.path for column in find_inexact_columns(database, file) if column.type is InexactType.DECIMAL}
    columns = [
        SampleColumn(name, "number") if (name,) in too_wide else _column(name, column_type)
        for name, column_type in zip(relation.columns, relation.types, strict=True)
    ]
    return Layout(columns, [FileFormat(), FileFormat(ignore_extra_columns=True)])


def _column(name: str, column_type: Any) -> SampleColumn:
    physical_type = str(column_type).lower()
    if column_type.id in ("struct", "map", "list", "array"):
        kind = "object" if column_type.id in ("struct", "map") else "array"
        return SampleColumn(name, kind, inner_names=frozenset(_names_inside(column_type)))
    if column_type.id == "ubigint":
        return SampleColumn(name, "decimal", "decimal(20,0)")
    if column_type.id == "decimal":
        return SampleColumn(name, "decimal", physical_type)
    if column_type.id in ("float", "double"):
        return SampleColumn(name, "float", "double")
    kind = logical_type_of(physical_type.replace(" ", ""))
    return SampleColumn(name, kind if kind and physical_type != "json" else "string")


def _names_inside(column_type: Any) -> Iterator[str]:
    if column_type.id in ("struct", "map", "list"):
        for name, inner in column_type.children:
            yield name
            yield from _names_inside(inner)
