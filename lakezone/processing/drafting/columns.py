"""Chooses each column's type from its values. It takes the loosest that is still useful, and adds no other rule."""

import re
from dataclasses import dataclass, field, replace

from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN, FileFormat

from . import names
from .dates import formats_that_fit, has_short_year
from .layout import SampleColumn
from .numbers import Marks, is_ambiguous, likeliest_marks, marks_that_fit, number_kind, with_marks
from .personal import personal_by_values, why_personal
from .sample import Sample
from .values import NULL_MARKERS, ColumnValues

_BOOLEAN = "(true|false|yes|no)"
_EPOCH_FORMATS = {10: "epoch_seconds", 13: "epoch_millis"}  # by their digits, in this age


@dataclass
class DraftColumn:
    """A property of the draft."""

    name: str
    source: str
    kind: str = "string"
    physical_type: str | None = None
    format: str | None = None
    null_values: tuple[str, ...] = ()
    max_length: int | None = None
    has_zone: bool = False
    is_required: bool = False
    key_position: int | None = None  # in the primary key, from 1
    why_personal: str | None = None
    doubt: str | None = None  # what the user must decide
    remarks: list[str] = field(default_factory=list)


def draft_columns(sample: Sample) -> tuple[list[DraftColumn], FileFormat]:
    """Returns the properties, and the file format with what their values need."""
    layout = sample.layout
    all_values = [ColumnValues(sample.database, index) for index in range(len(layout.columns))]
    personal_kinds = list(map(personal_by_values, all_values))
    fitting = [
        marks_that_fit(values, layout.has_local_numbers) if _may_be_a_number(column, is_personal=bool(personal)) else []
        for column, values, personal in zip(layout.columns, all_values, personal_kinds, strict=True)
    ]
    likeliest = likeliest_marks(fitting, sample.file_format.delimiter)
    is_decided = len({decimal for decimal, _ in likeliest}) == 1
    file_format = with_marks(sample.file_format, likeliest[0]) if is_decided else sample.file_format

    is_about_people = names.are_about_people(
        name for column in layout.columns for name in (column.source, *column.inner_names)
    )
    columns: list[DraftColumn] = []
    for column, values, personal, marks in zip(layout.columns, all_values, personal_kinds, fitting, strict=True):
        draft = DraftColumn(property_name(column.source), column.source)
        draft.why_personal = why_personal(column, personal, is_about_people)
        is_like_a_time = column.kind in (None, "string") and _as_time(draft, values)
        if marks and not is_like_a_time:
            _as_number(draft, values, marks, likeliest, file_format)
        elif column.kind not in (None, "string", "number"):
            draft.kind, draft.physical_type = column.kind, column.physical_type
        elif column.kind is None and _is_boolean(values):
            draft.kind = "boolean"
        _add_what_any_type_needs(draft, column, values)
        if draft.kind in ("time", "timestamp") and values.has_match(r"[0-9]\.[0-9]{6}0*[1-9]"):
            file_format = replace(file_format, truncates_sub_microseconds=True)
        if not columns and names.is_id(column.source) and values.are_unique():
            draft.remarks.append("It is unique in the sample. If it names a row for good, add `primaryKey: true`.")
        columns.append(draft)
    return columns, file_format


def property_name(source: str) -> str:
    """Returns a name that a table's column can have."""
    name = " ".join("".join(character if character.isprintable() else " " for character in source).split())
    is_reserved = name.casefold() in (DELIVERY_COLUMN, LOADED_AT_COLUMN) or name.casefold().startswith("_lakezone")
    return f"source{name}" if is_reserved else name


def _may_be_a_number(column: SampleColumn, is_personal: bool) -> bool:
    return column.kind == "number" or (column.kind is None and not is_personal and not names.is_code(column.source))


def _is_boolean(values: ColumnValues) -> bool:
    if not values.examples or not re.fullmatch(_BOOLEAN, values.examples[0].lower()):
        return False
    is_norway = all(text == "NO" for text in values.examples)
    return not is_norway and not values.has_any(f"NOT regexp_full_match(lower(text), '{_BOOLEAN}')")


def _as_time(draft: DraftColumn, values: ColumnValues) -> bool:
    """Makes the column a date or a time if it is clear how to read it. Returns whether it looks like one at all."""
    fitting = [] if names.is_code(draft.source) else formats_that_fit(values, names.is_time(draft.source))
    if not fitting:
        return False
    kind, formats = fitting[0].kind, " or ".join(repr(column.format) for column in fitting)
    how = f"set `logicalType: {kind}`, and the `format` {formats} in its logicalTypeOptions"
    if has_short_year(fitting[0]):
        order = "Its years have two digits, so the sample shows neither their century nor their place."
        draft.doubt = f"{order} If they come last and are from 2000 on, {how}."
    elif len(fitting) > 1:
        draft.doubt = f"The sample doesn't show whether the day or the month comes first. Find out, and {how}."
    else:
        draft.kind, draft.format = kind, fitting[0].format
    return True


def _as_number(
    draft: DraftColumn, values: ColumnValues, marks: list[Marks], likeliest: list[Marks], file_format: FileFormat
) -> None:
    if is_ambiguous(values, likeliest) or (file_format.decimal_separator, file_format.thousands_separator) not in marks:
        draft.doubt = (
            "It looks like numbers, but the sample doesn't show what their marks mean. Find out, and set "
            "`logicalType: number`, and the custom properties decimalSeparator and thousandsSeparator."
        )
        return
    draft.kind = number_kind(values, file_format, names.is_measure(draft.source))
    draft.physical_type = "double" if draft.kind == "float" else None


def _add_what_any_type_needs(draft: DraftColumn, column: SampleColumn, values: ColumnValues) -> None:
    if draft.kind != "string":
        draft.null_values = values.null_markers
    elif column.kind is None:
        draft.null_values = tuple(marker for marker in values.null_markers if marker in NULL_MARKERS[:2])
    if not values.examples and column.kind in (None, "string"):
        draft.remarks.append("The sample has no value for it, so it is text.")
    if draft.kind == "timestamp" and not values.has_match(r":[0-9.]+ ?(Z|UTC|GMT|[+-][0-9:]+)$"):
        draft.remarks.append("It has no offset, and is read as UTC. For another zone, set its defaultTimezone.")
    for digits, epoch in _EPOCH_FORMATS.items() if draft.kind == "integer" and names.is_time(draft.source) else ():
        if set(map(len, values.examples)) == {digits}:
            draft.remarks.append(f"If it counts from 1970, set `logicalType: timestamp` and the `format` {epoch}.")
