"""Builds the SQL that reads a number exactly, and says why a text is none. `text` is an SQL expression."""

import re
from collections.abc import Iterator

from lakezone.contracts.contract import FileFormat, Property, sql_type
from lakezone.processing.database import if_matches_sql, literal

_QUICK_DIGITS, _QUICK_SCALE = 18, 9  # DuckDB parses such a decimal in 64 bits, and a wider one many times slower
# Each thousands separator, with the marks that word processors and spreadsheets write in its place.
_LOOKALIKES = {" ": " \u00a0\u202f", "'": "'\u2019"}


def number_sql(text: str, column: Property, file_format: FileFormat) -> str:
    point = f"[{file_format.decimal_separator}]"
    if separator := file_format.thousands_separator:
        marks = f"[{_LOOKALIKES.get(separator, separator)}]"
        without_marks = f"regexp_replace({text}, {literal(marks)}, '', 'g')"
        text = f"coalesce({if_matches_sql(text, _grouped(marks, point), without_marks)}, {text})"
    with_dot = text if file_format.decimal_separator == "." else f"replace({text}, ',', '.')"
    cast = f"TRY_CAST({with_dot} AS {sql_type(column)})"
    if column.kind == "float":
        regex = rf"[+-]?([0-9]+{point}?[0-9]*|{point}[0-9]+)([eE][+-]?[0-9]+)?"
        return if_matches_sql(text, regex, f"CASE WHEN isfinite({cast}) THEN {cast} END")

    if column.kind == "integer":  # 1.0 and 1.00 are one, but 1.000 may be a thousand
        ways = [if_matches_sql(text, rf"[+-]?[0-9]+({point}00?)?", cast)]
    else:
        ways = [if_matches_sql(text, rf"[+-]?([0-9]+|[0-9]*{point}[0-9]{{0,{column.scale}}}0*)", cast)]
    if column.kind == "decimal" and column.precision > _QUICK_DIGITS:
        scale = min(column.scale, _QUICK_SCALE)
        regex = rf"[+-]?[0-9]{{1,{_QUICK_DIGITS - scale}}}({point}[0-9]{{0,{scale}}})?"
        quick_cast = f"TRY_CAST(TRY_CAST({with_dot} AS DECIMAL({_QUICK_DIGITS},{scale})) AS {sql_type(column)})"
        ways.insert(0, if_matches_sql(text, regex, quick_cast))
    is_exact = f"{_digits_after_point_sql(text, point)} <= {column.scale} AND NOT {_has_lost_digits_sql(text, point)}"
    ways.append(if_matches_sql(text, _with_exponent(point), f"CASE WHEN {is_exact} THEN {cast} END"))
    return f"coalesce({', '.join(ways)})"


def why_no_number(text: str, column: Property, file_format: FileFormat) -> Iterator[tuple[str, str]]:
    """Yields conditions on a text that is no value of the column, each with the cause and its cure."""
    point = f"[{file_format.decimal_separator}]"
    has_exponent = f"regexp_full_match({text}, {literal(_with_exponent(point))})"
    if column.kind != "float":
        lost = "has an exponent in place of its last digits, as spreadsheets write long numbers: export it in full"
        yield f"CASE WHEN {has_exponent} THEN {_has_lost_digits_sql(text, point)} END", lost
    if column.kind == "decimal":
        too_long = literal(rf"[+-]?[0-9]*{point}[0-9]{{{column.scale}}}[0-9]*[1-9]0*")
        is_too_small = f"CASE WHEN {has_exponent} THEN {_digits_after_point_sql(text, point)} > {column.scale} END"
        cure = "set physicalType: double, or a decimal with more"
        yield (
            f"regexp_full_match({text}, {too_long}) OR {is_too_small}",
            f"has more than {column.scale} digits after the point: {cure}",
        )
        whole_digits = column.precision - column.scale
        too_large = literal(rf"[+-]?0*[1-9][0-9]{{{whole_digits},}}({point}[0-9]*)?")
        yield f"regexp_full_match({text}, {too_large})", f"has more than {whole_digits} digits before the point: {cure}"
    if not file_format.thousands_separator:
        marks = "[, '\u00a0\u202f\u2019]" if file_format.decimal_separator == "." else "[. '\u00a0\u202f\u2019]"
        cure = "set thousandsSeparator, or decimalSeparator if that mark is the point"
        yield f"regexp_full_match({text}, {literal(_grouped(marks, point))})", f"has digits in groups: {cure}"


def null_numbers(null_values: tuple[str, ...], file_format: FileFormat) -> list[str]:
    """Returns the null values that are plainly numbers, with a dot as their point. A zero is left to its spelling."""
    numbers = []
    for text in null_values:
        is_grouped = re.fullmatch(rf"-?[0-9]{{1,3}}[{file_format.thousands_separator or ' '}][0-9]{{3}}", text)
        text = text.replace(text[-4], "") if is_grouped else text.replace(file_format.decimal_separator, ".")
        if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text) and float(text):
            numbers.append(re.sub(r"\.0+$", "", text))
    return numbers


def _grouped(marks: str, point: str) -> str:
    """Matches 1,234,567.8, and India's 12,34,567.8."""
    return rf"[+-]?[1-9][0-9]{{0,2}}(({marks}[0-9]{{3}})*|({marks}[0-9]{{2}})+){marks}[0-9]{{3}}({point}[0-9]*)?"


def _with_exponent(point: str) -> str:
    return rf"[+-]?[0-9]({point}[0-9]+)?[eE][+-]?[0-9]{{1,3}}"


def _fraction_sql(text: str, point: str) -> str:
    return f"regexp_extract({text}, '{point}([0-9]*)', 1)"


def _exponent_sql(text: str) -> str:
    return f"regexp_extract({text}, '[^eE]*$')::INT"


def _digits_after_point_sql(text: str, point: str) -> str:
    """Counts the digits that a number with an exponent needs after the point. Zero needs none."""
    needed = f"length(rtrim({_fraction_sql(text, point)}, '0')) - {_exponent_sql(text)}"
    return f"CASE WHEN regexp_matches({text}, '^[^eE]*[1-9]') THEN {needed} ELSE 0 END"


def _has_lost_digits_sql(text: str, point: str) -> str:
    """Says whether the zeros that an exponent stands for may have been other digits.

    R's 1e+05 and Java's 1.5E7 are exact below 16 digits. A spreadsheet's 1.23E+05 or 4E+11 is only what it shows.
    """
    exponent = _exponent_sql(text)
    is_from_a_spreadsheet = rf"regexp_matches({text}, '{point}[0-9]+E\+[0-9][0-9]|E\+[1-9][0-9]')"
    return f"(length({_fraction_sql(text, point)}) < {exponent} AND ({exponent} >= 15 OR {is_from_a_spreadsheet}))"
