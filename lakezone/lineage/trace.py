"""Traces one query: from its text and its inputs' columns, to the sources of each column that it gives."""

from collections import Counter
from collections.abc import Mapping

from sqlglot import exp

from lakezone.core.problems import quoted

from .columns import How, InputTable, Origin, SqlError, TracedColumn, TracedQuery
from .parsing import ParsedQuery, line_of, parse_query
from .queries import query_columns
from .scopes import QueryColumn, Scope, Tracing, any_columns
from .values import UNKNOWN_ORIGIN, UNKNOWN_VALUE, either

_WEAKEST_FIRST: tuple[How, ...] = ("counted", "computed", "copied")


def trace(sql: str, engine: str, inputs: Mapping[str, InputTable]) -> TracedQuery:
    """Traces SQL in the dialect `duckdb` or `spark`. Raises SqlError if it can't run on these inputs.

    What it does not understand is untraced, and no error.
    """
    parsed, tracing = parse_query(sql, engine), Tracing(engine, inputs, query_columns)
    columns = _result_columns(parsed, tracing)
    tracing.use(either(column.value for column in columns))
    origins = {Origin(name, column.name): column for name, table in inputs.items() for column in table.columns}
    personal = {UNKNOWN_ORIGIN, *(origin for origin, column in origins.items() if column.is_personal)}
    return TracedQuery(
        parsed.digest,
        tuple(_traced(column, tracing, personal) for column in columns),
        frozenset(origins if UNKNOWN_ORIGIN in tracing.used else origins.keys() & tracing.used),
    )


def _result_columns(parsed: ParsedQuery, tracing: Tracing) -> list[QueryColumn]:
    if not parsed.tree:
        return tracing.untraced()
    try:
        columns = query_columns(parsed.tree, Scope(tracing))
    except RecursionError:
        return tracing.untraced()
    _refuse_repeated_names(columns, parsed.tree)
    if _may_have_lost_a_column(parsed.tree, parsed.lost_names, tracing):
        columns = [QueryColumn(column.name, either([column.value, UNKNOWN_VALUE]), column.naming) for column in columns]
    nameless = [column for column in columns if column.naming != "named"]
    if all(column.naming == "unnamed" for column in nameless):
        return columns
    # Beside any number of columns, an unnamed one can't be told by its position. So they all become one.
    rest = any_columns(either([UNKNOWN_VALUE, *(column.value for column in nameless)]))
    return [rest if column is nameless[0] else column for column in columns if column not in nameless[1:]]


def _refuse_repeated_names(columns: list[QueryColumn], tree: exp.Expr) -> None:
    names = Counter(column.name.lower() for column in columns if column.naming == "named")
    for name, count in names.items():
        if count > 1:
            line = line_of(tree.expressions[-1] if tree.expressions else tree)
            raise SqlError(line, f"gives {count} columns named {quoted(name)}", "rename one with AS, or leave it out")


def _may_have_lost_a_column(tree: exp.Expr, lost_names: frozenset[str], tracing: Tracing) -> bool:
    """Says whether the parser left out a name that may be a column's or a table's."""
    names = {column.name.lower() for table in tracing.inputs.values() for column in table.columns}
    return bool(lost_names & {*names, *(node.name.lower() for node in tree.find_all(exp.Identifier))})


def _traced(column: QueryColumn, tracing: Tracing, personal: set[Origin]) -> TracedColumn:
    given_away = tracing.comparisons.given_away_by(column.value, personal.__contains__)
    sources: set[tuple[Origin, How]] = {*column.value.sources, *((origin, "computed") for origin in given_away)}
    strongest: dict[Origin, How] = dict(sorted(sources, key=lambda source: _WEAKEST_FIRST.index(source[1])))
    return TracedColumn(
        column.name,
        column.naming,
        tuple(sorted((origin, how) for origin, how in strongest.items() if origin.table)),
        is_traced=strongest.get(UNKNOWN_ORIGIN, "counted") == "counted",
        is_plain_list=column.value.is_plain_list,
    )
