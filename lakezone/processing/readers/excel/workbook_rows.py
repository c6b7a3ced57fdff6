"""Gives the rows of a workbook's sheet to DuckDB."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lakezone.contracts.contract import TEMPORAL_KINDS, Contract, FileFormat, Property
from lakezone.contracts.text_forms import EPOCH_FORMATS, date_format
from lakezone.processing.checks.casts import cast_sql
from lakezone.processing.database import Database, literal

from ..columns import column_set
from ..delimited.footer import UNDECLARED_FOOTER
from ..file_kinds import XLS, XLSB, XLSX, FileKind
from ..limits import MAX_ROW_BYTES
from ..rows import FileRows, pick_lines
from ..separate_process import call_separately
from .exported import ExportedSheet
from .totals import LastRows

_CONTENT_TYPES = {
    XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    XLSB: "application/vnd.ms-excel.sheet.binary.macroEnabled.12",
    XLS: "application/vnd.ms-excel",
}


def read_workbook(kind: FileKind, database: Database, file: Path, contract: Contract, scratch: Path) -> FileRows:
    """Returns a query for the rows of the one sheet that holds the dataset."""
    out = scratch / "sheet.csv"
    sheet: ExportedSheet = call_separately("Excel", "excel.export.export_sheet", file, kind.name, contract, out)

    def originals(indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        csv.field_size_limit(MAX_ROW_BYTES)
        with out.open(encoding="utf-8", newline="") as stream:
            for _, (number, _, *cells) in pick_lines(csv.reader(stream), indexes):
                yield int(number), json.dumps(cells, ensure_ascii=False)

    values = ""
    for index, column in enumerate(contract.properties):
        cell = f"c{sheet.positions[index]}" if index in sheet.positions else "NULL::VARCHAR"
        values += f", {_iso_text_sql(cell, column, contract.file_format)} AS v{index}"
    columns = {"number": "INTEGER", "fault": "VARCHAR"} | {f"c{n}": "VARCHAR" for n in range(len(sheet.names))}
    source = (
        f"read_csv({literal(out)}, auto_detect = false, header = false, delim = ',', quote = '\"', escape = '\"', "
        f"new_line = '\\r\\n', parallel = false, max_line_size = {5 * MAX_ROW_BYTES}, "
        f"buffer_size = {10 * MAX_ROW_BYTES}, hive_partitioning = false, columns = {columns})"
    )
    last_rows = LastRows(database, source, sheet, contract)
    last_rows.refuse_a_row_as_footer()
    fault = "fault"
    if total := last_rows.first_total():
        fault = f"CASE WHEN number >= {total} THEN {literal(UNDECLARED_FOOTER)} ELSE fault END"
    used = set(sheet.positions.values())
    ignored = [name for position, name in enumerate(sheet.names) if name.strip() and position not in used]
    return FileRows(
        f"SELECT {fault} AS fault{values} FROM {source}",
        originals,
        sheet.count,
        _CONTENT_TYPES[kind],
        typed_in_file=frozenset(i for i, column in enumerate(contract.properties) if column.kind in TEMPORAL_KINDS),
        place_unit="row",
        lines_above_header=sheet.rows_above_header,
        lines_in_footer=len(sheet.footer),
        sheets_ignored=len(sheet.other_sheets),
        ignored_columns=(*ignored, *(f"all of sheet {number}" for number in sheet.other_sheets)),
        column_set=column_set(sheet.names, contract),
    )


def _iso_text_sql(cell: str, column: Property, file_format: FileFormat) -> str:
    """Turns a date that was typed as text, in the declared format, into ISO: a column can mix those with real dates."""
    if column.kind not in TEMPORAL_KINDS or not column.format:
        return cell
    is_instant = column.format in EPOCH_FORMATS or "%z" in date_format(column.format, column.kind).strptime
    value = cast_sql(cell, replace(column, timezone="UTC"), file_format, False)
    offset = " || '+00'" if is_instant else ""
    return f"coalesce(({value})::VARCHAR{offset}, {cell})"
