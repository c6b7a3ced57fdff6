"""Parses a resource's JSON, and writes its values as text. A decimal never passes through a float."""

import json
from decimal import Decimal, DecimalException
from typing import Any

_LARGEST_EXPONENT = 400  # beyond a double's. 1e999999 would be a megabyte of digits


def _decimal(text: str) -> Decimal:
    try:
        number = Decimal(text)
    except DecimalException:
        raise ValueError("a number is out of range") from None
    if not number.is_finite() or abs(number.adjusted()) > _LARGEST_EXPONENT:
        raise ValueError("a number is out of range")
    return number


# Raises ValueError for text that is no JSON, and RecursionError if it is nested too deeply.
parse_json = json.JSONDecoder(parse_float=_decimal, parse_constant=_decimal).decode


def to_json(value: Any) -> str:
    """Returns a value as JSON, with each decimal's digits as they were."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(key)}:{to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(to_json, value))}]"
    return f"{value:f}" if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def to_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)
