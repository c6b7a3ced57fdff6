"""How a file separates, quotes and escapes its values, as regular expressions over its bytes in UTF-8."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lakezone.contracts.contract import FileFormat

BYTE_ORDER_MARK = "\ufeff".encode()
LINE_END = r"(?:\n|\r\n?)"
# UTF-8 never uses these two bytes, so they can stand in for something else while text is rewritten.
_SEPARATOR, _ESCAPED_ESCAPE = b"\xfe", b"\xff"


@dataclass(frozen=True)
class Dialect:
    """The marks that give a file its fields.

    An escape works as Spark and Data Factory write it. Inside quotes, it escapes the quote and itself. In a file with
    no quotes, it escapes the delimiter, a line break and itself. Anywhere else it is text.
    """

    delimiter: str
    quote: str = '"'  # "" if values are never quoted
    escape: str = ""
    is_padded: bool = False  # a space follows each delimiter, and belongs to no value

    @staticmethod
    def declared(file_format: FileFormat, delimiter: str) -> "Dialect":
        """Returns the contract's dialect. A quote may always be doubled, so one that escapes itself adds nothing."""
        escape = file_format.escape if file_format.escape != file_format.quote else None
        return Dialect(delimiter, file_format.quote, escape or "")

    def split_loosely(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Yields each row's cells and forgives every fault, which suits a look at a few lines."""
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=True,
        )

    def cells(self, line: bytes) -> list[str]:
        """Returns the cells of one line, without the spaces around them."""
        text = line.decode(errors="replace").rstrip("\r\n")[: csv.field_size_limit()]
        return [cell.strip() for cell in next(self.split_loosely([text]), [])]

    @cached_property
    def field(self) -> re.Pattern[bytes]:
        """Matches any well-formed field as its first group, and the delimiter or line end after it as its second."""
        forms = self._field_forms(self._unquoted(), self._quoted())
        return re.compile(f"({forms})({_hex(self.delimiter)}|{LINE_END})".encode())

    @cached_property
    def quoted_value(self) -> re.Pattern[bytes]:
        """Finds the quoted values in well-formed rows."""
        return re.compile(f"({self._quoted_value()})".encode())

    @cached_property
    def row_and_line_ends(self) -> re.Pattern[bytes]:
        """Finds each row in a run of plain rows, with the line ends after it."""
        if not self.quote:
            return re.compile(rb"[^\r\n]++[\r\n]++")
        quote = _hex(self.quote)
        text = rf"[^{quote}\r\n]*+"
        return re.compile(rf"{text}(?:(?>{self._quoted_value()}|{quote}){text})*[\r\n]++".encode())

    def plain_rows(self, width: int) -> re.Pattern[bytes]:
        """Matches empty lines, and rows of `width` fields about which there is nothing to judge."""
        delimiter = _hex(self.delimiter)
        forms = self._plain_field(width)
        if self.quote and width > 1:  # a value took in no rows if none of its lines has a row's number of fields
            cell = rf"[^{delimiter}\r\n]*+"
            harmless_break = rf"[\r\n](?!(?:{cell}{delimiter}){{{width - 1}}}{cell}[\r\n])"
            forms += "|" + self._field_forms("", self._quoted(without="\r\n", but_with=harmless_break))
        field = rf"(?>(?:{forms})(?=[{delimiter}\r\n]))"
        row = f"{field}(?:{delimiter}{field}){{{width - 1}}}"
        if width > 1:  # a row with no quote or escape is matched three times as fast by a form with no choices in it
            bare = rf"[^{_hex(self.delimiter + self.quote + self.escape)}\r\n]*+"
            row = rf"(?>{delimiter.join([bare] * width)}(?=[\r\n])|{row})"
        return re.compile(rf"(?>[\r\n]++|(?!{BYTE_ORDER_MARK.decode()}){row}[\r\n]++)*".encode())

    def plain_text_regex(self, width: int) -> str:
        """Returns the RE2 expression for text that has only plain fields. It does not count the fields of a row."""
        return _for_re2(rf"^(?:{self._plain_field(width)}[{_hex(self.delimiter)}\r\n])*$")

    def may_need_judging(self, text: bytes) -> bool:
        """Says whether the text has a quote or an escape. If not, each line is a row and each delimiter is one."""
        return any(mark.encode() in text for mark in (self.quote, self.escape) if mark)

    def without_padding(self, rows: bytes) -> bytes:
        """Removes the spaces before each field of well-formed rows."""
        quote, rows = self.quote.encode(), rows.lstrip(b" ")
        if not quote or quote not in rows:
            return self._without_spaces_after_marks(rows)
        if self.escape and self.escape.encode() in rows:
            unquoted, quoted = self._take_apart(rows)
            return _put_together(self._without_spaces_after_marks(unquoted), quoted)
        parts = rows.split(quote)  # here every quote opens or closes, so every other part is outside quotes
        parts[::2] = self._without_spaces_after_marks(quote.join(parts[::2])).split(quote)
        return quote.join(parts)

    def _without_spaces_after_marks(self, text: bytes) -> bytes:
        delimiter = self.delimiter.encode()
        text = text.replace(delimiter + b" ", delimiter)
        for mark in (delimiter, b"\n", b"\r"):
            if b" " in text and mark in text and mark + b" " in text:
                text = re.sub(re.escape(mark) + b" +", mark.replace(b"\\", b"\\\\"), text)
        return text

    @cached_property
    def every_escape_counts_regex(self) -> str:
        """The RE2 expression for rows in which no escape is mere text."""
        ends, quote, escape = _hex(self.delimiter + "\r\n"), _hex(self.quote), _hex(self.escape)
        if not self.quote:
            return f"^(?:[^{escape}]|{escape}[{ends}{escape}])*$"
        quoted = f"{quote}(?:[^{quote}{escape}]|{quote}{quote}|{escape}[{quote}{escape}])*{quote}"
        return f"^(?:(?:{quoted}|[^{ends}{quote}{escape}]*)[{ends}])*$"

    def with_every_escape_counting(self, rows: bytes) -> bytes:
        """Doubles each escape that is mere text, for a parser that drops every escape and keeps the byte after it."""
        if not self.quote:
            return self._double_lone_escapes(rows, self.delimiter + "\r\n")
        unquoted, quoted = self._take_apart(rows)
        escape = self.escape.encode()
        return _put_together(unquoted.replace(escape, escape * 2), self._double_lone_escapes(quoted, self.quote))

    def in_plain_form(self, field: bytes) -> bytes:
        """Quotes a padded field that has a quote in its text, which `quoted_value` could take for an opening one."""
        quote, escape, text = self.quote.encode(), self.escape.encode(), field.lstrip(b" ")
        if not self.is_padded or text.find(quote) <= 0:
            return field
        return quote + text.replace(quote, quote * 2).replace(escape, escape * 2) + quote

    def _double_lone_escapes(self, text: bytes, escapable: str) -> bytes:
        escape = self.escape.encode()
        lone_escape = f"{_hex(self.escape)}(?![{_hex(escapable)}])".encode()
        text = re.sub(lone_escape, _ESCAPED_ESCAPE, text.replace(escape * 2, _ESCAPED_ESCAPE))
        return text.replace(_ESCAPED_ESCAPE, escape * 2)

    def _take_apart(self, rows: bytes) -> tuple[bytes, bytes]:
        """Returns all that is outside quotes and all the quoted values, so that each can be rewritten in one call."""
        parts = self.quoted_value.split(rows) if self.quote and self.quote.encode() in rows else [rows]
        return _SEPARATOR.join(parts[::2]), _SEPARATOR.join(parts[1::2])

    def _plain_field(self, width: int) -> str:
        """Leaves out what needs judging: lines of spaces, and values over several lines that may have taken in rows."""
        unquoted = self._unquoted(is_plain=True)
        if width == 1:
            unquoted = rf"[ \t]*+[^ \t\r\n{_hex(self.delimiter + self.quote + self.escape)}]{self._rest_of_plain()}"
        quoted = self._quoted(without="\r\n")
        if self.quote and width > 1:
            # In prose a space follows a comma, and between the fields of a row none does.
            prose = "" if self.is_padded else _hex(self.delimiter + " ")
            quoted += "|" + self._quoted(without=self.delimiter, but_with=prose)
        return self._field_forms(unquoted, quoted)

    def _field_forms(self, unquoted: str, quoted: str) -> str:
        padding = " *+" if self.is_padded else ""
        return f"{padding}(?:{unquoted}|{quoted}|)"

    def _unquoted(self, is_plain: bool = False) -> str:
        ends = _hex(self.delimiter + "\r\n")
        if self.escape and not self.quote:
            escape, breaks = _hex(self.escape), r"\r\n" if is_plain else ""
            return rf"(?:[^{ends}{escape}]++|{escape}[^\x00{breaks}])+"
        rest = self._rest_of_plain() if is_plain else f"[^{ends}]*+"
        return f"[^{ends}{_hex(self.quote)}{' ' if self.is_padded else ''}]{rest}"

    def _rest_of_plain(self) -> str:
        """Matches an unquoted value after its first byte."""
        to_judge = (self.quote if self.is_padded else "") if self.quote else self.escape
        return rf"[^{_hex(self.delimiter + to_judge)}\r\n]*+"

    def _quoted(self, without: str = "", but_with: str = "") -> str:
        quote = _hex(self.quote)
        return f"{quote}{self._inside_quotes(without, but_with)}{quote}" if quote else ""

    def _quoted_value(self) -> str:
        quote, may_precede = _hex(self.quote), _hex(self.delimiter + "\r\n" + (" " if self.is_padded else ""))
        # The quote comes before the look behind it, since a search for a fixed first byte is much quicker.
        return f"{quote}(?<![^{may_precede}]{quote}){self._inside_quotes()}{quote}"

    def _inside_quotes(self, without: str = "", but_with: str = "") -> str:
        ordinary = f"[^{_hex(self.quote + self.escape + without)}]*+"
        escaped = self.escape and rf"{_hex(self.escape)}[^\x00{_hex(without)}]"
        pairs = "|".join(filter(None, [_hex(self.quote * 2), escaped, but_with]))
        return f"{ordinary}(?:(?:{pairs}){ordinary})*"


def _hex(characters: str) -> str:
    """Writes ASCII characters so that they mean themselves anywhere in an expression, to Python and to RE2."""
    return "".join(f"\\x{ord(character):02x}" for character in characters)


def _for_re2(regex: str) -> str:
    """Drops the marks that stop Python from backtracking. RE2 never backtracks, and refuses them."""
    return regex.replace("*+", "*").replace("++", "+")


def _put_together(unquoted: bytes, quoted: bytes) -> bytes:
    if not quoted:
        return unquoted
    quoted_values = quoted.split(_SEPARATOR)
    parts = [b""] * (2 * len(quoted_values) + 1)
    parts[::2], parts[1::2] = unquoted.split(_SEPARATOR), quoted_values
    return b"".join(parts)
