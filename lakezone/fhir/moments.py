"""FHIR's dates and times, which may be partial: 1970 stands for any moment of that year. They stay text."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta
from functools import lru_cache

from .errors import ResourceError

_TIME = r"([01][0-9]|2[0-3])(?::([0-5][0-9])(?::([0-5][0-9]|60)(?:\.([0-9]+))?)?)?"
_TIME_OF_DAY = re.compile(_TIME)
_DATE_TIME = re.compile(
    rf"([0-9]{{4}})(?:-([0-9]{{2}})(?:-([0-9]{{2}})(?:T{_TIME}(Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])?)?)?)?"
)
_NOT_A_DATE = "a date or a time is not written as FHIR requires"
_PARTS_OF_A_DATE, _PARTS_OF_AN_INSTANT = 3, 6

Parts = tuple[str, ...]  # the year, the month and so on, as far as they are known. Each sorts as text


def _date_time_groups(text: str) -> tuple[str | None, ...]:
    if match := _DATE_TIME.fullmatch(text):
        try:
            date(int(match[1]), int(match[2] or 1), int(match[3] or 1))
        except ValueError:
            raise ResourceError(_NOT_A_DATE) from None
        return match.groups()
    raise ResourceError(_NOT_A_DATE)


def _time_groups(text: str) -> tuple[str | None, ...]:
    if match := _TIME_OF_DAY.fullmatch(text):
        return match.groups()
    raise ResourceError(_NOT_A_DATE)


def _known(*parts: str | None, fraction: str | None) -> Parts:
    *larger, second = parts
    return tuple(filter(None, (*larger, second and f"{second}.{(fraction or '').rstrip('0')}")))


def time_parts(text: str) -> Parts:
    *parts, fraction = _time_groups(text)
    return _known(*parts, fraction=fraction)


@lru_cache(maxsize=256)  # which keeps a view's constants
def date_parts(text: str) -> Parts:
    """Returns the parts of a date, or of a date and time in UTC. A time with no zone counts as UTC."""
    year, month, day, hour, minute, second, fraction, zone = _date_time_groups(text)
    if zone and zone not in ("Z", "+00:00"):
        offset = timedelta(hours=int(zone[:3]), minutes=int(zone[0] + zone[4:]))
        try:
            utc = datetime.fromisoformat(f"{year}-{month}-{day}T{hour}:{minute or '00'}") - offset
        except OverflowError:
            raise ResourceError(_NOT_A_DATE) from None
        year, month, day, hour, utc_minute = re.split("[-T:]", utc.isoformat(timespec="minutes"))
        minute = minute and utc_minute
    return _known(year, month, day, hour, minute, second, fraction=fraction)


def compare_parts(left: Parts, right: Parts) -> int | None:
    """Returns -1, 0 or 1. If one is less exact and they agree as far as it goes, there is no answer."""
    common = min(len(left), len(right))
    if left[:common] != right[:common]:
        return -1 if left < right else 1
    return 0 if len(left) == len(right) else None


def sortable_instant(text: str) -> str | None:
    """Returns text that sorts as the instant does, or None if it is no instant."""
    try:
        parts = date_parts(text)
    except ResourceError:
        return None
    return "".join(parts) if len(parts) == _PARTS_OF_AN_INSTANT else None


def date_boundary(text: str, is_high: bool) -> str:
    year, month, day = _date_time_groups(text)[:_PARTS_OF_A_DATE]
    month = month or ("12" if is_high else "01")
    day = day or (str(monthrange(int(text[:4]), int(month))[1]) if is_high else "01")
    return f"{year}-{month}-{day}"


def date_time_boundary(text: str, is_high: bool) -> str:
    """With no zone, the boundary is in the zone where the day starts first or ends last."""
    *time, zone = _date_time_groups(text)[_PARTS_OF_A_DATE:]
    return f"{date_boundary(text, is_high)}T{_filled_time(time, is_high)}{zone or ('-12:00' if is_high else '+14:00')}"


def time_boundary(text: str, is_high: bool) -> str:
    return _filled_time(list(_time_groups(text)), is_high)


def _filled_time(parts: list[str | None], is_high: bool) -> str:
    hour, minute, second, fraction = parts
    last_hour, last, digit = ("23", "59", "9") if is_high else ("00", "00", "0")
    return f"{hour or last_hour}:{minute or last}:{second or last}.{(fraction or '').ljust(3, digit)}"
