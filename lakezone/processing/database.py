"""Opens DuckDB with the same settings everywhere, and quotes values and names for its SQL."""

from pathlib import Path
from typing import Any

import duckdb

Database = duckdb.DuckDBPyConnection

_WORKING_MEGABYTES = 1300
WORKING_MEMORY = (
    f"{_WORKING_MEGABYTES}MB"  # for validating and merging. Beyond this DuckDB spills to the scratch folder
)
_MOST_COLUMNS_IN_PARALLEL, _MOST_COLUMNS_GIVEN_ROOM = 500, 2000


def connect(scratch: Path, memory_limit: str | None = None) -> Database:
    """Opens an in-memory database that works in UTC, loads no extension by itself and spills into `scratch`."""
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": str(scratch / "spill"),
    }
    if memory_limit:
        config["memory_limit"] = memory_limit
    database = duckdb.connect(config=config)
    database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return database


def make_room_for(database: Database, columns: int) -> None:
    """Fits a database with WORKING_MEMORY to a very wide table.

    Each thread keeps blocks of memory for each column, which it can't spill, however few the rows are.
    """
    if columns > _MOST_COLUMNS_IN_PARALLEL:
        megabytes = _WORKING_MEGABYTES + min(columns, _MOST_COLUMNS_GIVEN_ROOM) // 2
        database.execute(f"SET threads = 1; SET memory_limit = '{megabytes}MB'")


def literal(value: object) -> str:
    """Quotes a value as an SQL string. A NUL character can't be written in one, so it is joined in with chr(0)."""
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def list_sql(values: tuple[str, ...], column_type: str = "VARCHAR") -> str:
    """Returns the values as a list for IN, each cast to the type."""
    items = [f"({literal(value)})::{column_type}" for value in values]
    return f"({', '.join(items) or 'NULL'})"


def identifier(name: str) -> str:
    """Quotes the name of a column or a view."""
    return '"' + name.replace('"', '""') + '"'


def query_integer(database: Database, query: str) -> int:
    """Runs a statement that gives one number, such as a count or the rows that it wrote, and returns that number."""
    return database.execute(query).fetchall()[0][0]


def read_parquet_sql(*files: Path | str) -> str:
    """Returns the SQL that reads Parquet files as one table. A folder named like `year=2027` adds no column."""
    return f"read_parquet([{', '.join(map(literal, files))}], union_by_name = true, hive_partitioning = false)"


def parquet_columns(database: Database, file: Path | str) -> dict[str, str]:
    """Returns the type of each column by its name, in the file's order. DuckDB renames a column whose name repeats."""
    described = database.execute(f"DESCRIBE FROM {read_parquet_sql(file)}").fetchall()
    return {name: column_type for name, column_type, *_ in described}


def if_matches_sql(text: str, regex: str, value: str) -> str:
    """Returns SQL that gives the value if the whole text matches, and null if it does not."""
    return f"CASE WHEN regexp_full_match({text}, {literal(regex)}) THEN {value} END"
