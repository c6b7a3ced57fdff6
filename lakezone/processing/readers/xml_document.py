"""Parses XML a piece at a time, and lets go of each element once it has been read."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from lakezone.processing.errors import UnreadableFileError

from .limits import MAX_ROW_BYTES, MIB

Element = Any  # of lxml, which has no type annotations

_PIECE_CHARACTERS = 64 * 1024
_MOST_BYTES_BETWEEN_ELEMENTS = 16 * MIB  # the parser holds all of a comment or a tag until it ends
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]{1,40})["']""")
_CODEC_BY_START = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}


def local_name(element: Element) -> str:
    """Returns an element's name without its namespace."""
    return element.tag.rpartition("}")[2]


class XmlDocument:
    """An XML file. Its parser expands no entity, loads no DTD and opens nothing else."""

    def __init__(self, file: Path, default_encoding: str) -> None:
        self._file = file
        self._codec = _codec_of(file, default_encoding)

    def start(self) -> Element:
        """Returns the root with the first part of the document, which is enough to see how it is laid out."""
        root, size = None, 0
        for root, size in self.growing_root(None):
            if root is not None and size > _PIECE_CHARACTERS:
                break
        return root

    def growing_root(self, root_tag: str | None) -> Iterator[tuple[Element | None, int]]:
        """Yields the root and the bytes read so far, after each piece. Given the root's tag, it is quicker."""
        parser = etree.XMLPullParser(
            events=("start",),
            tag=root_tag,
            encoding="utf-8",
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
        )
        root = newest_element = None
        size = size_at_newest = 0
        try:
            for piece in self._pieces():
                if piece:
                    parser.feed(piece)
                else:
                    parser.close()
                for entry in parser.feed_error_log.filter_from_fatals():  # lxml raises none for an unknown entity
                    raise etree.XMLSyntaxError("", entry.type, entry.line, entry.column)
                size += len(piece)
                for _, element in parser.read_events():
                    if root is None:
                        root = element
                        _refuse_a_doctype(root)
                if (element := _last_descendant(root)) is not newest_element:
                    newest_element, size_at_newest = element, size
                elif size - size_at_newest > _MOST_BYTES_BETWEEN_ELEMENTS:
                    raise UnreadableFileError(
                        f"its XML has no new element for {_MOST_BYTES_BETWEEN_ELEMENTS // MIB} MiB"
                    )
                yield root, size
        except etree.XMLSyntaxError as error:
            for _, element in parser.read_events():
                _refuse_a_doctype(element)
            raise _explained(error) from None

    def _pieces(self) -> Iterator[bytes]:
        """Yields the text in UTF-8, and at last an empty piece."""
        try:
            with self._file.open(encoding=self._codec, newline="") as stream:
                piece = stream.read(_PIECE_CHARACTERS)
                # Nothing may come before a declaration, but a template often leaves a blank line there.
                piece = re.sub(r"\A(\s+)(<\?xml\s[^>]*>)", r"\2\1", piece)
                while piece:
                    yield piece.encode()
                    piece = stream.read(_PIECE_CHARACTERS)
        except UnicodeError:
            encoding = self._codec.removesuffix("-sig").upper()
            raise UnreadableFileError(f"it is not {encoding} text: name its encoding in its XML declaration") from None
        yield b""


def _codec_of(file: Path, default_encoding: str) -> str:
    """Goes by a byte order mark, then by the XML declaration, and then by the contract."""
    with file.open("rb") as stream:
        start = stream.read(1024)
    for mark, codec in _CODEC_BY_START.items():
        if start.startswith(mark):
            return codec
    if not (declaration := _DECLARED_ENCODING.match(start)):
        return default_encoding
    name = declaration[1].decode()
    try:
        is_like_ascii = "<".encode(name).endswith(b"<") and len("<<".encode(name)) - len("<".encode(name)) == 1
    except (LookupError, ValueError):
        raise UnreadableFileError(f"it is XML in the encoding {name}, which is not supported: use UTF-8") from None
    return name if is_like_ascii else default_encoding  # .NET declares UTF-16 in a string that is then saved as UTF-8


def _refuse_a_doctype(element: Element) -> None:
    if element.getroottree().docinfo.doctype:
        raise UnreadableFileError(
            "it is XML with a DOCTYPE, whose entities and default values are never read: send it without one"
        )


def _explained(error: Any) -> Exception:
    """The parser's own message may quote the file, so only the kind of error and its place are kept."""
    kind = next((name for name, code in vars(etree.ErrorTypes).items() if code == error.code), "ERR_SYNTAX")
    if kind == "ERR_NO_MEMORY":
        return MemoryError()
    place = f"line {error.position[0]}, column {error.position[1]}"
    if kind == "ERR_RESOURCE_LIMIT":
        return UnreadableFileError(f"its XML is nested too deeply, or has too long a value, at {place}")
    return UnreadableFileError(
        f"it is not well-formed XML at {place}: {kind.rpartition('ERR_')[2].replace('_', ' ').lower()}"
    )


class RowFinder:
    """Takes the elements at a path out of a document as they are completed, and drops all else."""

    def __init__(self, path: list[str]) -> None:
        self._path = path  # of local names, from the root's
        self._open_row: Element | None = None
        self._open_row_start = 0
        self._long_row: Element | None = None
        self._size = 0
        self.has_found_parent = False  # the element that should hold the rows
        self.has_found_others = False  # elements of another name beside the rows

    def rows(self, document: XmlDocument, root_tag: str) -> Iterator[tuple[Element, bool]]:
        """Yields each row, and whether it was too long to be kept whole. It is only valid until the next is taken."""
        root = None
        for root, self._size in document.growing_root(root_tag):
            if root is not None:
                yield from self._take(root, level=0, is_open=True)
        yield from self._take(root, level=0, is_open=False)

    def _take(self, element: Element, level: int, is_open: bool) -> Iterator[tuple[Element, bool]]:
        """Handles an element on the path. The parser may still add to an open one, and to its last child."""
        if level == len(self._path) - 1:
            if is_open:
                self._watch_size(element)
            else:
                yield element, element is self._long_row
            return
        is_parent = level == len(self._path) - 2
        self.has_found_parent |= is_parent
        name, matching_tag = self._path[level + 1], None
        open_child = element[-1] if is_open and len(element) else None
        for child in element:
            tag = child.tag
            if tag == matching_tag or local_name(child) == name:
                matching_tag = tag
                if is_parent and child is not open_child:
                    yield child, child is self._long_row
                else:
                    yield from self._take(child, level + 1, child is open_child)
            else:
                self.has_found_others |= is_parent
                if child is open_child:
                    _drop_completed(child)
        if is_open:
            del element[:-1]

    def _watch_size(self, row: Element) -> None:
        if row is not self._open_row:
            self._open_row, self._open_row_start = row, self._size
        elif self._size - self._open_row_start > MAX_ROW_BYTES:
            self._long_row = row
            _drop_completed(row)


def _last_descendant(element: Element | None) -> Element | None:
    while element is not None and len(element):
        element = element[-1]
    return element


def _drop_completed(element: Element) -> None:
    while len(element):
        del element[:-1]
        element = element[-1]
