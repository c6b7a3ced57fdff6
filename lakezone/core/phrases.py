"""Pieces of sentences that messages share."""

from collections.abc import Sequence

_MOST_NAMES_SHOWN = 3


def first_few(names: Sequence[str]) -> str:
    """Joins the names as in `a, b and c`, or the first of many as in `a, b, c and 5 more`."""
    shown = list(names[:_MOST_NAMES_SHOWN])
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown)} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
