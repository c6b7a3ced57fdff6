"""Streams the lines below a file's header as UTF-8, whatever its encoding, in chunks of whole lines."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from lakezone.contracts.contract import Contract
from lakezone.processing.errors import UnreadableFileError

from ..limits import MAX_ROW_BYTES, MIB
from ..text_files import HOLDS_NUL_BYTES
from .dialect import LINE_END

CHUNK_BYTES = MIB
LINE = re.compile(rf"[^\r\n]*+{LINE_END}".encode())
_KEPT_OF_A_LONG_LINE = MAX_ROW_BYTES + 4  # still too long once a character that was cut is dropped


class TextWindow:
    """The part of a stream of chunks that is being read. The reader moves `start` on."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.text = b""
        self.start = 0

    def fill(self, size: int) -> bool:
        """Makes `text` go on for `size` bytes after `start`, or to the end. Says whether anything is left."""
        missing = size - (len(self.text) - self.start)
        if missing <= 0:
            return True
        missing += size  # so that the text is copied less often
        more: list[bytes] = []
        while missing > 0 and (chunk := next(self._chunks, None)) is not None:
            more.append(chunk)
            missing -= len(chunk)
        if more:
            self.text, self.start = b"".join([memoryview(self.text)[self.start :], *more]), 0
        return self.start < len(self.text)


def read_lines(file: Path, contract: Contract, lines_to_skip: int) -> Iterator[bytes]:
    """Yields chunks that each end with a line end. A line that is far too long for a row is cut short."""
    for chunk in _whole_lines(_utf8_chunks(file, contract.file_format.encoding)):
        start = 0
        while lines_to_skip and (line := LINE.match(chunk, start)):
            start, lines_to_skip = line.end(), lines_to_skip - 1
        yield chunk[start:]


def first_bytes(chunks: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Yields the chunks up to a total size."""
    for chunk in chunks:
        yield chunk[:size]
        size -= len(chunk)
        if size <= 0:
            return


def count_lines(text: bytes) -> int:
    """Counts line ends, of all three kinds."""
    carriage_returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
    return text.count(b"\n") + carriage_returns


def start_of_line(text: bytes, position: int, lowest: int = 0) -> int:
    """Returns the offset after the last whole line end before `position`, or else `lowest`."""
    if text[position - 1 : position + 1] == b"\r\n":
        position -= 1
    line_feed = text.rfind(b"\n", lowest, position)
    return max(line_feed + 1, text.rfind(b"\r", max(line_feed, lowest), position) + 1, lowest)


def _utf8_chunks(file: Path, encoding: str) -> Iterator[bytes]:
    """Yields the file in UTF-8. Raises UnicodeError if it is not in its encoding."""
    decoder = codecs.getincrementaldecoder(encoding)()
    with file.open("rb") as stream:
        if encoding == "utf-8" and stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            stream.seek(0)
        while chunk := stream.read(CHUNK_BYTES):
            if encoding != "utf-8":
                chunk = decoder.decode(chunk).encode()
            elif not chunk.isascii() or decoder.getstate()[0]:
                decoder.decode(chunk)
            if b"\0" in chunk:
                raise UnreadableFileError(HOLDS_NUL_BYTES)
            yield chunk
    yield decoder.decode(b"", final=True).encode()


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    unfinished = b""
    for chunk in chunks:
        if unfinished.endswith(b"\r"):
            chunk, unfinished = unfinished + chunk, b""
        # A carriage return at the very end may be half of a line end.
        if end := start_of_line(chunk, len(chunk) - chunk.endswith(b"\r")):
            yield b"".join([unfinished, memoryview(chunk)[:end]])
            unfinished = b""
        unfinished += chunk[end:]
        if len(unfinished) > _KEPT_OF_A_LONG_LINE:
            unfinished = unfinished[:_KEPT_OF_A_LONG_LINE] + (b"\r" if unfinished.endswith(b"\r") else b"")
    if unfinished := unfinished.removesuffix(b"\x1a"):  # with which DOS ends a file
        yield unfinished + b"\n"
