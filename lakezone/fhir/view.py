"""Compiles a ViewDefinition into a function from a resource to its rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from lakezone.core.problems import KeyPath, quoted, suggestion

from .definition import ColumnDefinition, Constant, Definition, Select, read_definition
from .deletions import is_deleted
from .elements import RELEASES, Elements, elements_of, json_classes, kind_of
from .errors import ResourceError, UnknownElementError, ViewError
from .expression import Evaluate, Expression, Position, constant, only
from .paths import PathCompiler, moment
from .values import parse_json

MAX_ROWS = 1_000_000  # of one resource. Each forEach beside another multiplies them
_MAX_DEPTH = 200  # of `repeat`
_TOO_MANY_ROWS = f"the resource gives over {MAX_ROWS:,} rows"

Row = list[Any]
Rows = Callable[[Any, Position], list[Row]]


@dataclass(frozen=True)
class ViewColumn:
    name: str
    path: KeyPath  # in the view's JSON
    types: frozenset[str]
    is_collection: bool
    is_resource_key: bool
    of_resource: Evaluate | None  # set if all the rows of a resource have the same value


class _Selection(NamedTuple):
    columns: list[ViewColumn]
    rows: Rows
    row_of_nothing: Row  # what it gives below a forEachOrNull that finds nothing


class View:
    """A compiled view. Making one raises ViewError unless every path in it is supported."""

    def __init__(self, definition: Definition) -> None:
        elements = _elements(definition.fhir_version)
        self.resource = definition.resource
        if self.resource not in elements.resources:
            message = f"has the resource {quoted(self.resource)}, which FHIR does not define"
            raise ViewError(message, suggestion(self.resource, elements.resources), ("resource",))
        self._compiler = PathCompiler(elements, self.resource, _constants(definition.constant, elements))
        types = frozenset({self.resource})
        self._conditions = [
            self._condition(where.path, types, ("where", index, "path")) for index, where in enumerate(definition.where)
        ]
        self.columns, self._rows, _ = self._selection(Select(select=definition.select), types, (), is_once=True)
        _check_names(self.columns)

    def rows(self, resource: dict[str, Any]) -> list[Row]:
        """Returns the rows of a resource of the view's type, or raises ResourceError. A deleted one has none."""
        if is_deleted(resource):
            return []
        position = Position(resource)
        for condition in self._conditions:
            values = condition(resource, position)
            if len(values) > 1:
                raise ResourceError("a path of the view's `where` gives several values")
            if not (values and values[0]):
                return []
        return self._rows(resource, position)

    def readable_values(self, resource: dict[str, Any]) -> Row:
        """Returns what can still be read of a resource that fails, by which to tell whose it is."""
        row: Row = [None] * len(self.columns)
        for index, column in enumerate(self.columns):
            if column.of_resource:
                with suppress(ResourceError):
                    row[index] = only(column.of_resource(resource, Position(resource)))
        return row

    def _path(self, text: str, types: frozenset[str], path: KeyPath) -> Expression:
        with _located(path, f"the path {quoted(text)} "):
            return self._compiler.compile(text, types)

    def _condition(self, text: str, types: frozenset[str], path: KeyPath) -> Evaluate:
        condition = self._path(text, types, path)
        if condition.types != {"boolean"}:
            raise ViewError(
                f"the path {quoted(text)} under `where` is no condition", "add exists(), or compare it", path
            )
        return condition.evaluate

    def _selection(self, select: Select, types: frozenset[str], path: KeyPath, is_once: bool) -> _Selection:
        """`is_once` says that it is evaluated on the resource itself, and that every row has its columns."""
        items = self._items(select, types, path)
        types, is_once = (items.types, False) if items else (types, is_once)
        parts = [self._columns(select.column, types, path, is_once)] if select.column else []
        for index, inner in enumerate(select.select):
            parts.append(self._selection(inner, types, (*path, "select", index), is_once))
        if select.union_all:
            paths = [(*path, "unionAll", index) for index in range(len(select.union_all))]
            branches = [
                self._selection(inner, types, at, is_once) for inner, at in zip(select.union_all, paths, strict=True)
            ]
            parts.append(_union(branches, paths))
        joined = _product(parts)
        if not items:
            return joined
        return joined._replace(rows=_for_each(items.evaluate, joined, select.for_each_or_null is not None))

    def _items(self, select: Select, types: frozenset[str], path: KeyPath) -> Expression | None:
        """Returns the values that a selection gives rows for, unless that is just the value it is given."""
        ways = {"forEach": select.for_each, "forEachOrNull": select.for_each_or_null, "repeat": select.repeat or None}
        used = [key for key, value in ways.items() if value is not None]
        if len(used) > 1:
            raise ViewError(f"has both {used[0]} and {used[1]} in one selection", "nest one in a `select`", path)
        if select.repeat:
            return self._repeated(select.repeat, types, (*path, "repeat"))
        return self._path(str(ways[used[0]]), types, (*path, used[0])) if used else None

    def _repeated(self, texts: list[str], start: frozenset[str], path: KeyPath) -> Expression:
        """Compiles each path for every type that it comes to. It need not apply to all of them, but must to one."""
        steps: dict[frozenset[str], list[Expression]] = {}
        errors: dict[str, ViewError] = {}
        usable: set[str] = set()
        pending = [start]
        while pending:
            if (types := pending.pop()) not in steps:
                steps[types] = []
                for index, text in enumerate(texts):
                    try:
                        steps[types].append(self._path(text, types, (*path, index)))
                        usable.add(text)
                    except UnknownElementError as error:
                        errors.setdefault(text, error)
                pending += [step.types for step in steps[types]]
        for text in sorted(errors.keys() - usable):
            raise errors[text]

        def below(item: Any, types: frozenset[str], position: Position, found: list[Any], depth: int) -> list[Any]:
            if depth > _MAX_DEPTH or len(found) > MAX_ROWS:
                raise ResourceError("the view's `repeat` does not come to an end")
            for step in steps[types]:
                for child in step.evaluate(item, position):
                    found.append(child)
                    below(child, step.types, position, found, depth + 1)
            return found

        reached = frozenset(name for found in steps.values() for step in found for name in step.types)
        return Expression(lambda this, position: below(this, start, position, [], 0), reached)

    def _columns(
        self, columns: list[ColumnDefinition], types: frozenset[str], path: KeyPath, is_once: bool
    ) -> _Selection:
        described: list[ViewColumn] = []
        steps: list[tuple[Evaluate, ColumnDefinition]] = []
        for index, column in enumerate(columns):
            at = (*path, "column", index)
            values = self._path(column.path, types, (*at, "path"))
            member = values.member
            is_key = bool(
                is_once and member and member.parent.is_this and member.name == "id" and not column.collection
            )
            of_resource = values.evaluate if is_once and not column.collection else None
            described.append(ViewColumn(column.name, at, values.types, column.collection, is_key, of_resource))
            steps.append((values.evaluate, column))

        def rows(this: Any, position: Position) -> list[Row]:
            row = []
            for evaluate, column in steps:
                try:
                    values = evaluate(this, position)
                except ResourceError as error:
                    raise ResourceError(f"{column.name}: {error}") from None
                if column.collection:
                    row.append(values)
                elif len(values) > 1:
                    raise ResourceError(f"{column.name}: has several values: use first(), forEach or `collection`")
                else:
                    row.append(values[0] if values else None)
            return [row]

        return _Selection(described, rows, [0 if column.path.strip() == "%rowIndex" else None for column in columns])


@lru_cache(maxsize=64)
def compile_view(text: str) -> View:
    """Compiles what `Definition.to_text` returns."""
    return View(read_definition(parse_json(text)))


@contextmanager
def _located(path: KeyPath, subject: str) -> Iterator[None]:
    try:
        yield
    except ViewError as error:
        raise type(error)(f"{subject}{error}", error.fix, path) from None
    except RecursionError:
        raise ViewError(f"{subject}is nested too deeply", "simplify it", path) from None


def _elements(versions: list[str]) -> Elements:
    releases = {RELEASES.get(".".join(version.split(".")[:2])) for version in versions} or {"r4"}
    if "r4" in releases:
        return elements_of("r4")
    if not (known := sorted(filter(None, releases))):
        message = f"has the fhirVersion {quoted(versions[0])}, which lakezone doesn't support"
        raise ViewError(message, f"use one of: {', '.join(RELEASES)}", ("fhirVersion",))
    return elements_of(known[0])


def _constants(constants: list[Constant], elements: Elements) -> dict[str, Expression]:
    values: dict[str, Expression] = {}
    types = {f"value{name[0].upper()}{name[1:]}": name for name in elements.types if kind_of(name) != "object"}
    for index, entry in enumerate(constants):
        with _located(("constant", index), f"the constant {quoted(entry.name)} "):
            if entry.name in (*values, "resource", "rowIndex"):
                raise ViewError("has a name that is taken", "rename it")
            given = entry.model_extra or {}
            if len(given) != 1 or not given.keys() <= types.keys():
                raise ViewError("must have one value, of a primitive type", "give it a key such as valueString")
            ((key, value),) = given.items()
            if type(value) not in json_classes(types[key]):
                raise ViewError(f"has a value that is no {types[key]}", "correct the value, or its key")
            is_moment = kind_of(types[key]) in ("date", "time")
            values[entry.name] = (moment if is_moment else constant)(value, types[key])
    return values


def _check_names(columns: list[ViewColumn]) -> None:
    if not columns:
        raise ViewError("has no column", "add a `column` to a selection", ("select",))
    seen = Counter[str]()
    for column in columns:
        seen[column.name] += 1
        if seen[column.name] > 1:
            raise ViewError(f"has two columns named {quoted(column.name)}", "rename one", column.path)


def _product(parts: list[_Selection]) -> _Selection:
    """Gives a row for each combination of the parts' rows."""
    if len(parts) == 1:
        return parts[0]
    makers = [part.rows for part in parts]

    def rows(this: Any, position: Position) -> list[Row]:
        combined: list[Row] = [[]]
        for make in makers:
            more = make(this, position)
            if len(combined) * len(more) > MAX_ROWS:
                raise ResourceError(_TOO_MANY_ROWS)
            combined = [left + right for left in combined for right in more]
        return combined

    columns = [column for part in parts for column in part.columns]
    return _Selection(columns, rows, [value for part in parts for value in part.row_of_nothing])


def _union(branches: list[_Selection], paths: list[KeyPath]) -> _Selection:
    def shape(branch: _Selection) -> list[tuple[str, bool]]:
        return [(column.name, column.is_collection) for column in branch.columns]

    for branch, path in zip(branches, paths, strict=True):
        if shape(branch) != shape(branches[0]):
            raise ViewError("has other columns in one part of a unionAll", "give each the same, in one order", path)
    columns = [
        ViewColumn(
            first.name,
            first.path,
            first.types.union(*(other.types for other in others)),
            first.is_collection,
            all(column.is_resource_key for column in (first, *others)),
            None,
        )
        for first, *others in zip(*(branch.columns for branch in branches), strict=True)
    ]
    return _Selection(
        columns,
        lambda this, position: [row for branch in branches for row in branch.rows(this, position)],
        branches[0].row_of_nothing,
    )


def _for_each(items: Evaluate, inner: _Selection, has_row_of_nothing: bool) -> Rows:
    def rows(this: Any, position: Position) -> list[Row]:
        if not (found := items(this, position)):
            return [inner.row_of_nothing] if has_row_of_nothing else []
        outer_index, made = position.row_index, []
        for position.row_index, item in enumerate(found):
            made += inner.rows(item, position)
            if len(made) > MAX_ROWS:
                raise ResourceError(_TOO_MANY_ROWS)
        position.row_index = outer_index
        return made

    return rows
