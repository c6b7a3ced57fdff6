"""Reads the operator of a quality rule, such as `mustBeLessThan: 5`, as comparisons with plain numbers."""

import re
from decimal import Decimal
from typing import NamedTuple

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS
from lakezone.core.problems import quoted
from lakezone.core.yaml_tree import Node

from .nodes import items, refuse, text
from .unenforced import cannot_enforce

_SQL_OPERATORS = {
    "mustBe": "=",
    "mustNotBe": "<>",
    "mustBeGreaterThan": ">",
    "mustBeGreaterOrEqualTo": ">=",
    "mustBeLessThan": "<",
    "mustBeLessOrEqualTo": "<=",
    "mustBeGreaterThanOrEqualTo": ">=",  # the schema of 3.0 lets these two pass, and tools write them
    "mustBeLessThanOrEqualTo": "<=",
}
OPERATORS = (*_SQL_OPERATORS, "mustBeBetween", "mustNotBeBetween")
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?"
_TRUTH_VALUES = {"true": "1", "false": "0"}


class Threshold(NamedTuple):
    """What a rule's number must be. The fields mean what those of a DeliveryRule do."""

    limits: tuple[tuple[str, str], ...]
    is_negated: bool = False

    @property
    def is_zero(self) -> bool:
        """Whether it allows no row at all, so that each row that breaks the rule can be rejected by itself."""
        return self.limits in ((("=", "0"),), (("<=", "0"),))

    @property
    def is_upper_limit(self) -> bool:
        return self.is_zero or all(operator in ("<", "<=") for operator, _ in self.limits)


def read_threshold(rule: Node, allow_truth_values: bool = False) -> Threshold:
    """Returns a rule's threshold. With `allow_truth_values`, true is read as 1 and false as 0.

    A range includes both of its ends. The standard writes it as a closed interval in one place and as two strict
    comparisons in another. The strict reading would fail a flawless delivery under `mustBeBetween: [0, 5]`.
    """
    limits = []  # ODCS 3.0 allows several operators in one rule, or none
    for key, operator in _SQL_OPERATORS.items():
        if limit := rule.child(key):
            truth_value = _TRUTH_VALUES.get(text(limit).lower()) if allow_truth_values else None
            limits.append((operator, truth_value or _plain_number(limit)))
    if rule.child("mustBeBetween"):
        limits += _range(rule, "mustBeBetween")
    if rule.child("mustNotBeBetween"):
        if limits:
            cannot_enforce(rule, "mustNotBeBetween beside another operator", "write two rules")
        return Threshold(_range(rule, "mustNotBeBetween"), is_negated=True)
    if not limits:
        cannot_enforce(rule, "a rule with no threshold", "add one, such as `mustBe: 0`")
    return Threshold(tuple(limits))


def _range(rule: Node, key: str) -> tuple[tuple[str, str], ...]:
    if len(items(rule, key)) != 2:
        refuse(rule.section(key), f"{key} needs two numbers", "write it like [1, 10]")
    least, most = map(_plain_number, items(rule, key))
    if Decimal(least) > Decimal(most):
        refuse(rule.section(key), f"{key} has its greater number first", f"write [{most}, {least}]")
    return (">=", least), ("<=", most)


def _plain_number(node: Node) -> str:
    """Returns a number with no exponent, no plus sign and no needless zeros."""
    written = text(node)
    if not re.fullmatch(_NUMBER, written):
        refuse(node, f"{quoted(written)} is not a number", "write a plain number. For a share, add `unit: percent`")
    number = Decimal(written)
    plain = f"{number:f}" if number else "0"
    if "." in plain:
        plain = plain.rstrip("0").removesuffix(".")
    if sum(map(str.isdigit, plain)) > MAX_DECIMAL_DIGITS:
        refuse(node, f"{quoted(written)} has more than {MAX_DECIMAL_DIGITS} digits", "use a shorter number")
    return plain
