"""Looks into the zip file that an xlsx workbook is, for what calamine doesn't check or tell."""

import posixpath
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from lakezone.processing.errors import UnreadableFileError

from ..limits import MIB

MAX_WORKBOOK_BYTES = 1024 * MIB  # unpacked
_CHUNK_BYTES, _OVERLAP_BYTES = 4 * MIB, 64 * 1024  # a formula has at most 8,192 characters
# A cell with a formula, and with a result that is absent, empty or 0. Its groups are its attributes and that 0.
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c\b([^<>]*+)>\s*+<(?:\w+:)?f\b[^<>]*+>(?:[^<]*+</(?:\w+:)?f>)?\s*+"
    rb"(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v>(0?)</(?:\w+:)?v>)?\s*+</(?:\w+:)?c>"
)
_FORMULA_END = re.compile(rb"f>(?<=[/:]f>)")

Position = tuple[int, int]  # a row and a column, from 0


def check_package(file: Path) -> dict[str, set[Position]]:
    """Verifies every part's checksum, and returns the formulas with no saved result, by their sheet's name."""
    with zipfile.ZipFile(file) as package:
        if sum(part.file_size for part in package.infolist()) > MAX_WORKBOOK_BYTES:
            raise UnreadableFileError(
                f"the workbook unpacks past the size limit of {MAX_WORKBOOK_BYTES // MIB:,} MiB: send it as CSV"
            )
        sheets, is_uncalculated = _read_sheet_list(package)
        formulas: dict[str, set[Position]] = {}
        for part in package.infolist():
            sheet, tail = sheets.get(_part_key(part.filename)), b""
            with package.open(part) as stream:
                while chunk := stream.read(_CHUNK_BYTES):  # the last read verifies the checksum
                    if sheet is not None:
                        formulas.setdefault(sheet, set()).update(_unsaved_formulas(tail + chunk, is_uncalculated))
                        tail = chunk[-_OVERLAP_BYTES:]
        return formulas


def _part_key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


def _read_sheet_list(package: zipfile.ZipFile) -> tuple[dict[str, str], bool]:
    """Returns each sheet's name by its part, and whether the workbook asks to be calculated when it is opened."""
    parts = {_part_key(name): name for name in package.namelist()}
    if "xl/workbook.xml" not in parts:  # xlsb, which only Excel writes
        return {}, False
    workbook = ElementTree.fromstring(package.read(parts["xl/workbook.xml"]))
    links = ElementTree.fromstring(package.read(parts["xl/_rels/workbook.xml.rels"]))
    targets = {link.get("Id"): posixpath.normpath(posixpath.join("xl", link.get("Target", ""))) for link in links}
    sheets = {
        _part_key(targets.get(value, "")): sheet.get("name", "")
        for sheet in workbook.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    return sheets, any(node.get("fullCalcOnLoad") in ("1", "true") for node in workbook.iterfind("{*}calcPr"))


def _unsaved_formulas(xml: bytes, is_uncalculated: bool) -> list[Position]:
    """A program that can't calculate saves no result, or saves 0 and asks Excel to calculate the workbook."""
    if not _FORMULA_END.search(xml):
        return []
    positions = []
    for attributes, zero in _FORMULA_CELL.findall(xml):
        is_a_result = zero or re.search(rb"""\bt=["']str""", attributes)  # which may be an empty text
        if is_a_result and not is_uncalculated:
            continue
        reference = re.search(rb"""\br=["']([A-Z]+)([0-9]+)""", attributes)
        if not reference:
            raise UnreadableFileError("it has formulas with no saved result: open and save the workbook in Excel")
        column = 0
        for letter in reference[1]:
            column = column * 26 + letter - ord("A") + 1
        positions.append((int(reference[2]) - 1, column - 1))
    return positions
