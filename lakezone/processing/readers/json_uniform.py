"""The quickest way to read JSON rows, for a batch in which nearly all have the same keys, order and types.

With a comma in place of each colon, such a row is a line of CSV, in which every second field is a value. Arrow reads
that twice as fast as DuckDB reads JSON. A regular expression first proves which rows have exactly this form.
"""

import re
from typing import Any, NamedTuple

import pyarrow
import pyarrow.csv

from .field_names import FieldMatcher
from .json_members import Array, SortedBatch, compute, number_texts
from .json_parser import JsonNumber, JsonObject, decoded_or_none
from .limits import MAX_ROW_BYTES

_ROWS_SAMPLED = 20  # or fewer, if the batch has few
_MOST_KEYS = 350  # with more, the regular expression is too large to be quick
_MOST_ODD_SHARE = 0.03  # with more odd rows, the general way is quicker
_VALUE_PATTERNS = {
    str: r'"(?:[^"\\\x00-\x1f:][^"\\\x00-\x1f]*)?"',  # with no escape, and no colon that could be taken for a key's
    JsonNumber: r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?",
    bool: "true|false",
}
_PLAIN_KEY = re.compile(r'[^"\\\x00-\x1f:,\x7f-\U0010ffff]+')


class _Layout(NamedTuple):
    types_by_key: dict[str, type]
    colon: str  # with any space after it

    def pattern(self) -> str:
        members = (
            rf'"\Q{key}\E"{self.colon}(?:{_VALUE_PATTERNS[value_type]}|null)'
            for key, value_type in self.types_by_key.items()
        )
        return rf"^\{{{', ?'.join(members)}\}}$"

    def row_of_nulls(self) -> bytes:
        return ("{" + ",".join(f'"{key}"{self.colon}null' for key in self.types_by_key) + "}").encode()


def sort_uniform_rows(matcher: FieldMatcher, texts: Array) -> SortedBatch | None:
    """Returns the values of the rows that share the layout of the first ones, or None if too few rows do."""
    layout = _layout_of(texts[: 1 + min(_ROWS_SAMPLED, len(texts) // 200)], matcher)
    if not layout or compute.max(compute.binary_length(texts)).as_py() > MAX_ROW_BYTES:
        return None
    texts = texts.cast(pyarrow.binary())
    is_uniform = compute.match_substring_regex(texts, layout.pattern())
    if is_uniform.false_count > _MOST_ODD_SHARE * len(texts):
        return None
    batch = SortedBatch(len(texts), rows_by_path=dict.fromkeys(layout.types_by_key, int(is_uniform.true_count)))
    if is_uniform.false_count:
        batch.odd_rows.append(compute.indices_nonzero(compute.invert(is_uniform)).cast(pyarrow.int32()))
        texts = compute.if_else(is_uniform, texts, layout.row_of_nulls())
    for (key, value_type), chunks in zip(layout.types_by_key.items(), _read_as_csv(texts, layout), strict=True):
        if (position := matcher.field(key).position) is not None:
            column, kind = chunks.combine_chunks(), matcher.contract.properties[position].kind
            batch.columns[position] = (
                number_texts(column, kind, matcher.contract) if value_type is JsonNumber else column
            )
    return batch


def _layout_of(texts: Array, matcher: FieldMatcher) -> _Layout | None:
    """Returns the layout of these rows, if the careful way would find no fault with a row that has it."""
    sample = [(text, row) for text in texts.to_pylist() if isinstance(row := decoded_or_none(text), JsonObject)]
    if not sample:
        return None
    first_text, first_row = sample[0]
    keys = [key for key, _ in first_row]
    types = {key: type(value) for _, row in sample for key, value in row if value is not None}
    fields = [matcher.field(key) for key in keys]
    used = [field.position for field in fields if field.position is not None]
    is_usable = (
        0 < len(used) == len(set(used))
        and len(set(keys)) == len(keys) <= _MOST_KEYS
        and all(map(_PLAIN_KEY.fullmatch, keys))
        and all(value_type in _VALUE_PATTERNS for value_type in types.values())
        and not any(field.is_parent for field in fields)
        and (len(used) == len(keys) or matcher.contract.file_format.ignore_extra_columns)
    )
    colon = ": " if first_text.startswith(f'{{"{keys[0] if keys else ""}": ') else ":"
    return _Layout({key: types.get(key, str) for key in keys}, colon) if is_usable else None


def _read_as_csv(texts: Array, layout: _Layout) -> list[Any]:
    """Returns a column for each key."""
    lines = compute.binary_replace_slice(texts, -1, MAX_ROW_BYTES, "\n")  # in place of the final brace
    joined = lines.buffers()[2].to_pybytes()[: compute.sum(compute.binary_length(lines)).as_py()]
    content = joined.replace(f'"{layout.colon}'.encode(), b'",')
    names = list(map(str, range(2 * len(layout.types_by_key))))
    conversion = pyarrow.csv.ConvertOptions(
        check_utf8=False,
        column_types=dict.fromkeys(names, pyarrow.string()),
        include_columns=names[1::2],
        null_values=["null"],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    reading = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1)
    return pyarrow.csv.read_csv(pyarrow.py_buffer(content), reading, convert_options=conversion).columns
