"""The calls into Arrow, which parses and searches a whole block of rows at once."""

from typing import Any

import pyarrow
from pyarrow import compute as _compute
from pyarrow import csv

from .dialect import Dialect

compute: Any = _compute  # its functions are made when it is imported, so a type checker can't see them


def matches(text: bytes, regex: str) -> bool:
    """Says whether RE2 finds the expression in the text. It is several times as quick as Python's `re`."""
    return compute.match_substring_regex(pyarrow.scalar(text), regex).as_py()


def true_indexes(mask: pyarrow.ChunkedArray) -> list[int]:
    """Returns the indexes at which a column of booleans is true."""
    return compute.indices_nonzero(mask).to_pylist() if len(mask) else []


def parse_rows(text: bytes, dialect: Dialect, width: int) -> pyarrow.Table:
    """Splits well-formed rows into columns of text, with null for an empty field, and skips empty lines.

    Raises ArrowInvalid if a row has another width.
    """
    if dialect.is_padded:
        text = dialect.without_padding(text)
    if dialect.escape and dialect.escape.encode() in text and not matches(text, dialect.every_escape_counts_regex):
        text = dialect.with_every_escape_counting(text)
    names = [f"c{position}" for position in range(width)]
    return csv.read_csv(
        pyarrow.BufferReader(text or b"\n"),
        csv.ReadOptions(use_threads=False, block_size=len(text) + 2, column_names=names),
        csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
        ),
        csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pyarrow.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
