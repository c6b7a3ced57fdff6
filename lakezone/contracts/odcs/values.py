"""Brings a value that a contract writes, such as a limit or an entry of a list, into one form for its type."""

from datetime import UTC, date, datetime, time
from decimal import Decimal, localcontext
from zoneinfo import ZoneInfo

from lakezone.contracts.contract import ANY_KIND, TEMPORAL_KINDS, Property
from lakezone.contracts.text_forms import FALSE_WORDS, TRUE_WORDS, date_format
from lakezone.core.problems import ConfigError, Place, Problem, quoted


def canonical_value(value: str, column: Property, place: Place) -> str:
    """Returns the value in a form that DuckDB casts to the property's type with no rounding.

    Raises a ConfigError at `place` if the type has no such value.
    """
    try:
        return canonical_text(value, column)
    except ValueError as error:
        raise ConfigError(Problem(place, str(error), "correct the value, or the type")) from None


def canonical_text(value: str, column: Property) -> str:
    """Does what `canonical_value` does for a value that has no place in a contract, and raises a ValueError."""
    if column.kind in ("string", ANY_KIND):
        return value
    try:
        return _typed_text(value.strip(), column)
    except (ValueError, ArithmeticError):
        kind = f"decimal({column.precision},{column.scale})" if column.kind == "decimal" else column.kind
        raise ValueError(f"{quoted(value)} is no value of {quoted(column.name)}, whose type is {kind}") from None


def _typed_text(value: str, column: Property) -> str:
    if column.kind == "boolean" and value.lower() in TRUE_WORDS + FALSE_WORDS:
        return "true" if value.lower() in TRUE_WORDS else "false"
    if column.kind == "float" and Decimal(value).is_finite():
        return repr(float(value))
    if column.kind in ("integer", "decimal"):
        with localcontext(prec=column.precision):
            rounded = Decimal(value).quantize(Decimal(1).scaleb(-column.scale))
        if rounded == Decimal(value):
            return f"{rounded:f}"
    if column.kind in TEMPORAL_KINDS:
        return _iso_text(value, column)
    raise ValueError


def _iso_text(value: str, column: Property) -> str:
    """Reads a date, time or timestamp in the property's format, or else in ISO 8601. A timestamp comes back in UTC."""
    try:
        parsed = datetime.strptime(value, date_format(column.format or "", column.kind).strptime)
    except ValueError:
        if column.kind == "date":
            return date.fromisoformat(value).isoformat()
        if column.kind == "time":
            return time.fromisoformat(value).isoformat()
        parsed = datetime.fromisoformat(value)
    if column.kind == "date":
        return parsed.date().isoformat()
    if column.kind == "time":
        return parsed.time().isoformat()
    if parsed.tzinfo is None:
        parsed = parsed.replace(tzinfo=UTC if column.timezone == "UTC" else ZoneInfo(column.timezone))
    return parsed.astimezone(UTC).replace(tzinfo=None).isoformat()
