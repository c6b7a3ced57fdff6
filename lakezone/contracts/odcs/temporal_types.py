"""Reads the type, the format and the time zone of a date, a time or a timestamp."""

import re
from dataclasses import replace
from zoneinfo import ZoneInfo

from lakezone.contracts.contract import Property
from lakezone.contracts.text_forms import date_format
from lakezone.core.problems import quoted, suggestion
from lakezone.core.yaml_tree import Node

from .nodes import is_true, optional_text, refuse, short_label
from .physical_types import logical_type_of
from .unenforced import Unenforced, cannot_enforce

# Formats that mean ISO 8601, by name or in letters that Java would not take, such as YYYY-MM-DDTHH:MM:SSZ.
_ISO_FORMATS = {
    "timestamp": r"date-?time|timestamp|yyyy-mm-dd'?[t ]'?hh(24)?:m[mi](:ss(\.[sf]+)?)?('?z'?|x+|[+±]hh:?mm)?",
    "date": r"date|full-date|yyyy-mm-dd",
    "time": r"time|hh(24)?:m[mi]:ss",
}
_ISO_NAMES = r"iso[ _-]?(8601)?|rfc[ _-]?3339"
# How other languages and databases write Java's letters.
_OTHER_LETTERS = {
    **{"HH:MM": "HH:mm", "HH24:MM": "HH:mm", "HHMMSS": "HHmmss", "MISS": "mmss", "mmSS": "mmss", ":SS": ":ss"},
    **{"YYYY": "yyyy", "DD": "dd", "HH24": "HH", "MI": "mm", "T": "'T'"},
    **{"%Y": "yyyy", "%m": "MM", "%d": "dd", "%b": "MMM", "%H": "HH", "%M": "mm", "%S": "ss", "%z": "XX"},
}
_OTHER_LETTER = re.compile("|".join(["'[^']*'", *_OTHER_LETTERS]))


def as_temporal(column: Property, options: Node, physical: str, unenforced: Unenforced) -> Property:
    """Returns the property with its format and time zone.

    ODCS 3.0 has only the type `date`, and tools still write that. So a date's format, or else its physicalType, can
    make it a timestamp or a time.
    """
    stored_as = "timestamp" if physical == "long" else logical_type_of(physical)  # Avro's dates are `int`
    kind = stored_as if column.kind == "date" and stored_as in ("timestamp", "time") else column.kind
    pattern = None
    if written := optional_text(options, "format"):
        kind, pattern = _read_format(options, written, column.kind, kind)

    timezone = optional_text(options, "defaultTimezone") or "UTC"
    timezone = "UTC" if timezone == "Etc/UTC" else timezone
    has_offset = is_true(options, "timezone") if options.child("timezone") else None
    if kind == "time" and (has_offset or timezone != "UTC"):
        with unenforced.unless_allowed(f"time zone of {short_label(column.name)}, which is kept as text"):
            cannot_enforce(options, "a time zone on a time of day", "use a timestamp")
        return replace(column, kind="string")
    if pattern and has_offset not in (None, "%z" in date_format(pattern, kind).strptime):
        _refuse_format(options, pattern, "it disagrees with `timezone`")
    if timezone != "UTC":
        _check_timezone(options, timezone)
        if pattern and kind == "timestamp" and pattern.endswith("'Z'"):
            _refuse_format(options, pattern, f"its Z says UTC, but in quotes it is text, and {timezone} would apply")
    is_declared_as_date = kind != column.kind and not written
    return replace(
        column,
        kind=kind,
        format=pattern,
        has_offset=has_offset,
        timezone=timezone,
        is_declared_as_date=is_declared_as_date,
    )


def _read_format(options: Node, written: str, declared_kind: str, stored_kind: str) -> tuple[str, str | None]:
    """Returns the kind that the format describes, and the format in Java's letters, or None for ISO 8601."""
    kinds = ("date", "timestamp", "time") if declared_kind == "date" else (declared_kind,)
    if kind := _kind_that_takes(written, kinds):
        return kind, written
    if re.fullmatch(_ISO_NAMES, written.lower()):
        return stored_kind, None
    for kind in kinds:
        if re.fullmatch(_ISO_FORMATS[kind], written.lower()):
            return kind, None
    translated = _OTHER_LETTER.sub(lambda letters: _OTHER_LETTERS.get(letters[0], letters[0]), written)
    if kind := _kind_that_takes(translated, kinds):
        return kind, translated
    try:
        date_format(written, declared_kind)
    except ValueError as error:
        _refuse_format(options, written, str(error))
    return declared_kind, written


def _kind_that_takes(pattern: str, kinds: tuple[str, ...]) -> str | None:
    for kind in kinds:
        try:
            strptime = date_format(pattern, kind).strptime
        except ValueError:
            continue
        if kind == kinds[0] or kind != "time" or re.search("%[HI]", strptime):  # `mm` alone makes no date a time
            return kind
    return None


def _refuse_format(options: Node, pattern: str, cause: str) -> None:
    fix = "write it like dd/MM/yyyy or yyyy-MM-dd'T'HH:mm:ssXXX, or leave it out for ISO 8601"
    refuse(options.section("format"), f"the format {quoted(pattern)} can't be used: {cause}", fix)


def _check_timezone(options: Node, timezone: str) -> None:
    try:
        ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        fix = suggestion(timezone, ["UTC"], "use a name such as Europe/Paris")
        refuse(options.section("defaultTimezone"), f"unknown time zone {quoted(timezone)}", fix)
