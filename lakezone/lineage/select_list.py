"""Works out the names and the values of the columns that one entry of a select list gives."""

import re

from sqlglot import ErrorLevel, exp

from .expressions import ExpressionTracer
from .parsing import function_name
from .scopes import QueryColumn, Scope, any_columns

# Spark's functions that give rows, with as many columns as their argument's type has.
_GENERATORS = re.compile(r"(pos)?explode(_outer)?|inline(_outer)?|json_tuple|stack|parse_url_tuple")


def selected_columns(entry: exp.Expr, scope: Scope) -> list[QueryColumn]:
    tracing, tracer = scope.tracing, ExpressionTracer(scope)
    expression = entry.this if isinstance(entry, exp.Alias | exp.Aliases) else entry
    while isinstance(expression, exp.Paren):
        expression = expression.this
    if isinstance(expression, exp.Columns) and _is_star(expression.this):
        expression = expression.this
    if _is_star(expression):
        return tracing.untraced() if isinstance(entry, exp.Alias | exp.Aliases) else tracer.star(expression)

    value = tracing.as_column_value(entry, tracer.value(expression))
    if isinstance(expression, exp.QueryTransform) or _repeats_for_columns(expression):
        return tracing.untraced()
    if isinstance(entry, exp.Aliases):
        return [QueryColumn(alias.name, value) for alias in entry.aliases]
    is_generator = tracing.engine == "spark" and _GENERATORS.fullmatch(function_name(expression))
    if (is_generator and not entry.alias) or _may_unpack_a_struct(expression, tracer):
        return [any_columns(value)]
    if isinstance(entry, exp.Alias):
        return [QueryColumn(entry.alias, value)]
    if isinstance(expression, exp.Column):
        return [QueryColumn(_spelling(expression.name, scope), value)]
    if isinstance(expression, exp.PositionalColumn):
        return [_at_position(expression, scope) or any_columns(value)]
    text = expression.sql(
        tracing.engine, normalize_functions="lower", comments=False, unsupported_level=ErrorLevel.IGNORE
    )
    return [QueryColumn(text, value, "unnamed")]


def _is_star(node: exp.Expr) -> bool:
    return isinstance(node.this if isinstance(node, exp.Column) else node, exp.Star)


def _spelling(name: str, scope: Scope) -> str:
    """Returns a column's name as the result has it. DuckDB keeps the table's spelling, and Spark takes the query's."""
    own = (column.name for column in scope.columns if column.is_called(name))
    return next(own, name) if scope.tracing.engine == "duckdb" else name


def _at_position(node: exp.PositionalColumn, scope: Scope) -> QueryColumn | None:
    """Returns the column that `#2` gives, if it is in the first table, whose positions nothing can shift."""
    columns = scope.items[0].columns[: int(node.name)] if scope.items else []
    is_sure = len(columns) == int(node.name) > 0 and all(column.naming != "any" for column in columns)
    return QueryColumn(columns[-1].name, columns[-1].value, columns[-1].naming) if is_sure else None


def _repeats_for_columns(expression: exp.Expr) -> bool:
    """Says whether the expression stands for several, as `max(COLUMNS('a.*'))` and `* LIKE 'a%'` do."""
    for node in expression.walk(prune=lambda part: isinstance(part, exp.Query)):
        if isinstance(node, exp.Columns) and not _is_unpacked(node):
            return True
        if _is_star(node) and isinstance(node.parent, exp.Binary):
            return True
    return False


def _is_unpacked(columns: exp.Expr) -> bool:
    return bool(columns.args.get("unpack")) or function_name(columns.parent) == "unpack"


def _may_unpack_a_struct(expression: exp.Expr, tracer: ExpressionTracer) -> bool:
    """Says whether it may be DuckDB's unnest of a struct, which gives a column for each field, whatever its alias."""
    is_method = isinstance(expression, exp.Dot)
    call = expression.expression if is_method else expression
    if function_name(call) not in ("unnest", "unlist"):
        return False
    arguments = [expression.this, *call.expressions] if is_method else call.expressions
    return len(arguments) != 1 or not tracer.value(arguments[0]).is_plain_list
