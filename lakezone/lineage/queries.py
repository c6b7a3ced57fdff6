"""Works out the columns of a whole query or subquery: its CTEs, its SELECTs and the unions between them."""

from dataclasses import replace

from sqlglot import exp

from .columns import SqlError
from .expressions import ExpressionTracer
from .from_clause import add_tables, with_column_aliases
from .parsing import function_name, line_of
from .scopes import FromItem, QueryColumn, Scope, any_columns, known_positions
from .select_list import selected_columns
from .values import either, mixed

# The clauses that only group or order rows, in which an alias of the select list may hide a column.
_ARRANGING = ("group", "distinct", "order", "sort", "cluster", "distribute")
_TIME_WINDOWS = ("window", "session_window")
_UNDERSTOOD = {
    *("with_", "expressions", "from_", "joins", "laterals", "windows", "where", "having", "qualify"),
    *("limit", "offset", "sample", "hint", *_ARRANGING),
}


def query_columns(node: exp.Expr, outer: Scope) -> list[QueryColumn]:
    """Returns the columns that a query gives, or raises SqlError for a name that it can't have."""
    scope = _with_ctes(node, outer)
    columns = _unlimited_columns(node, scope)
    # A LIMIT or an OFFSET that is read from an input decides which rows there are.
    limits = (
        part for key in ("limit", "offset") if (clause := node.args.get(key)) for part in clause.iter_expressions()
    )
    limit = either(ExpressionTracer(scope.inner()).value(part) for part in limits).as_influence()
    return [replace(column, value=either([column.value, limit])) for column in columns] if limit.sources else columns


def _unlimited_columns(node: exp.Expr, scope: Scope) -> list[QueryColumn]:
    match node:
        case exp.Select():
            return _select(node, scope.inner())
        case exp.SetOperation():
            return _set_operation(node, scope)
        case exp.Subquery():
            columns = query_columns(node.this, scope)
            return scope.tracing.untraced() if node.args.get("pivots") and not _is_in_from(node) else columns
        case exp.Values():
            return _values(node, scope)
        case exp.Table():
            add_tables(node, [], own := scope.inner())
            return own.columns
        case exp.Pivot() | exp.Summarize() | exp.Describe() if isinstance(node.this, exp.Table | exp.Query):
            query_columns(node.this, scope)  # for its errors
    return scope.tracing.untraced()


def _is_in_from(node: exp.Expr) -> bool:
    return isinstance(node.parent, exp.From | exp.Join)


def _with_ctes(node: exp.Expr, outer: Scope) -> Scope:
    if not (clause := node.args.get("with_")):
        return outer
    scope = outer.inner()
    for cte in clause.expressions:
        name, body, alias = cte.alias.lower(), cte.this.unnest(), cte.args["alias"]
        is_recursive = clause.args.get("recursive") and isinstance(body, exp.Union)
        first = query_columns(body.this, _with_ctes(body, scope)) if is_recursive else query_columns(cte.this, scope)
        columns = with_column_aliases(first, alias, scope)
        # Each round may carry a value one column further, so it goes on until a round adds nothing.
        while is_recursive:
            scope.ctes[name] = columns
            step = query_columns(body.expression, _with_ctes(body, scope))
            before, columns = columns, _combined(body, columns, step, scope)
            is_recursive = [column.value for column in columns] != [column.value for column in before]
        scope.ctes[name] = columns
    return scope


def _select(node: exp.Select, scope: Scope) -> list[QueryColumn]:
    tracing, tracer = scope.tracing, ExpressionTracer(scope)
    if source := node.args.get("from_"):
        add_tables(source.this, [*(node.args.get("joins") or []), *(node.args.get("laterals") or [])], scope)
    if any(setting for key, setting in node.args.items() if key not in _UNDERSTOOD):
        return tracing.untraced()
    if tracing.engine == "spark" and (group := node.args.get("group")):
        # GROUP BY window(seen, '1 day') gives a column called `window`, which `*` leaves out.
        calls = [call for call in group.expressions if function_name(call) in _TIME_WINDOWS]
        hidden = [QueryColumn(function_name(call), tracer.value(call)) for call in calls]
        scope.items = [*scope.items, FromItem("", [], hidden)] if hidden else scope.items
    scope.windows = {window.name.lower(): window for window in node.args.get("windows") or []}
    columns: list[QueryColumn] = []
    for entry in node.expressions:
        columns += (added := selected_columns(entry, scope))
        scope.aliases += added if isinstance(entry, exp.Alias | exp.Aliases) else []

    if where := node.args.get("where"):
        tracer.condition(where)
    scope.aliases, scope.prefers_aliases = columns, True
    for key in ("having", "qualify"):
        if condition := node.args.get(key):
            tracer.condition(condition)
    for key in _ARRANGING:
        if clause := node.args.get(key):
            tracer.value(clause)
            tracing.use(either(column.value for column in columns))  # it may take them by position, or all at once
    return columns


def _values(node: exp.Values, scope: Scope) -> list[QueryColumn]:
    """Traces a table of VALUES. All its columns share their sources, since one of them can be looked up by another."""
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    cells = either(ExpressionTracer(scope).value(cell) for row in rows for cell in row)
    value = scope.tracing.as_column_value(node, cells.computed())
    first_number = 1 if scope.tracing.engine == "spark" else 0
    return [QueryColumn(f"col{number}", value) for number, _ in enumerate(rows[0], first_number)]


def _set_operation(node: exp.SetOperation, scope: Scope) -> list[QueryColumn]:
    operations = [node]  # a long chain of unions leans to the left, and is too deep to recurse into
    while isinstance(left := operations[-1].this, exp.SetOperation) and not left.args.get("with_"):
        operations.append(left)
    columns = query_columns(operations[-1].this, scope)
    for operation in reversed(operations):
        columns = _combined(operation, columns, query_columns(operation.expression, scope), scope)
    return columns


def _combined(
    operation: exp.Expr, left: list[QueryColumn], right: list[QueryColumn], scope: Scope
) -> list[QueryColumn]:
    """Returns the columns of a UNION, an INTERSECT or an EXCEPT. The last two also compare their sides."""
    scope.tracing.use(either(column.value for column in (*left, *right)))
    pairs = _paired_by_name(left, right) if operation.args.get("by_name") else _paired(operation, left, right)
    if not isinstance(operation, exp.Union):
        for column, others in pairs:
            scope.tracing.comparisons.add(mixed(part.value for part in (column, *others)))
    return [replace(column, value=either(part.value for part in (column, *others))) for column, others in pairs]


def _paired(
    operation: exp.Expr, left: list[QueryColumn], right: list[QueryColumn]
) -> list[tuple[QueryColumn, list[QueryColumn]]]:
    """Returns each column on the left, with those on the right that may be at its position."""
    sure = min(known_positions(left), known_positions(right))
    if len(left) != len(right) and all(column.naming != "any" for column in (*left, *right)):
        message = f"the sides of {operation.key.upper()} give {len(left)} and {len(right)} columns"
        raise SqlError(line_of(operation.expression), message, "give both the same columns, in the same order")
    return [(column, [right[at]] if at < sure else right[sure:]) for at, column in enumerate(left)]


def _paired_by_name(left: list[QueryColumn], right: list[QueryColumn]) -> list[tuple[QueryColumn, list[QueryColumn]]]:
    """Returns each named column of either side, with all that may have its name. The others become one of any name."""
    both = [*left, *right]
    nameless = [column for column in both if column.naming != "named"]
    pairs: dict[str, tuple[QueryColumn, list[QueryColumn]]] = {}
    for column in both:
        if column.naming != "named":
            pairs.setdefault("", (any_columns(column.value), nameless))
        else:
            possible = [other for other in nameless if other.may_be_called(column.name)]
            pairs.setdefault(column.name.lower(), (column, possible))[1].append(column)
    return list(pairs.values())
