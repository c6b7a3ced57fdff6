"""Reads a Parquet file's rejected rows again, to report them."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import duckdb

from lakezone.processing.database import Database, identifier

from .parquet_columns import FileColumn
from .parquet_inexact import InexactColumn
from .rows import pick_lines

_FEW_ROWS = 100_000  # up to this many rejected rows are picked out by DuckDB, and more by Python


class OriginalRows:
    """Gives rejected rows as JSON, for `FileRows.originals`."""

    def __init__(
        self,
        cursor: Database,
        source: str,
        columns: list[FileColumn],
        used_paths: set[tuple[str, ...]],
        exact: dict[tuple[str, ...], InexactColumn],
    ) -> None:
        def rows_sql(shown: list[FileColumn]) -> str:
            values = (f"exact{exact[c.path].leaf_index}.text" if c.path in exact else c.sql for c in shown)
            named = (f"{value} AS {identifier(column.name)}" for value, column in zip(values, shown, strict=True))
            return f"(SELECT {', '.join(named)} FROM {source}) AS _lakezone_row"

        self._cursor = cursor
        self._all_columns = rows_sql(columns)
        self._used_columns = rows_sql([column for column in columns if column.path in used_paths])

    def __call__(self, indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        indexes = iter(indexes)
        first = list(islice(indexes, _FEW_ROWS + 1))
        if len(first) <= _FEW_ROWS:
            yield from zip((index + 1 for index in first), self._texts(first), strict=False)
        else:
            yield from ((index + 1, text) for index, text in pick_lines(self._texts(None), chain(first, indexes)))

    def _texts(self, indexes: list[int] | None) -> Iterator[str]:
        given = 0
        try:
            for text in self._query(self._all_columns, indexes):
                yield text
                given += 1
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error:  # the damage is in an ignored column, since the others have been read once already
            yield from islice(self._query(self._used_columns, indexes), given, None)

    def _query(self, rows: str, indexes: list[int] | None) -> Iterator[str]:
        if indexes is not None:
            numbered = f"SELECT row_number() OVER () - 1 AS n, _lakezone_row FROM {rows}"
            wanted = f"SELECT unnest(string_split('{','.join(map(str, indexes))}', ','))::BIGINT"
            rows = f"({numbered}) WHERE n IN ({wanted}) ORDER BY n"
        self._cursor.execute(f"SELECT to_json(_lakezone_row)::VARCHAR FROM {rows}")
        while batch := self._cursor.fetchmany(2048):
            yield from (text for (text,) in batch)
