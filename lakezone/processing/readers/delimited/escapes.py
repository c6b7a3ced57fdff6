"""Notices a file that escapes with backslashes although its contract declares no escape."""

from collections.abc import Iterable

from lakezone.contracts.contract import Contract
from lakezone.processing.errors import UnreadableFileError

from .dialect import Dialect

ESCAPED_WITH_BACKSLASH = (
    "it escapes with a backslash, as Spark and Data Factory do: set `escape: backslash` in the contract"
)


def may_be_escaped(contract: Contract) -> bool:
    """Says whether the contract leaves open how its files escape."""
    return contract.file_format.escape is None and contract.file_format.delimiter != "\\"


def has_doubled_backslash(rows: bytes, dialect: Dialect) -> bool:
    """Says whether a quoted value has two backslashes together."""
    return b"\\" in rows and b"\\\\" in rows and any(b"\\\\" in value for value in _quoted_values(rows, dialect))


def refuse_if_every_backslash_is_doubled(texts: Iterable[bytes], dialect: Dialect) -> None:
    """Refuses a file with doubled backslashes, unless it shows that they are text.

    A writer that escapes with backslashes never leaves one alone inside quotes, and never doubles a quote.
    """
    for rows in texts:
        insides = b",".join(value[1:-1] for value in _quoted_values(rows, dialect))
        if b"\\" in insides.replace(b"\\\\", b"") or dialect.quote.encode() in insides:
            return
    raise UnreadableFileError(
        "every backslash inside its quotes is doubled, as Spark and Data Factory write one: set `escape: backslash` "
        f"in the contract. If two are meant, set `escape` to the quote, {dialect.quote}"
    )


def _quoted_values(rows: bytes, dialect: Dialect) -> list[bytes]:
    return dialect.quoted_value.findall(rows) if dialect.quote else []
