"""Finds which columns of a sample are numbers, and the marks that they are written with."""

import re
from dataclasses import replace

from lakezone.contracts.column_types import MAX_DECIMAL_DIGITS
from lakezone.contracts.contract import PLAIN_NUMBER_SCALE, FileFormat, Property

from .values import ColumnValues

Marks = tuple[str, str | None]  # the decimal separator, and the thousands separator

PLAIN: Marks = (".", None)
_ALL_MARKS: tuple[Marks, ...] = (PLAIN, (",", None), (".", ","), (",", "."), (",", " "), (".", " "), (".", "'"))
_NUMBER_LIKE = re.compile(r"-?[0-9.,][0-9.,'\u2019\s]*([eE][+-]?[0-9]+)?")
_FLOAT = Property("", "", "float")
_INTEGER = Property("", "", "integer")
_DECIMAL = Property("", "", "decimal", MAX_DECIMAL_DIGITS, PLAIN_NUMBER_SCALE)


def with_marks(file_format: FileFormat, marks: Marks) -> FileFormat:
    return replace(file_format, decimal_separator=marks[0], thousands_separator=marks[1])


def marks_that_fit(values: ColumnValues, has_local_numbers: bool) -> list[Marks]:
    """Returns each way in which all the values are numbers. A leading zero, a plus or very many digits make a code."""
    if not values.examples or not all(map(_NUMBER_LIKE.fullmatch, values.examples)):
        return []
    if values.has_match(r"^-?0[0-9]|^\+|^[0-9]{19,}$"):
        return []
    candidates = list(_ALL_MARKS if has_local_numbers else (PLAIN,))
    if not values.has_match("[^-0-9]"):
        return candidates if values.are_all(_FLOAT, FileFormat()) else []
    return [marks for marks in candidates if values.are_all(_FLOAT, with_marks(FileFormat(), marks))]


def likeliest_marks(fitting: list[list[Marks]], delimiter: str | None) -> list[Marks]:
    """Returns the marks that fit most columns, the simplest first. Several mean that the sample doesn't say."""
    counts = {marks: sum(marks in column for column in fitting) for marks in _ALL_MARKS}
    best = [marks for marks, count in counts.items() if count == max(counts.values())]
    # Where a comma is the decimal separator, files are delimited by semicolons. Elsewhere 1.234 is what it seems.
    return [PLAIN] if PLAIN in best and delimiter != ";" else best


def is_ambiguous(values: ColumnValues, likeliest: list[Marks]) -> bool:
    """Says whether the column has a mark that may be either separator, as in 1,234."""
    return len({decimal for decimal, _ in likeliest}) > 1 and values.has_match("[.,]")


def number_kind(values: ColumnValues, file_format: FileFormat, may_get_fractions: bool) -> str:
    """Returns integer, decimal or float: the first that holds the values with room to spare."""
    has_fraction = values.has_match(f"[{file_format.decimal_separator}eE]")
    if not has_fraction and not may_get_fractions and values.are_all(_INTEGER, file_format):
        return "integer"
    if not values.has_match("[eE]") and values.are_all(_DECIMAL, file_format):
        return "decimal"
    is_too_long_for_a_float = values.has_match(r"[1-9]([.,]?[0-9]){17}")
    return "string" if is_too_long_for_a_float else "float"
