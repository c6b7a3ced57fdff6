"""Works out what one expression's value is made from. Whatever has no rule here is computed from all its parts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlglot import exp

from lakezone.core.problems import quoted, suggestion

from .columns import SqlError
from .parsing import function_name, line_of
from .scopes import QueryColumn, Scope, any_columns, known_positions
from .values import UNKNOWN_VALUE, Value, either, mixed

_COUNTS = {"count", "count_star", "count_if", "countif", "approx_count_distinct"}
# These reach a column by a name that is in a string, or run other code.
_UNTRACEABLE = {"identifier", "reflect", "try_reflect", "java_method"}
_TEXT_LISTS = re.compile(r"(str|string)_(split|split_regex|to_array)|split|regexp_(split_to_array|extract_all)")
_NUMBER_LISTS = {"range", "generate_series"}
_TAKES_LAMBDA = re.compile(r"((list|array)_)?(transform|apply|filter|reduce)|aggregate|exists|forall|array_sort")
# Functions that need no brackets, and Spark's functions whose first argument may be a unit of time.
_BARE_FUNCTIONS = re.compile(r"current_\w+|(session_)?user|localtime(stamp)?|grouping__id", re.IGNORECASE)
_TAKES_UNIT = re.compile(r"(date|time|timestamp)_?(add|diff)")
_SCHEMAS = ("main", "memory")


@dataclass(frozen=True)
class ExpressionTracer:
    scope: Scope
    parameters: frozenset[str] = frozenset()  # of the lambdas around the expression

    def condition(self, node: exp.Expr) -> Value:
        """Traces an expression that selects rows, and notes which columns it compares."""
        value = self.value(node)
        self.scope.tracing.comparisons.add(value)
        return value

    def value(self, node: exp.Expr) -> Value:
        match node:
            case exp.Star() | exp.Column(this=exp.Star()):
                return self._side_by_side(self.star(node))
            case exp.Columns() if not node.this.is_star:
                return self._side_by_side(self.scope.columns)
            case exp.Column() | exp.Identifier():
                return self._named(node)
            case exp.Dot():
                return self._dotted(node)
            case exp.PositionalColumn():
                return self._positional(node)
            case exp.Paren() | exp.Alias() | exp.Aliases():
                return self.value(node.this)
            case exp.Kwarg() | exp.PropertyEQ(this=exp.Identifier()) if not node.find_ancestor(exp.ToMap):
                return self.value(node.expression)
            case exp.Connector():
                return either(map(self.value, node.flatten())).computed()
            case exp.Exists():
                return self._subquery(node.this, gives_values=False)
            case exp.Query() | exp.Values() | exp.Pivot() | exp.Summarize() | exp.Describe():
                return self._subquery(node, gives_values=True)
            case exp.EQ(this=exp.Tuple(), expression=exp.Tuple()):
                pairs = zip(node.this.expressions, node.expression.expressions, strict=False)
                return either([self._compared(pair) for pair in pairs])
            case exp.Predicate():
                return self._compared(node.iter_expressions())
            case exp.Ordered():  # the first row by `abs(a - b)` is one in which a is b
                return self.condition(node.this)
            case exp.Collate():
                return self.value(node.this).computed()
            case exp.Case() | exp.If():
                return self._choice(node)
            case exp.Window():
                return self._window(node)
            case exp.Filter():
                condition = self.condition(node.expression)
                return either(
                    [self.value(node.this), condition.counted() if is_count(node) else condition.as_influence()]
                )
            case exp.Lambda():
                return self._lambda(node)
            case exp.Comprehension():
                return self._comprehension(node)
            case exp.Anonymous():
                return self._call(node)
            case exp.DataType() if isinstance(node.parent, exp.Cast):
                return Value()
            case exp.DataType() | exp.Placeholder() | exp.Parameter() | exp.Table():
                return self.scope.tracing.use(UNKNOWN_VALUE)
        return replace(mixed(map(self.value, node.iter_expressions())), is_plain_list=_is_plain_list(node))

    def star(self, node: exp.Expr) -> list[QueryColumn]:
        """Returns the columns of `*` or `table.*`, after its EXCLUDE, REPLACE and RENAME."""
        scope, star, columns = self.scope, node, self.scope.columns
        if isinstance(node, exp.Column):
            star, path = node.this, _without_schema([part.name for part in node.parts[:-1]], scope)
            items = next(filter(None, (around.items_called(path[0]) for around in scope.outwards())), [])
            if not items or path[1:]:  # the fields of a struct
                if not (struct := scope.find(path, node)):
                    raise scope.unknown_name([*path, "*"], node)
                return [any_columns(either([struct, *map(self.value, star.args.get("replace") or [])]))]
            columns = [column for item in items for column in item.columns]
            if not scope.items_called(path[0]):
                scope.find(path, node)  # which notes that a subquery reads the row around it
        if any(setting for key, setting in star.args.items() if key not in ("except_", "replace", "rename")):
            return scope.tracing.untraced()
        return self._changed(star, columns)

    def _changed(self, star: exp.Expr, columns: list[QueryColumn]) -> list[QueryColumn]:
        tracing = self.scope.tracing
        changes: dict[QueryColumn, QueryColumn | None] = {}
        for key in ("except_", "replace", "rename"):
            for entry in star.args.get(key) or []:
                if key != "except_" and not isinstance(entry, exp.Alias):
                    raise SqlError(line_of(entry), f"an entry of {key.upper()} has no name", "add AS and the name")
                target = entry.args["alias"] if key == "replace" else entry.unalias()
                chosen = self._chosen(target, columns)
                if chosen is None or (key != "except_" and len(chosen) > 1):
                    return tracing.untraced()
                for column in chosen:
                    if key == "except_":
                        changes[column] = None
                    elif key == "replace":
                        changes[column] = replace(column, value=tracing.as_column_value(entry, self.value(entry)))
                    else:
                        changes[column] = replace(changes.get(column) or column, name=entry.alias)
        return [changed for column in columns if (changed := changes.get(column, column))]

    def _chosen(self, target: exp.Expr, columns: list[QueryColumn]) -> list[QueryColumn] | None:
        """Returns the columns of a star that a name picks, or None if that is not sure."""
        items, name = self.scope.items, target.name
        if qualifier := target.text("table"):
            items = self.scope.items_called(qualifier)
            chosen = [column for item in items for column in item.columns if column.is_called(name)]
            return chosen if chosen and set(chosen) <= set(columns) else None
        if chosen := [column for column in columns if column.is_called(name)]:
            return chosen
        if any(column.is_called(name) for item in items for column in item.hidden):
            return []
        if any(column.may_be_called(name) for column in columns):
            return None
        fix = suggestion(name, [column.name for column in columns])
        raise SqlError(line_of(target), f"there is no column {quoted(name)}", fix)

    def _side_by_side(self, columns: Iterable[QueryColumn]) -> Value:
        return self.scope.tracing.use(either(column.value for column in columns).computed())

    def _compared(self, operands: Iterable[exp.Expr]) -> Value:
        value = mixed(map(self.value, operands))
        self.scope.tracing.comparisons.add(value)
        return value

    def _named(self, node: exp.Expr) -> Value:
        path = _without_schema(_path_of(node) or [], self.scope)
        if not path:
            return self.scope.tracing.use(UNKNOWN_VALUE)
        if path[0].lower() in self.parameters:
            is_also_table = path[1:] and any(around.items_called(path[0]) for around in self.scope.outwards())
            return (self.scope.find(path, node) if is_also_table else None) or Value()
        if value := self.scope.find(path, node):
            return value
        is_unit = _TAKES_UNIT.fullmatch(function_name(node.parent)) and node.index == 0
        if not isinstance(node, exp.Column) or _BARE_FUNCTIONS.fullmatch(path[0]) or is_unit:
            return Value()  # sqlglot has an Identifier for other things than columns
        raise self.scope.unknown_name(path, node)

    def _dotted(self, node: exp.Dot) -> Value:
        """Traces a struct's field, or a call in the form `email.lower()`."""
        if _path_of(node):
            return self._named(node)
        if isinstance(node.expression, exp.Identifier | exp.Star):
            return self.value(node.this).computed()
        value = mixed([self.value(node.this), self.value(node.expression)])
        return replace(value, is_plain_list=_is_plain_list(node.expression))

    def _positional(self, node: exp.PositionalColumn) -> Value:
        """Traces `#2`. The hidden columns take up positions only in SQL that names them, so both ways are followed."""
        position, items = int(node.name), self.scope.items
        shown = [column for item in items for column in item.columns]
        with_hidden = [column for item in items for column in (*item.columns, *item.hidden)]
        if self.scope.prefers_aliases:
            return self._side_by_side([*self.scope.aliases[position - 1 : position], *shown[position - 1 : position]])
        if not 0 < position <= known_positions(shown):
            return self.scope.tracing.use(UNKNOWN_VALUE)
        return self.scope.tracing.use(either([shown[position - 1].value, with_hidden[position - 1].value]))

    def _subquery(self, node: exp.Expr, gives_values: bool) -> Value:
        """Traces a subquery, whose value also depends on whatever it reads of the row around it."""
        boundary = self.scope.inner()
        columns = self.scope.tracing.trace_query(node, boundary)
        selected = node.unnest().expressions
        around = either(boundary.outer_values)
        is_one_count = gives_values and len(selected) == 1 and is_count(selected[0].unalias())
        influence = around.counted() if is_one_count else around.as_influence()
        return either([self._side_by_side(columns if gives_values else []), influence])

    def _choice(self, node: exp.Case | exp.If) -> Value:
        subject = [node.this] if isinstance(node, exp.Case) and node.this else []
        branches = node.args["ifs"] if isinstance(node, exp.Case) else [node]
        results = [
            *(branch.args.get(key) for branch in branches for key in ("true", "false")),
            node.args.get("default"),
        ]
        conditions = [self._compared([*subject, branch.this]) for branch in branches]
        return either([*conditions, *map(self.value, filter(None, results))]).computed()

    def _window(self, node: exp.Window) -> Value:
        definitions = [node]
        while (name := definitions[-1].alias.lower()) and len(definitions) <= len(self.scope.windows) + 1:
            if name not in self.scope.windows:
                return self.scope.tracing.use(UNKNOWN_VALUE)
            definitions.append(self.scope.windows[name])
        parts = [part for window in definitions for part in window.iter_expressions()]
        framing = either(self._framing(part) for part in parts if part.arg_key not in ("this", "alias"))
        return either([self.value(node.this), framing.as_influence()])

    def _framing(self, part: exp.Expr) -> Value:
        return self.condition(part) if part.arg_key == "partition_by" else self.value(part)

    def _lambda(self, node: exp.Lambda) -> Value:
        names = [parameter.name for parameter in node.expressions]
        call = node.parent if isinstance(node.parent, exp.Anonymous) else None
        if call and _TAKES_LAMBDA.fullmatch(function_name(call)) and (node.index or isinstance(call.parent, exp.Dot)):
            return self._with_parameters(names).value(node.this)  # the call adds the list that they come from
        # Elsewhere `details -> 'name'` may be a column of JSON, and not a lambda.
        return mixed([*map(self.value, node.expressions), self._with_parameters(names).value(node.this)])

    def _comprehension(self, node: exp.Comprehension) -> Value:
        names = [node.args[key].name for key in ("expression", "position") if node.args.get(key)]
        inside = [part for key in ("this", "condition") if (part := node.args.get(key))]
        return mixed([self.value(node.args["iterator"]), *map(self._with_parameters(names).value, inside)])

    def _with_parameters(self, names: list[str]) -> "ExpressionTracer":
        return ExpressionTracer(self.scope, self.parameters | {name.lower() for name in names})

    def _call(self, node: exp.Anonymous) -> Value:
        name = function_name(node)
        if name in _UNTRACEABLE:
            return self.scope.tracing.use(UNKNOWN_VALUE)
        if name in _COUNTS and all(isinstance(argument, exp.Star) for argument in node.expressions):
            return Value()
        value = self._compared(node.expressions) if name == "nullif" else mixed(map(self.value, node.expressions))
        return value.counted() if name in _COUNTS else replace(value, is_plain_list=_is_plain_list(node))


def is_count(node: exp.Expr) -> bool:
    return function_name(node.this if isinstance(node, exp.Filter) else node) in _COUNTS


def _is_plain_list(node: exp.Expr) -> bool:
    if isinstance(node, exp.Cast):
        return node.to.is_type("array") and not node.to.find(exp.ColumnDef)
    if isinstance(node, exp.Array):
        return any(isinstance(item, exp.Literal) for item in node.expressions)
    return function_name(node) in _NUMBER_LISTS or bool(_TEXT_LISTS.fullmatch(function_name(node)))


def _path_of(node: exp.Expr) -> list[str] | None:
    """Returns the parts of a dotted name, or None if the node is something else."""
    parts = list(node.iter_expressions()) if isinstance(node, exp.Dot) else []
    if parts:
        start, end = _path_of(node.this), _path_of(node.expression)
        return [*start, *end] if start and end else None
    names = node.parts if isinstance(node, exp.Column) else [node]
    return [name.name for name in names] if all(isinstance(name, exp.Identifier) for name in names) else None


def _without_schema(path: list[str], scope: Scope) -> list[str]:
    """Takes DuckDB's own database and schema off the start of a name, as in main.orders.email."""
    for start in (1, 2):
        is_schema = len(path) > start and all(part.lower() in _SCHEMAS for part in path[:start])
        if is_schema and any(around.items_called(path[start]) for around in scope.outwards()):
            return path if scope.find(path[:1], exp.Null()) else path[start:]
    return path
