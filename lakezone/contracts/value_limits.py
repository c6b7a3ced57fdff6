"""Says how narrowly a contract limits a column's values, as evidence that they can't identify anyone."""

import re
from collections.abc import Sequence
from decimal import Decimal

from lakezone.core.privacy_facts import ValueLimit

from .contract import Property

LONGEST_CODE = 8  # characters, as in a diagnosis code. A social security or phone number has more
LARGEST_SMALL_NUMBER = 89  # so that it can't be an age over 89
_MOST_CATEGORIES = 60  # enough for the states of the US
_MOST_DECIMAL_PLACES = 4  # as in SQL Server's `money`. A coordinate has more
_LAST_OF_A_DATE_PART = (12, 31, 52, 53)  # of the months, the days and the weeks
_LIKE_A_DATE_OR_A_PLACE = re.compile(r"[0-9]{3}|[0-9][-/][0-9]+[-/][0-9]|^(jan(uary)?|q[1-4])\b", re.IGNORECASE)


def value_limit(column: Property) -> ValueLimit | None:
    """Returns the narrowest limit that holds, or None if the column could hold an id, a date or any words."""
    if column.kind == "boolean":
        return "boolean"
    lists = [values for values in (column.valid_values, column.reference_values) if values is not None]
    if lists:
        return "categories" if any(map(_are_categories, lists)) else "codes"
    if column.kind == "string":
        return "codes" if column.max_length is not None and column.max_length <= LONGEST_CODE else None
    if column.kind == "integer" and _has_small_bounds(column):
        return "small_number"
    has_declared_scale = column.kind == "decimal" and not column.is_plain_number
    return "fraction" if has_declared_scale and 0 < column.scale <= _MOST_DECIMAL_PLACES else None


def _are_categories(values: Sequence[str]) -> bool:
    if len(values) > _MOST_CATEGORIES or any(map(_LIKE_A_DATE_OR_A_PLACE.search, values)):
        return False
    numbers = [int(value) for value in values if value.isdecimal()]
    return not numbers or _is_small_range(min(numbers), max(numbers))


def _has_small_bounds(column: Property) -> bool:
    lowest = [Decimal(limit) + (operator == ">") for operator, limit in column.bounds if operator in (">", ">=")]
    highest = [Decimal(limit) - (operator == "<") for operator, limit in column.bounds if operator in ("<", "<=")]
    return bool(lowest and highest) and _is_small_range(max(lowest), min(highest))


def _is_small_range(lowest: Decimal | int, highest: Decimal | int) -> bool:
    is_like_a_date_part = lowest in (0, 1) and highest in _LAST_OF_A_DATE_PART
    return max(abs(lowest), abs(highest)) <= LARGEST_SMALL_NUMBER and not is_like_a_date_part
