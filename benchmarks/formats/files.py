"""Writes the orders in each format, and reads each as one would by hand: with DuckDB, or else with its own library."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import fastavro
import pyarrow
import pyarrow.orc
from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]
from python_calamine import CalamineWorkbook

from tests.processing.helpers import capture_file

_AVRO_TYPES: dict[str, Any] = {
    "int64": "long",
    "string": "string",
    "date32[day]": {"type": "int", "logicalType": "date"},
    "decimal128(12, 2)": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2},
}


@dataclass(frozen=True)
class Format:
    suffix: str
    write: Callable[[pyarrow.Table, Path], object]
    read: Callable[[Path, list[str]], str | pyarrow.Table]  # gives SQL for the rows, or the rows themselves
    is_typed: bool = False
    rows_at: str | None = None
    odd_rows_per_thousand: int = 0  # which lakezone rejects, and the hand-written query skips
    most_rows: int = 1_000_000  # for the formats that are slow to write


def _copy(options: str) -> Callable[[pyarrow.Table, Path], object]:
    return lambda rows, file: duckdb.from_arrow(rows).query("orders", f"COPY orders TO '{file}' ({options})")


def _csv_with(edit: Callable[[bytes], bytes]) -> Callable[[pyarrow.Table, Path], object]:
    """Writes a CSV file in which one good line in a thousand is edited."""

    def write(rows: pyarrow.Table, file: Path) -> None:
        _copy("FORMAT csv")(rows, file)
        lines = file.read_bytes().split(b"\n")
        lines[7:-1:1000] = map(edit, lines[7:-1:1000])
        file.write_bytes(b"\n".join(lines))

    return write


def _broken_over_two_lines(line: bytes) -> bytes:
    key, customer, rest = line.split(b",", 2)
    return b",".join([key, b'"' + customer.replace(b" ", b"\n") + b'"', rest])


def _write_envelope(rows: pyarrow.Table, file: Path) -> None:
    _copy("FORMAT json, ARRAY true")(rows, file)
    file.write_bytes(b'{"page": 1, "data": ' + file.read_bytes() + b"}")


def _write_xml(rows: pyarrow.Table, file: Path) -> None:
    template = "<order>" + "".join(f"<{name}>{{{name}}}</{name}>" for name in rows.column_names) + "</order>\n"
    file.write_text(f"<orders>\n{''.join(map(template.format_map, rows.to_pylist()))}</orders>")


def _write_avro(rows: pyarrow.Table, file: Path) -> None:
    fields = [{"name": field.name, "type": _AVRO_TYPES[str(field.type)]} for field in rows.schema]
    with file.open("wb") as stream:
        fastavro.writer(stream, {"type": "record", "name": "order", "fields": fields}, rows.to_pylist())


def _write_capture(rows: pyarrow.Table, file: Path) -> None:
    file.write_bytes(capture_file(*(json.dumps(row).encode() for row in rows.to_pylist())))


def _write_workbook(rows: pyarrow.Table, file: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([rows.column_names, *(row.values() for row in rows.to_pylist())]):
            sheet.write_row(number, 0, row)


def _as_text(names: list[str]) -> dict[str, str]:
    return dict.fromkeys(names, "VARCHAR")


def _read_csv(options: str = "") -> Callable[[Path, list[str]], str]:
    return lambda file, _: f"read_csv('{file}', all_varchar = true, header = true{options})"


def _read_json(file: Path, names: list[str]) -> str:
    return f"read_json('{file}', columns = {_as_text(names)})"


def _read_envelope(file: Path, names: list[str]) -> str:
    rows_type = f"STRUCT({', '.join(f'{name} VARCHAR' for name in names)})[]"
    document = (
        f"read_json('{file}', columns = {{data: '{rows_type}'}}, maximum_object_size = {file.stat().st_size + 1})"
    )
    return f"(SELECT unnest(data, recursive := true) FROM {document})"


def _read_xml(file: Path, names: list[str]) -> pyarrow.Table:
    rows = []
    for _, order in etree.iterparse(str(file), tag="order"):
        rows.append([cell.text for cell in order])
        order.clear()
    return pyarrow.table(list(zip(*rows, strict=True)), names=names)


def _read_avro(file: Path, _: list[str]) -> pyarrow.Table:
    with file.open("rb") as stream:
        return pyarrow.Table.from_pylist(list(fastavro.reader(stream)))


def _read_capture(file: Path, names: list[str]) -> str:
    lines = file.with_suffix(".bodies")
    with file.open("rb") as stream:
        events: Any = fastavro.reader(stream)
        lines.write_bytes(b"\n".join(event["Body"] for event in events))
    return _read_json(lines, names)


def _read_workbook(file: Path, names: list[str]) -> pyarrow.Table:
    _, *rows = CalamineWorkbook.from_path(file).get_sheet_by_index(0).to_python()
    return pyarrow.table(list(zip(*rows, strict=True)), names=names)


FORMATS = {
    "csv": Format("csv", _copy("FORMAT csv"), _read_csv()),
    "csv-blank": Format("csv", _csv_with(lambda line: line + b"\n"), _read_csv()),
    "csv-ragged": Format(
        "csv", _csv_with(lambda line: line + b",more"), _read_csv(", ignore_errors = true"), odd_rows_per_thousand=1
    ),
    "csv-multiline": Format("csv", _csv_with(_broken_over_two_lines), _read_csv()),
    "jsonl": Format("jsonl", _copy("FORMAT json"), _read_json),
    "json": Format("json", _copy("FORMAT json, ARRAY true"), _read_json),
    "json-envelope": Format("json", _write_envelope, _read_envelope, rows_at="data"),
    "capture": Format("avro", _write_capture, _read_capture, most_rows=200_000),
    "xml": Format("xml", _write_xml, _read_xml, most_rows=200_000),
    "parquet": Format("parquet", _copy("FORMAT parquet"), lambda file, _: f"'{file}'", is_typed=True),
    "orc": Format("orc", pyarrow.orc.write_table, lambda file, _: pyarrow.orc.read_table(file), is_typed=True),
    "avro": Format("avro", _write_avro, _read_avro, is_typed=True, most_rows=200_000),
    "xlsx": Format("xlsx", _write_workbook, _read_workbook, is_typed=True, most_rows=100_000),
}
