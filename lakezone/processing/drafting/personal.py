"""Says why a column looks like personal data, by its name or by its values."""

import re
from collections.abc import Callable
from typing import Any

from .layout import SampleColumn
from .names import SMALL_PLACE, is_small_place, personal_kind
from .values import ColumnValues

# One of these anywhere in any value is enough, as in a column of comments.
_ANYWHERE = {
    "email addresses": r"[\w.+-]@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}",
    "social security numbers": r"(^|[^0-9-])[0-9]{3}-[0-9]{2}-[0-9]{4}($|[^0-9-])",
}


def _is_card_number(text: str) -> bool:
    digits = re.sub("[ -]", "", text)
    if not re.fullmatch("[2-6][0-9]{14,18}", digits):
        return False
    doubled = "".join(str(int(digit) * (1 + place % 2)) for place, digit in enumerate(reversed(digits)))
    return sum(map(int, doubled)) % 10 == 0


# These are also the shapes of other things, so most values must have one.
_MOSTLY: dict[str, Callable[[str], Any]] = {
    "phone numbers": re.compile(r"\+[0-9][-0-9 ()/]{7,18}|(\([0-9]{3}\) ?|[0-9]{3}[-.])[0-9]{3}[-.][0-9]{4}").fullmatch,
    "bank accounts": re.compile(r"[A-Z]{2}[0-9]{2}( ?[A-Z0-9]{4}){2,7}( ?[A-Z0-9]{1,3})?").fullmatch,
    "card numbers": _is_card_number,
    "IP addresses": re.compile(
        r"((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])(\.|$)){4}|([0-9a-f]{0,4}:){3,7}[0-9a-f]{3,4}"
    ).fullmatch,
}


def personal_by_values(values: ColumnValues) -> str | None:
    """Returns the kind of personal data that a column's values look like, in words, or None."""
    for kind, matches in _MOSTLY.items():
        if 2 * sum(bool(matches(text)) for text in values.examples) > len(values.examples):
            return kind
    if values.has_match("|".join(_ANYWHERE.values())):
        return next(kind for kind, regex in _ANYWHERE.items() if values.has_match(regex))
    return None


def why_personal(column: SampleColumn, kind_of_values: str | None, is_about_people: bool) -> str | None:
    """Returns the end of the sentence "It looks personal", or None if the column doesn't."""
    if kind_of_values:
        return f"it holds what look like {kind_of_values}"
    if kind := personal_kind(column.source):
        return f"its name suggests {kind}"
    if kind := min(filter(None, map(personal_kind, column.inner_names)), default=None):
        return f"a key inside it suggests {kind}"
    if is_about_people and any(map(is_small_place, (column.source, *column.inner_names))):
        return f"it may hold {SMALL_PLACE}, in rows about people"
    return None
