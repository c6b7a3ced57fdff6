"""The FHIRPath functions that lakezone supports. Each takes a call, and returns it compiled."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from lakezone.core.problems import quoted, suggestion

from .elements import INTEGER_TYPES, Elements, Kind
from .errors import ViewError
from .expression import EMPTY, Expression, Position, element, only, truth, typed
from .moments import date_boundary, date_time_boundary, time_boundary
from .operators import DECIMALS, union
from .syntax import Node, unquoted
from .values import to_text

RESOURCE_ID = re.compile(r"[A-Za-z0-9.\-_]+")
_REFERENCE = re.compile(rf"(?:https?://[^?#]*/)?([A-Z][A-Za-z]+)/({RESOURCE_ID.pattern})(?:/_history/[^/]+)?")


@dataclass(frozen=True)
class Call:
    """A function's input, and its arguments as they were parsed."""

    name: str
    source: Expression
    arguments: list[Node]
    this_types: frozenset[str]  # of `$this` where the call is written
    compile: Callable[[Node, frozenset[str]], Expression]
    child: Callable[[Expression, str], Expression]
    elements: Elements

    def value(self, index: int, kind: Kind) -> Expression:
        argument = self.compile(self.arguments[index], self.this_types)
        argument.require(f"{self.name}()", kind)
        if kind == "number" and not argument.types <= INTEGER_TYPES:
            raise ViewError(f"gives {self.name}() a decimal", "give it an integer")
        return argument

    def for_items(self, index: int) -> Expression:
        """Returns an argument in which `$this` is each value of the input in turn."""
        return self.compile(self.arguments[index], self.source.types)

    def type_name(self, choices: list[str]) -> str:
        name = unquoted(self.arguments[0].getText().removeprefix("FHIR."))
        if name not in choices:
            raise ViewError(f"gives {self.name}() the unknown type {quoted(name)}", suggestion(name, choices))
        return name


def _on_all(source: Expression, change: Callable[[list[Any]], list[Any]], type_name: str | None = None) -> Expression:
    """Applies a function to the whole list of values. With no `type_name`, it only picks among them."""
    values = source.evaluate
    types = frozenset({type_name}) if type_name else source.types
    return Expression(lambda this, position: change(values(this, position)), types)


def _on_one(source: Expression, change: Callable[..., Any], type_name: str, *arguments: Expression) -> Expression:
    """Applies a function to single values. If any is empty, so is the result."""
    operands = [operand.evaluate for operand in (source, *arguments)]

    def evaluate(this: Any, position: Position) -> list[Any]:
        values = [only(operand(this, position)) for operand in operands]
        result = None if None in values else change(*values)
        return [] if result is None else [result]

    return typed(evaluate, type_name)


def _where(call: Call) -> Expression:
    items, condition = call.source.evaluate, call.for_items(0).evaluate
    return Expression(
        lambda this, position: [item for item in items(this, position) if truth(condition(item, position))],
        call.source.types,
    )


def _select(call: Call) -> Expression:
    items, projection = call.source.evaluate, call.for_items(0)
    values = projection.evaluate
    return Expression(
        lambda this, position: [value for item in items(this, position) for value in values(item, position)],
        projection.types,
    )


def _exists(call: Call) -> Expression:
    return _on_all(_where(call) if call.arguments else call.source, lambda values: [bool(values)], "boolean")


def _all(call: Call) -> Expression:
    items, condition = call.source.evaluate, call.for_items(0).evaluate
    return typed(
        lambda this, position: [all(truth(condition(item, position)) for item in items(this, position))], "boolean"
    )


def _iif(call: Call) -> Expression:
    if not call.source.is_this:
        raise ViewError("calls iif() on a path, which lakezone doesn't support", "write path.select(iif(...))")
    condition, then = call.value(0, "boolean").evaluate, call.for_items(1)
    otherwise = call.for_items(2) if call.arguments[2:] else EMPTY
    return Expression(
        lambda this, position: (then if truth(condition(this, position)) else otherwise).evaluate(this, position),
        then.types | otherwise.types,
    )


def _of_type(call: Call) -> Expression:
    source, elements = call.source, call.elements
    wanted = call.type_name(elements.types)
    if source.types == {"Resource"} and wanted in elements.resources:
        return _on_all(source, lambda items: [item for item in items if item.get("resourceType") == wanted], wanted)
    matching = {name for name in source.types if elements.is_a(name, wanted)}
    if not matching:
        fix = suggestion(wanted, sorted(source.types))
        raise ViewError(f"uses ofType({wanted}) on an element that never has that type", fix)
    if matching == source.types:
        return source
    if not (member := source.member):
        message = "uses ofType() apart from its element's name, which lakezone doesn't support"
        raise ViewError(message, f"put it right after the name, as in value.ofType({wanted})")
    return element(member.parent, member.name, {key: name for key, name in member.keys.items() if name in matching})


def _extension(call: Call) -> Expression:
    extensions, url = call.child(call.source, "extension").evaluate, call.value(0, "string").evaluate

    def evaluate(this: Any, position: Position) -> list[Any]:
        wanted = only(url(this, position))
        return [item for item in extensions(this, position) if wanted and item.get("url") == wanted]

    return typed(evaluate, "Extension")


def _join(call: Call) -> Expression:
    call.source.require("join()", "string")
    texts, separator = call.source.evaluate, (call.value(0, "string") if call.arguments else EMPTY).evaluate
    return typed(lambda this, position: [(only(separator(this, position)) or "").join(texts(this, position))], "string")


def _resource_key(call: Call) -> Expression:
    if not all(call.elements.is_a(name, "Resource") for name in call.source.types):
        raise ViewError("calls getResourceKey() on something that is no resource", "write %resource.getResourceKey()")
    return call.child(call.source, "id")


def _reference_key(call: Call) -> Expression:
    if call.source.types != {"Reference"}:
        fix = "call it on the reference itself, as in subject.getReferenceKey(Patient)"
        raise ViewError("calls getReferenceKey() on something that is no Reference", fix)
    wanted = call.type_name(call.elements.resources) if call.arguments else None

    def keys(references: list[str]) -> list[str]:
        return [match[2] for match in map(_REFERENCE.fullmatch, references) if match and wanted in (None, match[1])]

    return _on_all(call.child(call.source, "reference"), keys, "string")


def _decimal_boundary(value: int | Decimal, is_high: bool) -> Decimal:
    half_of_last_digit = Decimal((not is_high, (5,), int(Decimal(value).as_tuple().exponent) - 1))
    return DECIMALS.add(value, half_of_last_digit)


def _boundary(call: Call, is_high: bool) -> Expression:
    kind = call.source.require(f"{call.name}()", "number", "date", "time")
    if kind == "date" and call.source.types != {"date"}:
        return _on_one(call.source, partial(date_time_boundary, is_high=is_high), "dateTime")
    boundary = {"number": _decimal_boundary, "date": date_boundary, "time": time_boundary}[kind]
    return _on_one(call.source, partial(boundary, is_high=is_high), "decimal" if kind == "number" else kind)


def _to_string(call: Call) -> Expression:
    if "object" in call.source.kinds:
        raise ViewError("calls toString() on an element that has no value of its own", "name one of its elements")
    return _on_one(call.source, to_text, "string")


def _substring(text: str, start: int, length: int | None = None) -> str | None:
    return text[start : None if length is None else start + max(length, 0)] if 0 <= start < len(text) else None


class Function(NamedTuple):
    compile: Callable[[Call], Expression]
    argument_counts: tuple[int, ...] = (0,)


def _on_text(change: Callable[..., Any], type_name: str, kind: Kind = "string", *counts: int) -> Function:
    """Returns a function of one string, whose arguments are all of one kind."""

    def compile_call(call: Call) -> Expression:
        call.source.require(f"{call.name}()", "string")
        arguments = (call.value(index, kind) for index in range(len(call.arguments)))
        return _on_one(call.source, change, type_name, *arguments)

    return Function(compile_call, counts or (0,))


def _on_list(change: Callable[[list[Any]], list[Any]], type_name: str | None = None) -> Function:
    return Function(lambda call: _on_all(call.source, change, type_name))


FUNCTIONS = {
    "where": Function(_where, (1,)),
    "select": Function(_select, (1,)),
    "exists": Function(_exists, (0, 1)),
    "all": Function(_all, (1,)),
    "iif": Function(_iif, (2, 3)),
    "empty": _on_list(lambda values: [not values], "boolean"),
    "not": _on_list(lambda values: [not truth(values)] if values else [], "boolean"),
    "count": _on_list(lambda values: [len(values)], "integer"),
    "first": _on_list(lambda values: values[:1]),
    "last": _on_list(lambda values: values[-1:]),
    "tail": _on_list(lambda values: values[1:]),
    "distinct": Function(lambda call: union(call.source, EMPTY)),
    "ofType": Function(_of_type, (1,)),
    "extension": Function(_extension, (1,)),
    "getResourceKey": Function(_resource_key),
    "getReferenceKey": Function(_reference_key, (0, 1)),
    "lowBoundary": Function(partial(_boundary, is_high=False)),
    "highBoundary": Function(partial(_boundary, is_high=True)),
    "join": Function(_join, (0, 1)),
    "toString": Function(_to_string),
    "length": _on_text(len, "integer"),
    "lower": _on_text(str.lower, "string"),
    "upper": _on_text(str.upper, "string"),
    "startsWith": _on_text(str.startswith, "boolean", "string", 1),
    "endsWith": _on_text(str.endswith, "boolean", "string", 1),
    "contains": _on_text(str.__contains__, "boolean", "string", 1),
    "replace": _on_text(str.replace, "string", "string", 2),
    "substring": _on_text(_substring, "string", "number", 1, 2),
}
