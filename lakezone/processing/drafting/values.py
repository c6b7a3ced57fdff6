"""Asks questions about the values of one column of a sample."""

from dataclasses import dataclass
from functools import cached_property

from lakezone.contracts.contract import FileFormat, Property
from lakezone.processing.checks.casts import cast_sql
from lakezone.processing.database import Database, list_sql, literal

# What exports write for a missing value. Only the first two mean that in a column of text.
NULL_MARKERS = ("NULL", "\\N", "null", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "None", "-")
_EXAMPLES = 200


@dataclass(frozen=True)
class ColumnValues:
    """The values that are neither empty nor a marker of a missing one. In a condition, each is called `text`."""

    database: Database
    index: int

    @cached_property
    def examples(self) -> list[str]:
        """Some of the values, by which a type is ruled out without a query."""
        return [text for (text,) in self._ask("text", f"LIMIT {_EXAMPLES}")]

    @cached_property
    def null_markers(self) -> tuple[str, ...]:
        found = self._ask("DISTINCT text", where=f"text IN {list_sql(NULL_MARKERS)}")
        return tuple(marker for marker in NULL_MARKERS if (marker,) in found)

    def has_any(self, condition: str) -> bool:
        return bool(self._ask("1", f"AND ({condition}) LIMIT 1"))

    def has_match(self, regex: str) -> bool:
        return self.has_any(f"regexp_matches(text, {literal(regex)})")

    def are_all(self, column: Property, file_format: FileFormat) -> bool:
        """Says whether the checks on a delivery would take every value for one of this property."""
        return not self.has_any(f"({cast_sql('text', column, file_format, False)}) IS NULL")

    def are_unique(self) -> bool:
        """Says whether every row has a value of its own."""
        query = f"SELECT count(DISTINCT v{self.index}) = count(*) AND count(*) > 1 FROM sample WHERE fault IS NULL"
        return self.database.execute(query).fetchall()[0][0]

    def _ask(self, what: str, rest: str = "", where: str = "") -> list[tuple[str, ...]]:
        texts = f"SELECT trim(v{self.index}, ' ') AS text FROM sample WHERE fault IS NULL"
        where = where or f"text NOT IN {list_sql(('', *NULL_MARKERS))}"
        return self.database.execute(f"SELECT {what} FROM ({texts}) WHERE {where} {rest}").fetchall()
