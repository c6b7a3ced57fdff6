"""The forms in which people's ids are compared, as SQL."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from uuid import uuid4

from lakezone.contracts.column_types import decimal_digits
from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.tables.columns import TypedColumn, exact_text_sql
from lakezone.processing.tables.state import TableState

_SPACE = r"[\s\p{Z}\x{200B}\x{FEFF}]"
_GUID = "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"
FIELD_PATTERN = r"""[^,;|\t\r\n"''<>/\\]+"""  # as an SQL string, for the fields of a line in any format


def id_sql(value: str, column_type: str) -> str:
    """Returns an id as text, with no spaces around it and with a GUID in lower case. A blank one is null."""
    if column_type != "VARCHAR":
        return exact_text_sql(value, column_type)
    trimmed = f"nullif(regexp_replace({value}, '^{_SPACE}+|{_SPACE}+$', '', 'g'), '')"
    is_plain = f"strlen({value}) < 36 AND regexp_full_match({value}, '[!-~]+')"  # as most are, which saves time
    return (
        f"CASE WHEN {is_plain} THEN {value} "
        f"WHEN regexp_full_match({trimmed}, '{_GUID}') THEN lower({trimmed}) ELSE {trimmed} END"
    )


def loose_sql(id_text: str) -> str:
    """Returns what is left of an id however a person or a spreadsheet has written it, as in m1, 0042, 42.0 or '42."""
    number = rf"regexp_replace(ltrim(lower({id_text}), ''''), '^0*(\d+)(\.0+)?$', '\1')"
    return f"CASE WHEN {id_text} < ':' THEN {number} ELSE lower({id_text}) END"  # digits and ' sort before a colon


def hashed_sql(id_text: str) -> str:
    return f"left(sha256('lakezone id:' || {id_text}), 32)"


@dataclass(frozen=True)
class IdSet:
    """Some people's ids, in clear or hashed."""

    query: str  # gives the columns `exact` and `loose`
    encode: Callable[[str], str] = str  # takes the SQL for an id's text, and gives the SQL for its form in this set

    @staticmethod
    def of_column(rows: str, value: str, column_type: str) -> "IdSet":
        """An entry with commas or semicolons may be several ids, so each of its parts is nearly an id of the set."""
        ids = f"SELECT * FROM (SELECT {id_sql(value, column_type)} AS exact FROM ({rows})) WHERE exact IS NOT NULL"
        parts = rf"SELECT exact, unnest(string_split_regex(exact, '\s*[,;\n]\s*')) AS part FROM ({ids})"
        forms = f"SELECT exact, exact AS part FROM ({ids}) UNION ALL FROM ({parts}) WHERE part NOT IN ('', exact)"
        return IdSet(f"SELECT exact, {loose_sql('part')} AS loose FROM ({forms})")

    def loaded(self, database: Database) -> "IdSet":
        """Reads the ids once, so that a file that can't be read fails now."""
        table = f"ids_{uuid4().hex}"
        database.execute(f"CREATE TABLE {table} AS SELECT DISTINCT exact, loose FROM ({self.query})")
        return IdSet(f"FROM {table}", self.encode)

    def encoded(self, encode: Callable[[str], str]) -> "IdSet":
        query = f"SELECT {encode('exact')} AS exact, {encode('loose')} AS loose FROM ({self.query})"
        return IdSet(query, lambda id_text: encode(self.encode(id_text)))


def find_column(columns: Iterable[TypedColumn], contract: Contract, name: str) -> TypedColumn | None:
    """Returns the column that holds a property's values. It has an earlier name until the table follows a rename."""
    earlier = [old for column in contract.properties if column.name == name for old in column.renamed_from]
    by_name = {column.name.casefold(): column for column in columns}
    return next((by_name[known] for known in map(str.casefold, (name, *earlier)) if known in by_name), None)


def find_id_column(state: TableState, contract: Contract, name: str) -> TypedColumn | None:
    """Returns None unless the table has that column, and it can tell whose each row is."""
    column = find_column(state.columns, contract, name)
    return column if column and not why_no_ids(state, column.name) else None


def why_no_ids(state: TableState, name: str) -> str:
    """Says why people can't be found by a column of a table, as the rest of a sentence about that table."""
    if not (column_type := dict(state.columns).get(name)):
        return f"has no column {name!r} yet."
    if name in state.unfilled_columns:
        return (
            f"has rows from before it had the column {name!r}, so it can't tell whose they are. "
            "If that was a rename, use `renamedFrom`. If not, rebuild it, or send a new snapshot of master data."
        )
    return "" if is_id_type(column_type) else f"has {name!r} as {column_type}, which is no type for an id."


def is_number_type(column_type: str) -> bool:
    return column_type in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT") or bool(decimal_digits(column_type))


def is_id_type(column_type: str) -> bool:
    return is_number_type(column_type) or column_type in ("VARCHAR", "UUID")
