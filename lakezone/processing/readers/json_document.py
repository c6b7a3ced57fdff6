"""Finds the text of each row in a JSON document of any size, without decoding the document as a whole."""

import json
import mmap
import re
from collections.abc import Callable, Generator, Iterator
from functools import cache
from typing import NamedTuple

from lakezone.contracts.contract import normalized_name

from .field_names import FieldMatcher
from .limits import MAX_ROW_BYTES, MIB

JsonBytes = bytes | mmap.mmap  # in UTF-8

_SPACE = rb"[ \t\r\n]*+"
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_SPACES, _ANY_STRING = re.compile(_SPACE), re.compile(_STRING)
_RUN_BYTES = MIB
_MOST_LEVELS = 32  # of a path, and of the objects and arrays that are too large to decode at once
_MOST_LEVELS_SEARCHED, _MOST_KEYS_SEARCHED = 5, 5000
_VALIDATOR = json.JSONDecoder(parse_float=len, parse_int=len, object_pairs_hook=len)  # keeps nothing that it reads


class InvalidJsonError(ValueError):
    """The text is not JSON. The message quotes none of it."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


class RowsNotFoundError(ValueError):
    """The document is JSON, but has no rows where `rowsAt` says."""


class Run(NamedTuple):
    """Rows that follow one another. Each text goes on to the start of the next, so it may end in a comma and spaces."""

    offset: int
    texts: list[bytes]


class LikelyRows(NamedTuple):
    """A place in a document that holds objects with some of a contract's keys."""

    known_keys: int
    path: str
    is_array: bool


class JsonDocument:
    """A position in a document, which moves forward as values are read."""

    def __init__(
        self, data: JsonBytes, offset: int = 0, count_valid: Callable[[list[bytes]], int] | None = None
    ) -> None:
        """`count_valid` says how many texts are JSON before the first that is not. It allows a quicker way to split."""
        self._data = data
        self._count_valid = count_valid
        self._move_to(offset)

    @property
    def is_at_end(self) -> bool:
        return self._offset >= len(self._data)

    def is_at(self, character: bytes) -> bool:
        return self._data[self._offset : self._offset + 1] == character

    def runs(self, rows_at: str | None) -> Iterator[Run]:
        """Yields all the rows. What is around them is checked here, but a row itself may turn out not to be JSON."""
        path = normalized_name((rows_at or "").removeprefix("$").removeprefix("."))
        while not self.is_at_end:
            if not path and self.is_at(b"{"):
                yield self._next_run(separator=b"")
            else:
                yield from self._runs_at(path, level=0)

    def _runs_at(self, path: str, level: int) -> Iterator[Run]:
        """Yields the rows at a path inside the next value. An array on the way stands for each of its items."""
        if level > _MOST_LEVELS:
            raise RecursionError
        if self.is_at(b"["):
            for _ in self._items(b"]"):
                if path:
                    yield from self._runs_at(path, level + 1)
                    continue
                while run := self._objects(separator=b","):
                    yield run
                yield self._one_row()
        elif not path and (level == 0 or self.is_at(b"{")):
            yield self._one_row()
        elif self.is_at(b"{"):
            times_found = 0
            for key in map(normalized_name, self._keys()):
                if path == key or path.startswith(f"{key}."):
                    times_found += 1
                    yield from self._runs_at(path[len(key) + 1 :], level + 1)
                else:
                    self.skip_value()
            if times_found != 1:
                raise RowsNotFoundError("is given twice" if times_found else "is missing")
        else:
            self.skip_value()
            raise RowsNotFoundError("holds neither an array nor an object")

    def _next_run(self, separator: bytes) -> Run:
        return self._objects(separator) or self._one_row()

    def _objects(self, separator: bytes) -> Run | None:
        """Reads many objects with one call, as far as each is followed by the separator."""
        start, texts = self._offset, []
        if self._count_valid:
            texts = _find_all(_guessed_object(separator), self._data, start)
            valid_count = self._count_valid(texts) if texts else 0
            if valid_count < len(texts) or (not texts and len(self._data) - start > _RUN_BYTES):
                self._count_valid = None
                del texts[valid_count:]
        texts = texts or _find_all(_exact_object(separator), self._data, start)
        self._move_to(start + sum(map(len, texts)))
        return Run(start, texts) if texts else None

    def _one_row(self) -> Run:
        start = self._offset
        end = self.skip_value()
        return Run(start, [clipped_row(self._data, start, end)])

    def skip_value(self, level: int = 0) -> int:
        """Checks the next value, moves past it and returns its end."""
        start, size = self._offset, 256
        while True:
            window = self._data[start : start + size].decode("latin-1")  # which keeps the offsets of the bytes
            is_rest_of_text = start + size >= len(self._data)
            try:
                length = _VALIDATOR.raw_decode(window)[1]
                if is_rest_of_text or length + len("e+") < size:  # or else the window may have cut a number short
                    return self._move_to(start + length)
            except json.JSONDecodeError as error:
                if is_rest_of_text or (error.pos < size - 16 and not error.msg.startswith("Unterminated")):
                    raise InvalidJsonError(error.msg.removesuffix(" at"), start + error.pos) from None
            if size >= _RUN_BYTES:
                return self._skip_large_value(level)
            size *= 8

    def _skip_large_value(self, level: int) -> int:
        if level > _MOST_LEVELS:
            raise RecursionError
        if self.is_at(b"{") or self.is_at(b"["):
            for _ in self._keys() if self.is_at(b"{") else self._items(b"]"):
                self.skip_value(level + 1)
            return self._end_of_last_token
        if string := _ANY_STRING.match(self._data, self._offset):
            return self._move_to(string.end())
        raise InvalidJsonError("Expecting a value that ends", self._offset)

    def _items(self, closing: bytes) -> Iterator[None]:
        """Stops before each item of an array or an object. The caller must move past the item."""
        self._move_to(self._offset + 1)
        if self._take(closing):
            return
        yield
        while self._take(b","):
            yield
        if not self._take(closing):
            raise InvalidJsonError(f"Expecting ',' or '{closing.decode()}'", self._offset)

    def _keys(self) -> Generator[str, None, None]:
        """Yields each key of an object. The caller must move past its value."""
        for _ in self._items(b"}"):
            start = self._offset
            if not self.is_at(b'"'):
                raise InvalidJsonError("Expecting a key in double quotes", start)
            end = self.skip_value()
            if not self._take(b":"):
                raise InvalidJsonError("Expecting ':'", self._offset)
            yield json.loads(self._data[start:end].decode()) if end - start < _RUN_BYTES else ""

    def _take(self, character: bytes) -> bool:
        if is_next := self.is_at(character):
            self._move_to(self._offset + 1)
        return is_next

    def _move_to(self, end_of_token: int) -> int:
        spaces = _SPACES.match(self._data, end_of_token)
        self._end_of_last_token = end_of_token
        self._offset = spaces.end() if spaces else end_of_token
        return end_of_token

    def likely_rows(self, matcher: FieldMatcher, path: str = "", level: int = 0) -> list[LikelyRows]:
        """Moves past the next value, and returns the places in it that have a contract's keys, the likeliest first."""
        if level > _MOST_LEVELS_SEARCHED or not (self.is_at(b"[") or self.is_at(b"{")):
            self.skip_value()
            return []
        places: list[LikelyRows] = []
        if self.is_at(b"["):
            for number, _ in enumerate(self._items(b"]")):
                if number == 0:
                    places = [place._replace(is_array=True) for place in self.likely_rows(matcher, path, level + 1)]
                    continue
                while self._objects(separator=b","):
                    pass
                self.skip_value()
            return places
        keys: list[str] = []
        for key in self._keys():
            if len(keys) >= _MOST_KEYS_SEARCHED:
                self.skip_value()
                continue
            keys.append(key[:200])
            places += self.likely_rows(matcher, f"{path}.{keys[-1]}" if path else keys[-1], level + 1)
        if known_keys := matcher.count_known(keys):
            places.insert(0, LikelyRows(known_keys, path, is_array=False))
        return sorted(places, key=lambda place: -place.known_keys)


def likeliest_path(places: list[LikelyRows]) -> str | None:
    """Returns the first place's path, unless another is as likely: keys that each hold rows may be data."""
    is_tie = len(places) > 1 and places[0].known_keys == places[1].known_keys
    return places[0].path if places and not is_tie else None


def clipped_row(data: JsonBytes, start: int, end: int) -> bytes:
    """Returns a row's text. Of a row that is too long, it returns just enough to show that."""
    most = MAX_ROW_BYTES + 16
    return data[start:end] if end - start <= most else data[start : start + most].decode(errors="ignore").encode()


def _find_all(pattern: re.Pattern[bytes], data: JsonBytes, start: int) -> list[bytes]:
    texts = pattern.findall(data, start, start + _RUN_BYTES)
    return texts if texts and texts[-1] else texts[:-1]


def _run_pattern(one_object: bytes, separator: bytes) -> re.Pattern[bytes]:
    """The second branch takes all that is left, so that findall never skips anything to find a later object."""
    return re.compile(rb"(%s)|.+" % (one_object + _SPACE + separator + _SPACE + rb"(?=\{)"), re.DOTALL)


@cache
def _guessed_object(separator: bytes) -> re.Pattern[bytes]:
    """Ends an object at the first `}` that another object follows. If that is wrong, the text is not valid JSON."""
    return _run_pattern(rb"\{[^}]*+\}(?:[^}]*+\}){0,1000}?", separator)


@cache
def _exact_object(separator: bytes) -> re.Pattern[bytes]:
    """Matches an object by its braces, outside strings and up to a depth. A deeper one is read by itself."""
    plain = rb'[^"{}]*+'
    one_object = rb"\{%s(?:%s%s)*+\}" % (plain, _STRING, plain)
    for _ in range(8):
        one_object = rb"\{%s(?:(?:%s|%s)%s)*+\}" % (plain, _STRING, one_object, plain)
    return _run_pattern(one_object, separator)
