"""Finds the formats in which all the values of a column are dates, times or timestamps."""

import re
from functools import cache

from lakezone.contracts.contract import FileFormat, Property
from lakezone.contracts.text_forms import date_format

from .values import ColumnValues

_NUMERIC_DAYS = [
    mark.join(parts)
    for mark in "/.-"
    for parts in (("d", "M", "yyyy"), ("M", "d", "yyyy"), ("yyyy", "M", "d"), ("d", "M", "yy"), ("M", "d", "yy"))
]
_NAMED_DAYS = ["d MMM yyyy", "d-MMM-yyyy", "d MMMM yyyy", "MMM d, yyyy", "MMMM d, yyyy", "MMM d yyyy", "d-MMM-yy"]
_CLOCKS = ["H:mm", "H:mm:ss", "H:mm:ss.SSS", "H:mm:ss.SSSSSS", "h:mm a", "h:mm:ss a", "H:mm:ss XXX"]
_ONLY_DIGITS = {"yyyyMMdd": "date", "yyyyMMddHHmmss": "timestamp"}
_ISO_STARTS = {"date": "[0-9]{4}-[0-9]{2}-[0-9]{2}$", "timestamp": "[0-9]{4}-[0-9]{2}-[0-9]{2}", "time": "[0-9]{2}:"}
# So that a timestamp is found even if it needs that setting.
_TRUNCATING = FileFormat(truncates_sub_microseconds=True)


@cache
def _patterns() -> list[tuple[str, str, re.Pattern[str]]]:
    days = _NUMERIC_DAYS + _NAMED_DAYS
    kinds = dict.fromkeys(days, "date") | dict.fromkeys(_CLOCKS[:-1], "time") | _ONLY_DIGITS
    kinds |= {f"{day} {clock}": "timestamp" for day in days for clock in _CLOCKS}
    return [(kind, pattern, re.compile(date_format(pattern, kind).regex)) for pattern, kind in kinds.items()]


def formats_that_fit(values: ColumnValues, is_named_as_time: bool) -> list[Property]:
    """Returns a property for each way to read the values. Bare digits are a date only if the column's name says so."""
    examples = values.examples
    if not examples or not all(re.search("[0-9]", text) for text in examples):
        return []
    for kind, start in _ISO_STARTS.items():
        column = Property("", "", kind)
        if all(re.match(start, text) for text in examples) and values.are_all(column, _TRUNCATING):
            return [column]
    candidates = (
        Property("", "", kind, format=pattern)
        for kind, pattern, regex in _patterns()
        if all(map(regex.fullmatch, examples)) and (is_named_as_time or pattern not in _ONLY_DIGITS)
    )
    fitting = [column for column in candidates if values.are_all(column, _TRUNCATING)]
    if any("MMM" in (column.format or "") for column in fitting):  # May is both a month's name and its short form
        return fitting[:1]
    return fitting


def has_short_year(column: Property) -> bool:
    return bool(re.search("(?<!y)yy(?!y)", column.format or ""))
