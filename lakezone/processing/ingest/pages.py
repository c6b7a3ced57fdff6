"""Notices a copy from an API that stopped at its first page, because it looked for the next one in the wrong place."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from lakezone.processing.readers.limits import MIB

_LARGEST_RESPONSE = 32 * MIB
_SAYS_MORE = re.compile(
    r"next(page|records)?(link|url|uri|cursor|token|key|marker|offset)?$|^(continuation|page|pagination)(token|key)$"
    r"|^(has)?more(data|items|pages|records|results)?$|^(continuation|cursor|istruncated)$"
)
_SAYS_IT_IS_LAST = re.compile(r"done|(is)?last(page)?")
_TOTAL_OF_ROWS = re.compile(r"total(count|size|elements|entries|items|records|results|rows)|odatacount")
_TOTAL_OF_PAGES = re.compile(r"(total|num|numberof)pages|pagecount")


def unfollowed_page(file: Path, next_at: tuple[str, ...]) -> str:
    """Returns where a file's only response tells of a next page, if it lacks the key `next_at`. Otherwise nothing."""
    if file.stat().st_size > _LARGEST_RESPONSE:
        return ""
    try:
        document = json.loads(file.read_bytes())
        (response,) = document if isinstance(document, list) else [document]  # a copy writes a list of responses
        values = dict(_values_around_rows(response))
    except (ValueError, RecursionError):  # such as a file with several responses
        return ""
    if next_at in values:
        return ""
    rows = sum(len(value) for value in values.values() if isinstance(value, list))
    says_more = (
        keys
        for keys, value in values.items()
        if _says_more(_letters(keys[-1]), value, rows) or _is_what_was_meant(keys, value, next_at)
    )
    return ".".join(next(says_more, ()))


def _says_more(key: str, value: Any, rows: int) -> bool:
    """Goes by the words that most APIs use."""
    if value is False:
        return bool(_SAYS_IT_IS_LAST.fullmatch(key))
    if type(value) is int and _TOTAL_OF_ROWS.fullmatch(key):
        return value > rows > 0
    if type(value) is int and _TOTAL_OF_PAGES.fullmatch(key):
        return value > 1
    return bool(value and not isinstance(value, list) and _SAYS_MORE.search(key))


def _is_what_was_meant(keys: tuple[str, ...], value: Any, next_at: tuple[str, ...]) -> bool:
    """Says whether a value could be a link or a cursor, at a place that `next_at` misses by a slip of the pen.

    It may also have left out the first keys, or added some. The likeness must be close, since a last page can have
    `prev_cursor` or `previous.href` where others have `next_cursor` or `next.href`.
    """
    if not value or type(value) not in (str, int):
        return False
    pairs = zip(reversed(keys), reversed(next_at), strict=False)
    return all(_is_a_slip(_letters(key), _letters(wanted)) for key, wanted in pairs)


def _is_a_slip(key: str, wanted: str) -> bool:
    """Says whether two words are the same but for one letter that is wrong, missing, added or out of place."""
    in_common = sum(block.size for block in SequenceMatcher(None, key, wanted).get_matching_blocks())
    return in_common > 1 and max(len(key), len(wanted)) - in_common <= 1


def _values_around_rows(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yields each value outside any list, with the keys that lead to it."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield (*keys, key), inner
        yield from _values_around_rows(inner, (*keys, key))


def _letters(key: str) -> str:
    return re.sub(r"[\W\d_]", "", key.lower())
