"""Compiles FHIRPath, and refuses by name whatever it doesn't support."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from lakezone.core.problems import quoted, suggestion

from .elements import INTEGER_TYPES, Elements
from .errors import ResourceError, UnknownElementError, ViewError
from .expression import EMPTY, Expression, Position, constant, element, only, this_of, typed
from .functions import FUNCTIONS, Call
from .moments import date_parts, time_parts
from .operators import binary
from .syntax import Node, parse, rule_of, unquoted

_SUPPORTED = "docs/fhir.md lists what is supported"


def unsupported(what: str, fix: str = _SUPPORTED) -> ViewError:
    return ViewError(f"uses {what}, which lakezone doesn't support", fix)


def moment(text: str, type_name: str) -> Expression:
    """Returns a constant date or time."""
    try:
        (time_parts if type_name == "time" else date_parts)(text)
    except ResourceError:
        raise ViewError(f"has {quoted(text)}, which is no {type_name}", "correct it") from None
    return constant(text, type_name)


class PathCompiler:
    """Compiles the paths of one view."""

    def __init__(self, elements: Elements, resource: str, constants: Mapping[str, Expression]) -> None:
        self._elements = elements
        self._variables = {
            **constants,
            "resource": typed(lambda this, position: [position.resource], resource),
            "rowIndex": typed(lambda this, position: [position.row_index], "integer"),
        }

    def compile(self, text: str, this_types: frozenset[str]) -> Expression:
        return self._expression(parse(text), this_types)

    def _expression(self, node: Node, this_types: frozenset[str]) -> Expression:
        def operand(index: int) -> Expression:
            return self._expression(node.getChild(index), this_types)

        match rule_of(node):
            case "TermExpression" | "LiteralTerm":
                return operand(0)
            case "ParenthesizedTerm":
                return operand(1)
            case "InvocationTerm":
                return self._invocation(node.getChild(0), this_of(this_types), this_types)
            case "InvocationExpression":
                return self._invocation(node.getChild(2), operand(0), this_types)
            case "IndexerExpression":
                return _indexed(operand(0), operand(2))
            case "PolarityExpression":
                return binary(node.getChild(0).getText(), constant(0, "integer"), operand(1))
            case "ExternalConstantTerm":
                return self._variable(unquoted(node.getText()[1:]))
            case "TypeExpression":
                raise unsupported(f"the operator {node.getChild(1).getText()}", "use ofType()")
            case rule if rule.endswith("Literal"):
                return _literal(rule, node.getText())
        return binary(node.getChild(1).getText(), operand(0), operand(2))

    def _variable(self, name: str) -> Expression:
        if name not in self._variables:
            fix = suggestion(name, self._variables, "add it to the view's `constant`")
            raise ViewError(f"uses {quoted('%' + name)}, which is no constant of the view", fix)
        return self._variables[name]

    def _invocation(self, node: Node, source: Expression, this_types: frozenset[str]) -> Expression:
        rule = rule_of(node)
        if rule == "FunctionInvocation":
            return self._call(node.getChild(0), source, this_types)
        if rule == "MemberInvocation":
            name = unquoted(node.getText())
            is_own_type = source.is_this and name[:1].isupper() and source.types == {name}  # as in Patient.name
            return source if is_own_type else self._child(source, name)
        if rule == "ThisInvocation" and source.is_this:
            return source
        raise unsupported(f"{node.getText()} there" if rule == "ThisInvocation" else node.getText())

    def _call(self, node: Node, source: Expression, this_types: frozenset[str]) -> Expression:
        name = unquoted(node.getChild(0).getText())
        arguments = node.paramList().expression() if node.paramList() else []
        if name in ("today", "now", "timeOfDay"):
            raise unsupported(f"{name}()", "a row is made once and would go stale: compare dates in a product's SQL")
        if not (function := FUNCTIONS.get(name)):
            raise unsupported(f"the function {name}()")
        if len(arguments) not in function.argument_counts:
            counts = " or ".join(map(str, function.argument_counts))
            raise unsupported(f"{name}() with that many arguments", f"give it {counts}")
        return function.compile(
            Call(name, source, arguments, this_types, self._expression, self._child, self._elements)
        )

    def _child(self, source: Expression, name: str) -> Expression:
        if not source.types:
            return EMPTY
        if source.kinds != {"object"} and name == "extension" and (member := source.member):
            # JSON has the extensions of birthDate under _birthDate.
            holders = {
                key if type_name[0].isupper() else f"_{key}": "Element" for key, type_name in member.keys.items()
            }
            return element(element(member.parent, member.name, holders), name, {name: "Extension"})
        if source.kinds != {"object"} and name == "extension":
            raise unsupported("an extension apart from its element's name", "write it as in birthDate.extension(...)")
        known = [self._elements.children(type_name) for type_name in sorted(source.types)]
        if len(known) > 1 and (name not in known[0] or any(other.get(name) != known[0][name] for other in known)):
            message = f"asks for {quoted(name)} of an element that has a choice of types"
            raise ViewError(message, "pick one first, as in value.ofType(Quantity)")
        if source.kinds != {"object"}:
            raise ViewError(f"asks for {quoted(name)} of a {min(source.types)}, which has no elements", "remove it")
        if name == "resourceType" and self._elements.is_a(min(source.types), "Resource"):
            return element(source, name, {name: "string"})
        if name not in known[0]:
            message = f"names {quoted(name)}, which is no element of {min(source.types)}"
            raise UnknownElementError(
                message, suggestion(name, known[0], "correct it, or set the view's `fhirVersion`")
            )
        return element(source, name, known[0][name])


def _indexed(source: Expression, index: Expression) -> Expression:
    if not index.types <= INTEGER_TYPES:
        raise ViewError("has an index that is no integer", "write it as in name[0]")

    def evaluate(this: Any, position: Position) -> list[Any]:
        number = only(index.evaluate(this, position))
        return [] if number is None or number < 0 else source.evaluate(this, position)[number : number + 1]

    return Expression(evaluate, source.types)


def _literal(rule: str, text: str) -> Expression:
    match rule:
        case "NullLiteral":
            return EMPTY
        case "BooleanLiteral":
            return constant(text == "true", "boolean")
        case "StringLiteral":
            return constant(unquoted(text), "string")
        case "NumberLiteral":
            return constant(Decimal(text), "decimal") if "." in text else constant(int(Decimal(text)), "integer")
        case "DateTimeLiteral":
            return moment(text[1:].removesuffix("T"), "dateTime" if "T" in text else "date")
        case "TimeLiteral":
            return moment(text[2:], "time")
    raise unsupported(f"the quantity {quoted(text)}", "use its number, as in value.ofType(Quantity).value")
