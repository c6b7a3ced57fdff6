"""Reads XML, in which each row is an element."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from lakezone.contracts.contract import Contract
from lakezone.processing.database import Database
from lakezone.processing.errors import UnreadableFileError

from .field_names import FieldMatcher, RowFaultError, rows_at_advice
from .field_spool import FieldSpool, batch_bytes, batch_rows
from .limits import MAX_ROW_BYTES, MIB, ROW_TOO_LONG
from .rows import FileRows
from .xml_document import Element, RowFinder, XmlDocument, local_name
from .xml_parser import XmlRowParser

MAX_XML_BYTES = 1024 * MIB  # what the temporary disk of the default job can take

_MOST_ELEMENTS_SEARCHED = 5000
_FAULT = -1  # where a row's fault is kept among its values


def read_xml(database: Database, file: Path, contract: Contract, scratch: Path) -> Iterator[FileRows]:
    """Reads an XML document, which must be well-formed as a whole. A row's place is its number."""
    if file.stat().st_size > MAX_XML_BYTES:
        raise UnreadableFileError(f"one XML document may hold {MAX_XML_BYTES // MIB:,} MiB: split it")
    matcher = FieldMatcher(contract, "an element or attribute")
    parser = XmlRowParser(matcher)
    width = len(contract.properties)
    most_rows, most_bytes = batch_rows(width), batch_bytes(width)
    rows: list[dict[int, str | None]] = []
    texts: list[bytes] = []
    count = size = 0

    def write_batch() -> None:
        columns = [pyarrow.array([row.get(index) for row in rows], pyarrow.string()) for index in range(_FAULT, width)]
        spool.write(columns, [pyarrow.array(range(count - len(rows) + 1, count + 1)), pyarrow.array(texts, "string")])
        rows.clear()
        texts.clear()

    with FieldSpool(matcher, scratch, [pyarrow.int64(), pyarrow.string()]) as spool:
        for element, is_too_long in _row_elements(file, contract, parser):
            text = etree.tostring(element, encoding="utf-8", with_tail=False)
            try:
                if is_too_long or len(text) > MAX_ROW_BYTES:
                    raise RowFaultError(ROW_TOO_LONG)
                rows.append(parser.values(element))
            except RowFaultError as fault:
                rows.append({_FAULT: str(fault)})
            texts.append(text)
            count += 1
            size += len(text)
            if size > most_bytes or len(rows) >= most_rows:
                write_batch()
                size = 0
        if rows:
            write_batch()
    yield spool.file_rows(database, spool.origins, "application/xml", "row")


def _row_elements(file: Path, contract: Contract, parser: XmlRowParser) -> Iterator[tuple[Element, bool]]:
    """Yields the elements at `rowsAt`. With no setting they are the root's children, which must be of one kind."""
    document = XmlDocument(file, contract.file_format.encoding)
    root = document.start()
    rows_at = contract.file_format.rows_at
    likely_row = _likely_row(root, parser)
    advice = rows_at_advice(None if likely_row is None else _path_of(likely_row))
    if rows_at:
        path = _parse_path(rows_at, local_name(root))
    elif likely_row is not None and likely_row.getparent() is not root:
        raise UnreadableFileError(f"its rows are not the children of its root element: {advice}")
    elif len(root):
        path = [local_name(root), local_name(root[0])]
    elif (root.text or "").strip():
        raise UnreadableFileError("its root element holds text, and no rows")
    else:
        path = [local_name(root), ""]

    finder = RowFinder(path)
    has_rows = False
    for row in finder.rows(document, root.tag):
        if finder.has_found_others and not rows_at:
            break
        has_rows = True
        yield row
    if finder.has_found_others and not rows_at:
        raise UnreadableFileError(f"its root element holds several kinds of element: {advice}")
    if not has_rows and (finder.has_found_others or not finder.has_found_parent):
        raise UnreadableFileError(f"it has no element at {rows_at!r}, which rowsAt names: {advice}")


def _parse_path(rows_at: str, root_name: str) -> list[str]:
    """Reads a path with slashes or with dots, which may leave out the root. Prefixes of namespaces don't count."""
    steps = [step.rpartition(":")[2].strip() for step in rows_at.split("/" if "/" in rows_at else ".") if step]
    return steps if steps[:1] == [root_name] else [root_name, *steps]


def _likely_row(root: Element, parser: XmlRowParser) -> Element | None:
    """Returns the element with the most of the contract's columns. Among equals, the root's own child comes first."""
    elements = [element for element, _ in zip(root.iter(), range(_MOST_ELEMENTS_SEARCHED), strict=False)]
    best = max(elements, key=lambda element: (parser.count_known(element), element.getparent() is root))
    return best if parser.count_known(best) else None


def _path_of(element: Element) -> str:
    return "/".join(reversed([local_name(element), *map(local_name, element.iterancestors())]))
