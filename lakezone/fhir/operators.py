"""FHIRPath's operators. None stands for the empty result, which most of them pass on."""

import operator
from collections.abc import Callable
from decimal import Context, Decimal, DecimalException
from typing import Any

from .elements import INTEGER_TYPES, Kind
from .errors import ResourceError, ViewError
from .expression import Expression, Position, only, truth, typed
from .moments import compare_parts, date_parts, time_parts

Truth = bool | None

DECIMALS = Context(prec=80)  # enough for the exact product of any two values that a table can hold
_QUOTIENT_PLACES = 8  # as FHIRPath's decimals have
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PARTS = {"date": date_parts, "time": time_parts}
_PRIMITIVES: tuple[Kind, ...] = ("string", "number", "boolean", "date", "time")


def _and(left: Truth, right: Truth) -> Truth:
    return False if left is False or right is False else left and right


def _or(left: Truth, right: Truth) -> Truth:
    return True if left or right else None if left is None else right


_LOGIC: dict[str, Callable[[Truth, Truth], Truth]] = {
    "and": _and,
    "or": _or,
    "xor": lambda left, right: None if left is None or right is None else left != right,
    "implies": lambda left, right: _or(None if left is None else not left, right),
}


def _divide(left: Any, right: Any) -> Decimal | None:
    if not right:
        return None
    quotient = DECIMALS.divide(left, right)
    rounded = quotient.quantize(Decimal(10) ** -_QUOTIENT_PLACES, "ROUND_HALF_UP", DECIMALS)
    return quotient if quotient == rounded else rounded


_ARITHMETIC: dict[str, Callable[[Any, Any], Decimal | None]] = {
    "+": DECIMALS.add,
    "-": DECIMALS.subtract,
    "*": DECIMALS.multiply,
    "/": _divide,
    "div": lambda left, right: DECIMALS.divide_int(left, right) if right else None,
    "mod": lambda left, right: DECIMALS.remainder(left, right) if right else None,
}


def binary(symbol: str, left: Expression, right: Expression) -> Expression:
    if symbol in _LOGIC:
        return _combined(lambda one, other: _LOGIC[symbol](truth(one), truth(other)), left, right, "boolean")
    if symbol in ("=", "!="):
        return _equality(symbol, left, right)
    if symbol in _ORDERS:
        return _order(symbol, left, right)
    if symbol in ("in", "contains"):
        return _membership(symbol, *((left, right) if symbol == "in" else (right, left)))
    if symbol == "|":
        return union(left, right)
    if symbol == "&":
        _common_kind(symbol, left, right, "string")
        return _combined(lambda one, other: (only(one) or "") + (only(other) or ""), left, right, "string")
    if symbol in _ARITHMETIC:
        return _arithmetic(symbol, left, right)
    raise ViewError(f"uses the operator {symbol}, which lakezone doesn't support", "use = or !=")


def _combined(combine: Callable[..., Any], left: Expression, right: Expression, type_name: str) -> Expression:
    lefts, rights = left.evaluate, right.evaluate

    def evaluate(this: Any, position: Position) -> list[Any]:
        result = combine(lefts(this, position), rights(this, position))
        return [] if result is None else [result]

    return typed(evaluate, type_name)


def _common_kind(symbol: str, left: Expression, right: Expression, *allowed: Kind) -> Kind:
    kinds: set[Kind] = {side.require(f"the operator {symbol}", *allowed) for side in (left, right) if side.types}
    if len(kinds) > 1:
        message = f"gives the operator {symbol} values of the types {min(left.types)} and {min(right.types)}"
        raise ViewError(message, "give it two of one type. A date is written as @2027-01-31")
    return kinds.pop() if kinds else allowed[0]


def equality_of(kind: Kind) -> Callable[[Any, Any], Truth]:
    if not (parts := _PARTS.get(kind)):
        return operator.eq
    return lambda one, other: None if (order := compare_parts(parts(one), parts(other))) is None else order == 0


def _equality(symbol: str, left: Expression, right: Expression) -> Expression:
    is_equal, wanted = equality_of(_common_kind(symbol, left, right, *_PRIMITIVES)), symbol == "="

    def compare(lefts: list[Any], rights: list[Any]) -> Truth:
        if not (lefts and rights):
            return None
        answers = set(map(is_equal, lefts, rights)) if len(lefts) == len(rights) else {False}
        return not wanted if False in answers else None if None in answers else wanted

    return _combined(compare, left, right, "boolean")


def _order(symbol: str, left: Expression, right: Expression) -> Expression:
    holds, parts = _ORDERS[symbol], _PARTS.get(_common_kind(symbol, left, right, "string", "number", "date", "time"))

    def compare(lefts: list[Any], rights: list[Any]) -> Truth:
        one, other = only(lefts), only(rights)
        if one is None or other is None:
            return None
        if not parts:
            return holds(one, other)
        return None if (order := compare_parts(parts(one), parts(other))) is None else holds(order, 0)

    return _combined(compare, left, right, "boolean")


def _membership(symbol: str, item: Expression, collection: Expression) -> Expression:
    is_equal = equality_of(_common_kind(symbol, item, collection, *_PRIMITIVES))

    def is_among(items: list[Any], values: list[Any]) -> Truth:
        return None if (wanted := only(items)) is None else any(is_equal(wanted, value) for value in values)

    return _combined(is_among, item, collection, "boolean")


def union(left: Expression, right: Expression) -> Expression:
    """Returns the values of both, without repeats."""
    lefts, rights = left.evaluate, right.evaluate
    identity = _PARTS.get(_common_kind("| or distinct()", left, right, *_PRIMITIVES), lambda value: value)

    def evaluate(this: Any, position: Position) -> list[Any]:
        distinct: dict[Any, Any] = {}
        for value in lefts(this, position) + rights(this, position):
            distinct.setdefault(identity(value), value)
        return list(distinct.values())

    return Expression(evaluate, left.types | right.types)


def _arithmetic(symbol: str, left: Expression, right: Expression) -> Expression:
    kinds: tuple[Kind, ...] = ("number", "string") if symbol == "+" else ("number",)
    is_text = _common_kind(symbol, left, right, *kinds) == "string"
    is_whole = symbol == "div" or (symbol != "/" and (left.types | right.types) <= INTEGER_TYPES)
    calculate = operator.add if is_text else _ARITHMETIC[symbol]

    def result(lefts: list[Any], rights: list[Any]) -> Any:
        one, other = only(lefts), only(rights)
        try:
            value = None if one is None or other is None else calculate(one, other)
        except DecimalException:
            raise ResourceError(f"a number is too large for the operator {symbol}") from None
        return int(value) if is_whole and value is not None else value

    return _combined(result, left, right, "string" if is_text else "integer" if is_whole else "decimal")
