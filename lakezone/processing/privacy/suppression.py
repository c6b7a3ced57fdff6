"""Leaves the people on some lists out of a table's rows, for a general copy or a product's input."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from lakezone.processing.context import RunContext
from lakezone.processing.errors import HoldError
from lakezone.processing.spec import ListUse
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.tables.columns import TypedColumn
from lakezone.processing.tables.privacy_state import Removals
from lakezone.processing.tables.rows import LeftOut, TableRows, write_parquet
from lakezone.processing.tables.table import LakeTable

from .lists import PeopleList, read_list
from .matching import doubt_about, find_matches

# After someone is suppressed, what is made from that table and can't be made again is emptied this much later.
SUPPRESSION_HOURS = 24


@dataclass(frozen=True)
class Suppression:
    lists: tuple[PeopleList, ...]

    @staticmethod
    def read(uses: Iterable[ListUse], table: LakeTable, context: RunContext) -> "Suppression":
        """Reads the lists into the database of the table that is to be made."""
        return Suppression(tuple(read_list(use, table.sql, context) for use in uses))

    @property
    def incomplete_lists(self) -> list[PeopleList]:
        return [people for people in self.lists if people.reason]

    def digests(self, table: LakeTable) -> dict[str, str]:
        """Returns a hash of who is known to be on each list, by a name for the way in which it is used."""
        return {_name_of(people.use): _digest(people, table.sql) for people in self.lists if people.ids}

    def unknown_lists(self) -> set[str]:
        """Returns the names of those whose last good version can't be read."""
        return {_name_of(people.use) for people in self.lists if not people.in_table}

    def apply(
        self, rows: TableRows, files: DatabaseFiles, find_column: Callable[[str], TypedColumn | None]
    ) -> tuple[TableRows, bool]:
        """Returns the rows without those people, and whether an id is in doubt. Such an id is left out too."""
        left_out: list[LeftOut] = []
        has_doubts = False
        for people in self.lists:
            use = people.use
            if not (column := find_column(use.key)):
                raise HoldError(f"The column {use.key!r} can't tell which rows are of the people on {use.name}.")
            matches = find_matches(files.database, rows.stored_sql(files, [column]), column, people.ids)
            has_doubts |= bool(matches.inexact) and not use.match
            if matches.count:
                file, query = files.new_file(), matches.values_sql(with_inexact=use.match != "exact")
                count = write_parquet(files.database, query, file)
                left_out.append(LeftOut(column, TableRows.of_file(file, count, [column._replace(name="value")])))
        return replace(rows, left_out=tuple(left_out)), has_doubts


def hours_to_follow(inputs: Iterable[Removals], has_lists: bool) -> int | None:
    """Returns the shortest time that a removal from a table allows, or None if there can't be one."""
    hours = [*(removals.within_hours for removals in inputs), SUPPRESSION_HOURS if has_lists else None]
    return min(filter(None, hours), default=None)


def doubt_of(uses: Iterable[ListUse]) -> str:
    """Says what to do about ids that are in doubt."""
    causes = (doubt_about(use, "their rows are left out") for use in uses if not use.match)
    return " Or: ".join(dict.fromkeys(causes))


def _name_of(use: ListUse) -> str:
    return f"{use.url} {use.list_key} {use.key}"


def _digest(people: PeopleList, files: DatabaseFiles) -> str:
    sums = [
        files.database.execute(f"SELECT bit_xor(DISTINCT md5_number(exact)) FROM ({ids.query})").fetchall()[0][0]
        for ids in people.ids
    ]
    return hashlib.sha256(ascii((people.salt, people.use.match, [part for part in sums if part])).encode()).hexdigest()
