"""The tables and columns that a part of a query can name."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from lakezone.core.problems import quoted, suggestion

from .columns import InputTable, Naming, Origin, SqlError
from .parsing import line_of
from .values import UNKNOWN_ORIGIN, UNKNOWN_VALUE, Comparisons, Value, either


@dataclass(frozen=True, eq=False)
class QueryColumn:
    """A column of a table or of a subquery."""

    name: str
    value: Value
    naming: Naming = "named"

    def is_called(self, name: str) -> bool:
        return self.naming == "named" and self.name.lower() == name.lower()

    def may_be_called(self, name: str) -> bool:
        """Says whether the engine may give this name to a column whose name is not known."""
        if self.naming == "unnamed":
            return not name.isidentifier() or name.lower() in re.findall(r"\w+", self.name.lower())
        return self.naming == "any"


def any_columns(value: Value) -> QueryColumn:
    """Returns any number of columns, of unknown names, that are made from this value."""
    return QueryColumn("*", value.computed(), "any")


def known_positions(columns: Sequence[QueryColumn]) -> int:
    """Returns how many of the first columns are sure to be where they are listed."""
    return next((position for position, column in enumerate(columns) if column.naming == "any"), len(columns))


@dataclass(frozen=True)
class FromItem:
    """A table, a subquery or a table function in a FROM clause."""

    name: str  # in lower case. It may be empty
    columns: list[QueryColumn]
    hidden: list[QueryColumn] = field(default_factory=list)


@dataclass
class Tracing:
    """What all the parts of one query share."""

    engine: str
    inputs: Mapping[str, InputTable]
    trace_query: Callable[[exp.Expr, "Scope"], list[QueryColumn]]
    comparisons: Comparisons = field(default_factory=Comparisons)
    used: set[Origin] = field(default_factory=set)

    def use(self, value: Value) -> Value:
        self.used |= value.origins
        return value

    def untraced(self) -> list[QueryColumn]:
        """Returns the columns of something that is not understood, which may read any column of any input."""
        self.used.add(UNKNOWN_ORIGIN)
        return [any_columns(UNKNOWN_VALUE)]

    def as_column_value(self, node: exp.Expr, value: Value) -> Value:
        """Gives a value that holds no input's values an origin of its own, so that comparing it can be noted."""
        if value.groups:
            return value
        origin = Origin("", str(id(node)))
        self.comparisons.add_one_way(origin, value.uncounted)
        return replace(either([value, Value.of(origin)]), is_plain_list=value.is_plain_list)


@dataclass
class Scope:
    """What one SELECT can name. Any other name is looked for in the scope around it."""

    tracing: Tracing
    outer: "Scope | None" = None
    ctes: dict[str, list[QueryColumn]] = field(default_factory=dict)
    items: list[FromItem] = field(default_factory=list)
    columns: list[QueryColumn] = field(default_factory=list)  # those of `*`, in which USING leaves one of each pair
    aliases: list[QueryColumn] = field(default_factory=list)  # of the select list, as far as it has been read
    prefers_aliases: bool = False  # as ORDER BY does
    windows: dict[str, exp.Window] = field(default_factory=dict)
    outer_values: list[Value] = field(default_factory=list)  # what was found in the scopes around it

    def inner(self) -> "Scope":
        return Scope(self.tracing, self)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def items_called(self, name: str) -> list[FromItem]:
        return [item for item in self.items if item.name == name.lower()]

    def find(self, path: Sequence[str], node: exp.Expr) -> Value | None:
        """Returns the value of a dotted name. Where the engine might take it for one of several things, it is all."""
        value, is_sure = self._find_here(path, node)
        if not is_sure and self.outer and (outer_value := self.outer.find(path, node)):
            self.outer_values.append(outer_value)
            value = either([value, outer_value]) if value else outer_value
        return value and self.tracing.use(value)

    def unknown_name(self, path: Sequence[str], node: exp.Expr) -> SqlError:
        """Returns the error for a name that `find` does not know."""
        scopes = list(self.outwards())
        items = [item for scope in scopes for item in scope.items]
        name, *rest = path
        if rest and (named := [item for item in items if item.name == name.lower()]):
            fix = suggestion(rest[0], _names([*named[0].columns, *named[0].hidden]), _if_none(named[0].columns))
            return SqlError(line_of(node), f"{quoted(name)} has no column {quoted(rest[0])}", fix)
        if rest:
            tables = [item.name for item in items if item.name]
            fix = suggestion(name, tables, None if tables else "add it to FROM")
            return SqlError(line_of(node), f"{quoted(name)} is no table of this SELECT", fix)
        columns = [column for scope in scopes for column in (*scope.columns, *scope.aliases)]
        fix = suggestion(name, _names(columns), _if_none(columns))
        return SqlError(line_of(node), f"there is no column {quoted(name)}", fix)

    def _find_here(self, path: Sequence[str], node: exp.Expr) -> tuple[Value | None, bool]:
        """Returns all that the name may mean in this SELECT, and whether it is sure to mean one of those."""
        name, *fields = path
        aliases = [column for column in self.aliases if column.is_called(name)]
        visible = [*self.columns, *(column for item in self.items for column in item.hidden)]
        possible: list[Value] = []
        if fields:
            in_table = [column for item in self.items_called(name) for column in (*item.columns, *item.hidden)]
            found, is_sure = _look_up(in_table, fields[0], node, may_be_several=True)
            possible += [value.computed() if fields[1:] else value for value in found]
            if is_sure:
                return either(possible), True
            if name.lower() == "alias":
                possible += [column.value for column in self.aliases if column.is_called(fields[0])]

        found, is_sure = _look_up(visible, name, node, may_be_several=self.prefers_aliases and bool(aliases))
        if self.prefers_aliases or not is_sure:
            found += [column.value for column in aliases]
        possible += [value.computed() if fields else value for value in found]
        if not is_sure and not fields:  # a table's name is its whole row
            rows = [column.value for item in self.items_called(name) for column in (*item.columns, *item.hidden)]
            possible += [value.computed() for value in rows]
        return (either(possible) if possible else None), is_sure


def _look_up(columns: list[QueryColumn], name: str, node: exp.Expr, may_be_several: bool) -> tuple[list[Value], bool]:
    """Returns the values of the columns that may have a name, and whether one is sure to have it."""
    named = [column for column in columns if column.is_called(name)]
    if len(named) > 1 and not may_be_several:
        fix = f"put its table's name before it, as in <table>.{name}"
        raise SqlError(line_of(node), f"the column {quoted(name)} is in more than one table", fix)
    if named and name.isidentifier():
        return [column.value for column in named], True
    return [column.value for column in columns if column in named or column.may_be_called(name)], bool(named)


def _names(columns: Sequence[QueryColumn]) -> list[str]:
    return list(dict.fromkeys(column.name for column in columns if column.naming == "named"))


def _if_none(columns: Sequence[QueryColumn]) -> str | None:
    return None if _names(columns) else "select from an input that has it, or name an expression with AS"
