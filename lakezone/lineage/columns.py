"""What tracing is told of a query's inputs, and what it finds."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

How = Literal["copied", "computed", "counted"]
# `unnamed` is an expression with no alias, which the engine names. `any` is any number of columns, of unknown names.
Naming = Literal["named", "unnamed", "any"]


class Origin(NamedTuple):
    """A column of an input."""

    table: str  # the input's name in the SQL
    column: str


@dataclass(frozen=True)
class InputColumn:
    name: str
    naming: Naming = "named"
    is_personal: bool = False
    is_plain_list: bool = False  # a list that holds no structs


@dataclass(frozen=True)
class InputTable:
    columns: tuple[InputColumn, ...]
    hidden: tuple[str, ...] = ()  # more columns, which `*` leaves out


@dataclass(frozen=True)
class TracedColumn:
    name: str  # the expression's own text if it is unnamed, or `*` for any number of columns
    naming: Naming
    sources: tuple[tuple[Origin, How], ...]
    is_traced: bool  # False if it may have other sources than these
    is_plain_list: bool = False


@dataclass(frozen=True)
class TracedQuery:
    digest: str  # comments, layout and the case of keywords do not change it
    columns: tuple[TracedColumn, ...]
    used: frozenset[Origin]  # the columns whose values can change the result


class SqlError(Exception):
    """The SQL can't run on its inputs."""

    def __init__(self, line: int, message: str, fix: str) -> None:
        super().__init__(message)
        self.line, self.fix = line, fix
