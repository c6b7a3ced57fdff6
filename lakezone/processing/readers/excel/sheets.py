"""Finds the sheet that holds the dataset, and its header."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from lakezone.contracts.contract import Contract, normalized_name
from lakezone.processing.errors import UnreadableFileError

from ..columns import property_indexes
from .cells import plain_text

MAX_ROWS_ABOVE_HEADER = 50
MAX_CELLS = 20_000_000  # in the rectangle that a sheet's values span, all of which calamine keeps in memory
_FULL_SHEET_ROWS = 65_000  # a program that fills a sheet of xls, or of xlsx, may go on in the next with no header


@dataclass(frozen=True)
class SheetTop:
    """A sheet's first rows, as text, and the one among them that names most of the contract's columns."""

    number: int  # from 1. A sheet's name could say who it is about, so messages give this
    rows: list[list[str]]
    header_index: int
    columns_named: int
    width: int


def rows_of(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """Yields the rows from the sheet's first. Each starts at the first column that holds anything."""
    return sheet.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.start else iter(())


def choose_sheet(workbook: CalamineWorkbook, contract: Contract) -> tuple[CalamineSheet, SheetTop, tuple[int, ...]]:
    """Returns the sheet, its top, and the numbers of the other sheets with values that no setting left out."""
    best: tuple[CalamineSheet, SheetTop] | None = None
    tops: list[SheetTop] = []
    for number in _sheet_numbers(workbook, contract.file_format.sheet):
        sheet = _load_sheet(workbook, number)
        if sheet.start:
            tops.append(top := _read_top(number, sheet, contract))
            if not best or top.columns_named > best[1].columns_named:
                best = sheet, top
        del sheet  # before the next is loaded
    if not best:
        raise UnreadableFileError("the sheet is empty" if contract.file_format.sheet else "the workbook is empty")

    sheet, top = best
    has_header = contract.file_format.has_header
    if has_header and not top.columns_named:
        raise UnreadableFileError(
            f"no header: none of the first {MAX_ROWS_ABOVE_HEADER + 1} rows of a sheet names a column of the contract, "
            f"such as {contract.properties[0].source!r}. If it has no header, set header to false"
        )
    rivals = [
        other.number
        for other in tops
        if not has_header
        or other.columns_named * 2 > top.columns_named
        or (sheet.height >= _FULL_SHEET_ROWS and other.width == top.width)
    ]
    if len(rivals) > 1:
        raise UnreadableFileError(
            f"sheets {', '.join(map(str, rivals[:10]))} could each hold the rows: name one in the contract's custom "
            "property sheet, or send each in a file of its own"
        )
    if sheet.height * sheet.width > MAX_CELLS:
        raise _too_many_cells(top.number)
    return sheet, top, tuple(other.number for other in tops if other is not top)


def _load_sheet(workbook: CalamineWorkbook, number: int) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_index(number - 1, load_merged_cells=True)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise _too_many_cells(number) from None
        raise


def _too_many_cells(number: int) -> UnreadableFileError:
    return UnreadableFileError(
        f"the values of sheet {number} span more than the limit of {MAX_CELLS:,} cells: "
        "clear any stray cell far from the rest, or send it as CSV"
    )


def _sheet_numbers(workbook: CalamineWorkbook, wanted: str | None) -> list[int]:
    sheets = enumerate(workbook.sheets_metadata, 1)
    names = {number: sheet.name for number, sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet}
    if wanted is None:
        return list(names)
    exact = [number for number, name in names.items() if name == wanted]
    if found := exact or [number for number, name in names.items() if normalized_name(name) == normalized_name(wanted)]:
        return found
    raise UnreadableFileError(f"it has no sheet named {wanted!r}, which the contract's custom property sheet asks for")


def _read_top(number: int, sheet: CalamineSheet, contract: Contract) -> SheetTop:
    rows = [list(map(plain_text, row)) for row in islice(rows_of(sheet), MAX_ROWS_ABOVE_HEADER + 1)]
    indexes = property_indexes(contract)
    counts = [len({indexes[name] for name in map(normalized_name, row) if name in indexes}) for row in rows]
    return SheetTop(number, rows, counts.index(max(counts)), max(counts), sheet.width)
