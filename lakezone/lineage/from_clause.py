"""Adds the tables of a FROM clause to a SELECT's scope, and notes what their joins compare."""

import re
from dataclasses import replace

from sqlglot import exp

from lakezone.core.problems import quoted, suggestion

from .columns import Origin, SqlError
from .expressions import ExpressionTracer
from .parsing import function_name, line_of
from .scopes import FromItem, QueryColumn, Scope, any_columns, known_positions
from .values import Value, either, mixed

_OWN_SCHEMAS = ("", "main", "memory")
_READS_FILES = re.compile(r"read_\w+|parquet_\w+|\w+_scan|glob|sniff_csv")
# The table functions whose rows are made from their arguments alone. Any other may read an input by its name.
_SERIES = ("range", "generate_series")
_GENERATORS = re.compile(r"(pos)?explode(_outer)?|inline(_outer)?|json_(tuple|each|tree)|stack|parse_url_tuple")


def add_tables(first: exp.Expr, joins: list[exp.Expr], scope: Scope) -> None:
    scope.items, scope.columns = _table(first, scope)
    add_joins(joins, scope)


def add_joins(joins: list[exp.Expr], scope: Scope) -> None:
    start = 0  # of the columns that USING can match. In DuckDB a comma binds less tightly than a JOIN
    for join in joins:
        items, columns = _table(join.this if isinstance(join, exp.Join) else join, scope)
        if not any(setting for key, setting in join.args.items() if key != "this"):
            start = len(scope.columns)
        items_before, columns_before = scope.items, scope.columns
        scope.items = [*items_before, *items]
        scope.columns = [*columns_before[:start], *_joined(join, columns_before[start:], columns, scope)]
        for key in ("on", "match_condition"):
            if condition := join.args.get(key):
                ExpressionTracer(scope).condition(condition)
        if join.text("kind").upper() in ("SEMI", "ANTI"):
            scope.items, scope.columns = items_before, columns_before
        if join.args.get("pivots"):
            scope.items, scope.columns = _one_item(_alias_of(join.args["pivots"][-1]), scope.tracing.untraced())


def with_column_aliases(columns: list[QueryColumn], alias: exp.Expr | None, scope: Scope) -> list[QueryColumn]:
    """Returns a subquery's columns as the query around it sees them, given an alias such as `t(a, b)`."""
    names = [column.name for column in alias.args.get("columns") or []] if alias else []
    sure = known_positions(columns)
    renamed = [QueryColumn(name, column.value) for name, column in zip(names, columns[:sure], strict=False)]
    if len(names) > sure < len(columns):
        rest = either(column.value for column in columns[sure:])
        return [*renamed, *(QueryColumn(name, rest) for name in names[sure:]), any_columns(rest)]
    columns = [*renamed, *map(replace, columns[len(renamed) :])]
    return _with_unique_names(columns) if scope.tracing.engine == "duckdb" else columns


def _with_unique_names(columns: list[QueryColumn]) -> list[QueryColumn]:
    """Renames repeats as DuckDB does: email, email_1. A column of unknown name may have taken a later one's."""
    taken: set[str] = set()
    unknown: list[Value] = []
    unique = []
    for column in columns:
        if column.naming == "any":
            column = replace(column, value=either(later.value for later in columns[len(unique) :]))
            unknown.append(column.value)
        elif column.naming == "named":
            name, number = column.name, 0
            while name.lower() in taken:
                name = f"{column.name}_{(number := number + 1)}"
            taken.add(name.lower())
            column = QueryColumn(name, either([column.value, *unknown]))
        unique.append(column)
    return unique


def _table(node: exp.Expr, scope: Scope) -> tuple[list[FromItem], list[QueryColumn]]:
    """Returns the items that one entry of FROM brings, which may be a join in brackets, and the columns of its `*`."""
    own = scope.inner()
    own.items, own.columns = _without_joins(node, scope)
    if pivots := node.args.get("pivots"):
        own.items, own.columns = _one_item(_alias_of(pivots[-1]) or node.alias_or_name, scope.tracing.untraced())
    add_joins(node.args.get("joins") or [], own)
    return own.items, own.columns


def _without_joins(node: exp.Expr, scope: Scope) -> tuple[list[FromItem], list[QueryColumn]]:
    alias, inner = node.args.get("alias"), node.this
    name, hidden = _alias_of(node), []
    if isinstance(node, exp.Table) and isinstance(inner, exp.Identifier):
        columns, hidden = _named_table(node, scope)
        name = name or node.name
    elif isinstance(node, exp.Subquery) and (isinstance(inner, exp.Table) or _is_joined(inner)):
        items, columns = _table(inner, scope)
        if not alias:
            return items, columns
        if alias.args.get("columns"):  # which DuckDB applies to some joins, and not to others
            return _one_item(name, scope.tracing.untraced())
    elif isinstance(node, exp.Values | exp.Subquery) or isinstance(inner, exp.Query | exp.Values):
        query = node if isinstance(node, exp.Values | exp.Subquery) else inner
        columns = scope.tracing.trace_query(query, scope)
        alias = alias or query.args.get("alias")
        count = sum(item.name.startswith("unnamed_subquery") for item in scope.items)
        name = name or _alias_of(query) or f"unnamed_subquery{count + 1 if count else ''}"
    else:
        call = node if isinstance(node, exp.Unnest) else inner
        name = name or ("unnest" if isinstance(call, exp.Unnest) else function_name(call))
        return _one_item(name, _function_columns(node, call, scope))
    columns = with_column_aliases(columns, alias, scope)
    return [FromItem(name.lower(), columns, hidden)], columns


def _is_joined(node: exp.Expr) -> bool:
    """Says whether a node is the first table of a join in brackets."""
    if isinstance(node, exp.Select):
        return False
    return bool(node.args.get("joins") or node.args.get("alias")) or (
        isinstance(node, exp.Subquery) and (isinstance(node.this, exp.Table) or _is_joined(node.this))
    )


def _one_item(name: str, columns: list[QueryColumn]) -> tuple[list[FromItem], list[QueryColumn]]:
    return [FromItem(name.lower(), columns)], columns


def _alias_of(node: exp.Expr) -> str:
    return alias.name if (alias := node.args.get("alias")) else ""


def _named_table(node: exp.Table, scope: Scope) -> tuple[list[QueryColumn], list[QueryColumn]]:
    """Returns the columns of a CTE or an input, and its hidden ones."""
    name, inputs = node.name.lower(), scope.tracing.inputs
    ctes = {name: columns for around in reversed(list(scope.outwards())) for name, columns in around.ctes.items()}
    if name in ctes and node.db.lower() in ("", "recurring"):
        return ctes[name], []
    if name not in inputs or node.db.lower() not in _OWN_SCHEMAS or node.catalog.lower() not in _OWN_SCHEMAS:
        written = ".".join(part.name for part in node.parts)
        fix = suggestion(node.name, [*inputs, *ctes], f"add it to `inputs`, or use one of: {', '.join(inputs)}")
        raise SqlError(line_of(node.this), f"{quoted(written)} is not one of the dataset's inputs", fix)
    columns = [
        QueryColumn(column.name, Value.of(Origin(name, column.name), column.is_plain_list), column.naming)
        for column in inputs[name].columns
    ]
    return columns, [QueryColumn(hidden, Value.of(Origin(name, hidden))) for hidden in inputs[name].hidden]


def _function_columns(node: exp.Expr, call: exp.Expr | None, scope: Scope) -> list[QueryColumn]:
    """Returns the columns of a table function, under the names that its alias gives them."""
    tracing = scope.tracing
    name = "unnest" if isinstance(call, exp.Unnest) else function_name(call)
    if _READS_FILES.fullmatch(name):
        fix = "add the data to the lake as a dataset, and name that under `inputs`"
        raise SqlError(line_of(node), f"{name} reads files, and the SQL may read only the dataset's inputs", fix)
    if not call or not (name in ("unnest", *_SERIES) or _GENERATORS.fullmatch(name)):
        return with_column_aliases(tracing.untraced(), node.args.get("alias"), scope)

    value = tracing.as_column_value(node, mixed(map(ExpressionTracer(scope).value, call.expressions)))
    aliases = [column.name for part in (node, call) for column in getattr(part.args.get("alias"), "columns", [])]
    offset = call.args.get("offset")  # sqlglot's place for WITH ORDINALITY, and for that column's alias
    aliases += [offset.name] if isinstance(offset, exp.Identifier) and offset.name != "offset" else []
    if tracing.engine == "spark":
        names = aliases or (["id"] if name == "range" else [])  # Spark needs an alias for every column, or for none
    elif name in _SERIES or (name == "unnest" and len(call.expressions) == 1):
        names = [name, *(["ordinality"] if offset or node.args.get("ordinality") else [])]
        names[: len(aliases)] = aliases
    else:
        return with_column_aliases([any_columns(value)], node.args.get("alias"), scope)
    return [QueryColumn(name, value) for name in dict.fromkeys(names)] or [any_columns(value)]


def _joined(join: exp.Expr, left: list[QueryColumn], right: list[QueryColumn], scope: Scope) -> list[QueryColumn]:
    """Returns the columns of `*` after a join. USING and NATURAL leave one column of each pair that they compare."""
    tracing, keys = scope.tracing, [key.name for key in join.args.get("using") or []]
    is_natural = join.text("method").upper() == "NATURAL"
    if is_natural:
        keys = [column.name for column in left if any(other.is_called(column.name) for other in right)]
    if is_natural and any(column.naming != "named" for column in (*left, *right)):
        return _joined_somehow([*left, *right], [*left, *right], scope)

    merged: dict[QueryColumn, QueryColumn] = {}
    dropped: list[QueryColumn] = []
    for key in keys:
        sides = [[column for column in side if column.is_called(key)] for side in (left, right)]
        for side, found in zip((left, right), sides, strict=True):
            if not found and not any(column.may_be_called(key) for column in side):
                fix = suggestion(key, [column.name for column in side], "join with ON instead")
                raise SqlError(line_of(join), f"USING needs the column {quoted(key)} on both sides", fix)
        if [len(found) for found in sides] != [1, 1]:
            compared = [
                column
                for column in (*left, *right)
                for key in keys
                if column.is_called(key) or column.may_be_called(key)
            ]
            return _joined_somehow([*left, *right], compared, scope)
        (first,), (second,) = sides
        tracing.comparisons.add(tracing.use(mixed([first.value, second.value])))
        merged[first] = QueryColumn(first.name, either([first.value, second.value]))
        dropped.append(second)
    others = [column for column in right if column not in dropped]
    if tracing.engine == "spark":
        return [*merged.values(), *(column for column in left if column not in merged), *others]
    return [*(merged.get(column, column) for column in left), *others]


def _joined_somehow(columns: list[QueryColumn], compared: list[QueryColumn], scope: Scope) -> list[QueryColumn]:
    """Returns the columns of a join whose keys can't be told: those that may be keys become one of unknown name."""
    keys = scope.tracing.use(mixed(column.value for column in compared))
    scope.tracing.comparisons.add(keys)
    return [any_columns(keys), *(column for column in columns if column not in compared)]
