"""Reads a CSV file as the input of a transform, so that SQL can be tried on a sample that has no contract."""

from pathlib import Path

import duckdb

from lakezone.contracts.text_forms import ISO_DATE, ISO_TIME
from lakezone.processing.database import Database, connect, identifier, literal
from lakezone.processing.errors import ProcessingError

from .text_files import USUAL_DELIMITERS

_WHOLE_NUMBER = "-?(0|[1-9][0-9]{0,17})"  # with no leading zero: 007 is text
# The types that a column may get, in order of preference, and how each one's values must be written.
_TYPE_REGEXES = {
    "BIGINT": _WHOLE_NUMBER,
    "DECIMAL": rf"{_WHOLE_NUMBER}(\.[0-9]{{1,18}})?",
    "DATE": ISO_DATE,
    "TIMESTAMP": f"{ISO_DATE}[T ]{ISO_TIME}",
    "BOOLEAN": "(?i)true|false",
}


def csv_to_parquet(alias: str, file: Path, out: Path, scratch: Path) -> Path:
    """Writes a regular CSV file to `out` as Parquet, with the type of each column inferred, and returns `out`."""
    with connect(scratch) as database:
        options = (
            f"delim = {literal(_delimiter(file))}, "
            "all_varchar = true, header = true, skip = 0, comment = '', hive_partitioning = false"
        )
        try:
            database.execute(f"CREATE TABLE sample AS FROM read_csv({literal(file)}, {options})")
        except duckdb.Error:
            advice = "Run it through `lakezone process` first."
            raise ProcessingError(f"The input {alias} is not Parquet or regular CSV in UTF-8. {advice}") from None
        columns = map(identifier, database.table("sample").columns)
        casts = ", ".join(f"{column}::{_infer_type(database, column)} AS {column}" for column in columns)
        database.execute(f"COPY (SELECT {casts} FROM sample) TO {literal(out)} (FORMAT parquet)")
    return out


def _delimiter(file: Path) -> str:
    """Picks the delimiter that the header has most of. Left to guess, DuckDB reads a ragged file as one column."""
    with file.open("rb") as stream:
        header = stream.readline(65536)
    return max(USUAL_DELIMITERS, key=lambda delimiter: header.count(delimiter.encode()))


def _infer_type(database: Database, column: str) -> str:
    """Returns the first type that keeps every value of the column as it is, or else VARCHAR."""
    tests: list[str] = []
    for column_type, regex in _TYPE_REGEXES.items():
        cast_type = "DOUBLE" if column_type == "DECIMAL" else column_type  # the decimal's scale is not yet known
        can_cast = f"TRY_CAST({column} AS {cast_type}) IS NOT NULL"
        tests.append(f"bool_and(regexp_full_match({column}, {literal(regex)}) AND {can_cast})")
    query = f"SELECT max(length(split_part({column}, '.', 2))), {', '.join(tests)} FROM sample WHERE {column} NOTNULL"
    scale, *results = database.execute(query).fetchall()[0]
    for column_type, all_values_fit in zip(_TYPE_REGEXES, results, strict=True):
        if all_values_fit:
            return f"DECIMAL({18 + scale},{scale})" if column_type == "DECIMAL" else column_type
    return "VARCHAR"
