"""The sample orders, saved in each of the ways that people and programs save them."""

import csv
import io
import json
import zipfile

import fastavro
import xlsxwriter

from tests.processing.helpers import CLEAN_CSV, HEADER, capture_file

TABLE = list(csv.reader(io.StringIO(CLEAN_CSV)))
OBJECTS = [{key: value or None for key, value in zip(TABLE[0], row, strict=True)} for row in TABLE[1:]]
TWO_STRINGS = ("name: a, logicalType: string", "name: b, logicalType: string")


def csv_text(rows=TABLE, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def xlsx(*rows, edit=None, sheets=None, **options):
    """Returns a workbook with these rows in its first sheet, then `sheets`. `edit` gets the first, to add more."""
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "in_memory": True, **options}
    with xlsxwriter.Workbook(stream := io.BytesIO(), options) as workbook:
        for name, content in {"First": rows, **(sheets or {})}.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(content):
                sheet.write_row(index, 0, row)
        if edit:
            edit(workbook.worksheets()[0])
    return stream.getvalue()


def avro(fields, records, **options):
    """Returns a plain Avro file. `fields` has each field's type by its name."""
    schema = {"type": "record", "name": "Row", "fields": [{"name": name, "type": fields[name]} for name in fields]}
    fastavro.writer(stream := io.BytesIO(), schema, records, sync_marker=bytes(range(16)), **options)
    return stream.getvalue()


SAME_ROWS = {
    "semicolons.csv": csv_text(delimiter=";"),
    "tabs.tsv": csv_text(delimiter="\t"),
    "bom.csv": "\ufeff" + csv_text(quoting=csv.QUOTE_ALL),
    "mac.csv": CLEAN_CSV.replace("\n", "\r"),
    "mixed.csv": CLEAN_CSV.replace("\n", "\r\n", 2),
    "header.csv": CLEAN_CSV.replace(HEADER, HEADER.upper().replace("_", " ").replace(",", " ,")),
    "order.csv": csv_text([row[::-1] for row in TABLE]),
    "blank.csv": "\n" + CLEAN_CSV.replace("\n", "\n\n") + ",,,,,,\n  \n",
    "empty rows.csv": CLEAN_CSV + ",,,,,,\n\n\n",
    "title [1]*.csv": "Orders, January\nsep=,\n" + CLEAN_CSV.rstrip(),
    "trailing.csv": CLEAN_CSV.replace("\n", ",\n"),
    "padded.csv": CLEAN_CSV.replace(",", ", ").replace(",  ", ", "),
    "array.jsonl": json.dumps(OBJECTS, indent=2),
    "a.json": json.dumps(OBJECTS, indent=2),
    "b.json": "\ufeff" + json.dumps(OBJECTS),
    "stream.json": "\n".join(json.dumps(row, indent=1) for row in OBJECTS),
    "lines": "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "0.avro": capture_file(json.dumps(OBJECTS[0]).encode(), json.dumps(OBJECTS[1:]).encode()),
}
