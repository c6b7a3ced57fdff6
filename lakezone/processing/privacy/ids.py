"""The forms in which people's ids are compared, as SQL."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lakezone.contracts.contract import Contract
from lakezone.processing.tables.columns import TypedColumn, exact_text_sql

_SPACE = r"[\s\p{Z}\x{200B}\x{FEFF}]"
_GUID = "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"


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
    """Returns what is left of an id after a person has typed it, or a spreadsheet has taken it for a number."""
    without_zeros = rf"regexp_replace(lower({id_text}), '^0+(\d+)$', '\1')"
    return f"CASE WHEN starts_with({id_text}, '0') THEN {without_zeros} ELSE lower({id_text}) END"


def hashed_sql(id_text: str) -> str:
    return f"left(sha256('lakezone id:' || {id_text}), 32)"


@dataclass(frozen=True)
class IdSet:
    """Some people's ids, in clear or hashed."""

    query: str  # gives the columns `exact` and `loose`
    encode: Callable[[str], str] = str  # takes the SQL for an id's text, and gives the SQL for its form in this set

    @staticmethod
    def of_column(rows: str, value: str, column_type: str) -> "IdSet":
        ids = f"SELECT {id_sql(value, column_type)} AS exact FROM ({rows})"
        return IdSet(f"SELECT exact, {loose_sql('exact')} AS loose FROM ({ids}) WHERE exact IS NOT NULL")

    def encoded(self, encode: Callable[[str], str]) -> "IdSet":
        query = f"SELECT {encode('exact')} AS exact, {encode('loose')} AS loose FROM ({self.query})"
        return IdSet(query, lambda id_text: encode(self.encode(id_text)))


def find_column(columns: Iterable[TypedColumn], contract: Contract, name: str) -> TypedColumn | None:
    """Returns the column that holds a property's values. It has an earlier name until the table follows a rename."""
    earlier = [old for column in contract.properties if column.name == name for old in column.renamed_from]
    by_name = {column.name: column for column in columns}
    return next((by_name[candidate] for candidate in (name, *earlier) if candidate in by_name), None)
