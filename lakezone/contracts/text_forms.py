"""Describes how values may be written as text, in regular expressions that Python and DuckDB read alike."""

import re
from dataclasses import dataclass
from itertools import pairwise

_YEAR = "(?:[1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"
ISO_DATE = _YEAR + "-[0-9]{2}-[0-9]{2}"
_SECOND_FRACTION = r"[0-9]{1,6}0*"  # microseconds are kept. Only zeros may follow them, so that no digit is dropped
ISO_TIME = rf"([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.{_SECOND_FRACTION})?)?"
UTC_OFFSET = r"(?:Z|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)"
UTC_WORD = "(?:UTC|GMT)"
# The formats of a timestamp that is a number since 1970, each with the microseconds in its unit.
EPOCH_FORMATS = {"epoch_seconds": 1_000_000, "epoch_millis": 1000, "epoch_micros": 1}
TRUE_WORDS = ("true", "t", "yes", "y", "1")
FALSE_WORDS = ("false", "f", "no", "n", "0")

_ONE_OR_TWO_DIGITS = "[0-9]{1,2}"
_TWO_DIGITS = "[0-9]{2}"
_NARROW_SPACE = "\u202f"  # newer Java and .NET write it before AM and PM
# ODCS writes a date's format in the letters of Java's DateTimeFormatter. This gives the strptime directive of each run
# of letters, and the regular expression for its text.
_JAVA_LETTERS = {
    "yyyy": ("%Y", _YEAR),
    "uuuu": ("%Y", _YEAR),
    "yy": ("%Y", _TWO_DIGITS),
    "uu": ("%Y", _TWO_DIGITS),
    "EEEE": ("%A", "[A-Za-z]+"),
    "EEE": ("%a", "[A-Za-z]{3}"),
    "MMMM": ("%B", "[A-Za-z]+"),
    "MMM": ("%b", "[A-Za-z]{3}"),
    "MM": ("%m", _TWO_DIGITS),
    "M": ("%m", _ONE_OR_TWO_DIGITS),
    "dd": ("%d", _TWO_DIGITS),
    "d": ("%d", _ONE_OR_TWO_DIGITS),
    "HH": ("%H", _TWO_DIGITS),
    "H": ("%H", _ONE_OR_TWO_DIGITS),
    "hh": ("%I", _TWO_DIGITS),
    "h": ("%I", _ONE_OR_TWO_DIGITS),
    "a": ("%p", "[AaPp][Mm]"),
    "mm": ("%M", _TWO_DIGITS),
    "ss": ("%S", _TWO_DIGITS),
    **{"S" * digits: ("%f", f"[0-9]{{{digits}}}") for digits in range(1, 10)},
    **dict.fromkeys(("X", "XX", "XXX", "x", "xx", "xxx", "Z"), ("%z", UTC_OFFSET)),
    "z": ("%z", UTC_WORD),
}
_JAVA_TOKEN = r"'(?P<quoted>[^']+)'|(?P<letter>[A-Za-z])(?P=letter)*|."
_DAY_DIRECTIVES = {"%Y", "%m", "%d"}
_CLOCK_DIRECTIVES = {"%H", "%I", "%M", "%S", "%f", "%p"}
_DIRECTIVES_DROPPED_BY = {"date": _CLOCK_DIRECTIVES | {"%z"}, "time": _DAY_DIRECTIVES | {"%z"}}


@dataclass(frozen=True)
class DateFormat:
    """A date's format, as strptime takes it and as a regular expression that a value must match first."""

    strptime: str
    regex: str
    # What to do to a matching text before strptime reads it: pairs of a regular expression and its replacement.
    rewrites: tuple[tuple[str, str], ...] = ()
    exact_regex: str = ""  # matches a value only if it has no digit but zero past the microsecond. Empty: any does


def date_format(pattern: str, kind: str) -> DateFormat:
    """Translates a pattern such as `dd/MM/yyyy`, for a property whose kind is date, time or timestamp.

    Raises ValueError for a pattern that would need a guess, or would drop part of a value.
    """
    if pattern in EPOCH_FORMATS:
        if kind != "timestamp":
            raise ValueError("it is for a timestamp")
        return DateFormat("", r"-?[0-9]{1,18}(\.[0-9]+)?")
    tokens = list(re.finditer(_JAVA_TOKEN, pattern))
    directives, regexes = map(list, zip(*map(_translate_token, tokens), strict=True)) if tokens else ([], [])
    _check_directives(directives, kind)
    _check_numbers_are_apart(regexes)
    narrow_spaces = [at for at, pair in enumerate(pairwise(directives)) if pair == (" ", "%p")]
    for position in narrow_spaces:
        regexes[position] = f"[ {_NARROW_SPACE}]"

    rewrites, exact_regex = [], ""
    for position, token in reversed(list(enumerate(tokens))):  # from the end, so that no rewrite moves the next one's
        before, after = "".join(regexes[:position]), "".join(regexes[position + 1 :])
        if token[0] in ("yy", "uu"):  # which Java defines as 2000 to 2099
            rewrites.append((f"^({before})([0-9]{{2}}{'.*' if rewrites else after})$", r"\120\2"))
        elif re.fullmatch("S{7,9}", token[0]):
            rewrites.append((f"^({before}[0-9]{{6}})[0-9]{{{len(token[0]) - 6}}}", r"\1"))
            exact_regex = f"{before}[0-9]{{6}}0{{{len(token[0]) - 6}}}{after}"
        elif directives[position] == "%z":
            rewrites.append((f"^({before})(?:Z|{UTC_WORD})", r"\1+00:00"))
    rewrites += [(_NARROW_SPACE, " ")] * len(narrow_spaces)
    return DateFormat("".join(directives), "".join(regexes), tuple(rewrites), exact_regex)


def _translate_token(token: re.Match[str]) -> tuple[str, str]:
    """Returns the strptime directive and the regular expression for a run of letters, or for literal text."""
    text = token["quoted"] or token[0]
    if token["letter"] and text in _JAVA_LETTERS:
        return _JAVA_LETTERS[text]
    if token["letter"] or token[0] in ("%", "[", "]", "'"):
        raise ValueError(f"{text!r} is not supported")
    return text.replace("%", "%%"), re.escape(text)


def _check_numbers_are_apart(regexes: list[str]) -> None:
    for pair in pairwise(regexes):
        if _ONE_OR_TWO_DIGITS in pair and all(regex.startswith(("[0-9]", _YEAR)) for regex in pair):
            raise ValueError("a field of one letter touches another number, so it is unclear where each ends")


def _check_directives(directives: list[str], kind: str) -> None:
    fields = [re.sub("%[bB]", "%m", directive) for directive in directives if re.fullmatch("%[A-Za-z]", directive)]
    used = set(fields)
    if len(used) < len(fields):
        raise ValueError("it has a field twice: MM is the month, and mm the minute")
    if "%f" in used and "%S" not in used:
        raise ValueError("it has a fraction and no seconds: ss is the second, and SS its fraction")
    if kind != "time" and not used >= _DAY_DIRECTIVES:
        raise ValueError("it needs a year, a month and a day")
    if used & _DIRECTIVES_DROPPED_BY.get(kind, set()):
        raise ValueError(f"it holds more than a {kind} can keep")
    if ("%I" in used) != ("%p" in used):
        raise ValueError("h and a go together, and H is the hour of the day")
