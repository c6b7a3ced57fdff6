"""Runs users' SQL on DuckDB, where it sees its inputs and can open nothing else."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from lakezone.processing.database import Database, connect, identifier, literal, query_integer, read_parquet_sql
from lakezone.processing.errors import ProcessingError
from lakezone.processing.storage.database_files import open_database
from lakezone.processing.tables.columns import TypedColumn, delta_schema, table_type, to_stored_sql
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.spark_compatibility import make_readable_by_spark, parquet_options

from .hidden_columns import with_hidden_columns

# The messages of these errors quote only the SQL, so they may be logged. Any other may quote a row.
_ERRORS_ABOUT_THE_SQL = duckdb.ParserException | duckdb.BinderException | duckdb.CatalogException
_DECIMAL_ADVICE = (
    "A product of decimals has the digits after the point of both, and at most 38 in all. "
    "Cast them to fewer, or give their properties a physicalType such as decimal(18,4)."
)


def run_on_duckdb(
    sql: str, inputs: dict[str, TableRows], out: Path, scratch: Path
) -> tuple[int, tuple[TypedColumn, ...]]:
    """Writes the result of one SELECT to the Parquet file `out`, in stored types. Returns its row count and columns.

    `inputs` gives the rows of each table that the SQL may name.
    """
    sql, inputs = with_hidden_columns(sql, inputs, "duckdb")
    with open_sandbox(inputs, scratch, writable=out) as database:
        columns = write_as_stored(database, sql, out)
    with connect(scratch) as database:
        make_readable_by_spark(database, out)
        return query_integer(database, f"SELECT count(*) FROM {read_parquet_sql(out)}"), columns


@contextmanager
def open_sandbox(views: dict[str, TableRows], scratch: Path, writable: Path | None = None) -> Iterator[Database]:
    """Opens a database that has these views, and whose errors become ones that are safe to log."""
    try:
        with open_database(scratch) as files:
            for name, rows in views.items():
                view = f"CREATE OR REPLACE VIEW {identifier(name)} AS {rows.typed_sql(files, rows.columns)}"
                try:
                    with files.raising_storage_errors():
                        files.database.execute(view)
                except duckdb.Error as error:
                    raise ProcessingError(f"The input {name} can't be read as Parquet.", str(error)) from None
            _allow_only(files.database, [*files.paths(), *([str(writable)] if writable else [])])
            yield files.database
    except duckdb.PermissionException as error:
        raise ProcessingError("The SQL may read only its declared inputs.", str(error)) from None
    except duckdb.Error as error:
        if isinstance(error, _ERRORS_ABOUT_THE_SQL):
            names = ", ".join(name for name in views if not name.startswith("_lakezone"))
            raise ProcessingError(f"The SQL is not valid for the inputs {names}: {error}") from None
        class_name = type(error).__name__.removesuffix("Exception")
        in_words = re.sub(r"(?<=.)(?=[A-Z][a-z])", " ", class_name)  # OutOfRange becomes Out Of Range
        advice = f" {_DECIMAL_ADVICE}" if "Overflow in multiplication of DECIMAL" in str(error) else ""
        raise ProcessingError(f"The SQL failed on the data: {in_words} Error.{advice}", str(error)) from None


def _allow_only(database: Database, paths: list[str]) -> None:
    """Stops the database from opening anything but these files, and locks its settings so that SQL can't undo that."""
    allowed = ", ".join(map(literal, paths))
    database.execute(
        f"SET allowed_paths = [{allowed}]; SET enable_external_access = false; SET lock_configuration = true"
    )


def only_select(database: Database, sql: str) -> str:
    """Returns a subquery that gives the result of the SQL, which must be one SELECT."""
    statements = database.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise ProcessingError("The SQL must be one SELECT statement. A PIVOT needs its values listed with IN.")
    return f"query({literal(sql)})"


def write_as_stored(database: Database, sql: str, out: Path) -> tuple[TypedColumn, ...]:
    """Writes the rows of one SELECT in the types that a table stores, with no value changed. Returns its columns."""
    source = only_select(database, sql)
    described = database.execute(f"DESCRIBE {sql}").fetchall()
    folded_names = [name.casefold() for name, *_ in described]
    columns: list[TypedColumn] = []
    values: list[str] = []
    for position, (name, query_type, *_) in enumerate(described, 1):
        if folded_names.count(name.casefold()) > 1:
            raise ProcessingError(f"The SQL gives two columns named {name!r}: rename one with AS.")
        columns.append(column := TypedColumn(name, table_type(query_type)))
        value = f"#{position}::{column.type}"
        if "TIMESTAMP_NS" in query_type:
            is_exact = f"{value}::{query_type} IS NOT DISTINCT FROM #{position}"
            value = f"(CASE WHEN {is_exact} THEN {value} ELSE error('A table holds no part of a microsecond.') END)"
        values.append(f"{to_stored_sql(value, column.type)} AS {identifier(name)}")
    delta_schema(columns)  # which refuses a type that Delta lacks
    options = f"{parquet_options(len(columns))}, USE_TMP_FILE false"
    database.execute(f"COPY (SELECT {', '.join(values)} FROM {source}) TO {literal(out)} ({options})")
    return tuple(columns)
