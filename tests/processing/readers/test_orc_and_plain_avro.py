import io
import json
from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc

from tests.processing.readers.sample_files import avro

AT = datetime(2027, 1, 1, 10, 0, 0, 123456)
MICROSECONDS = 1_798_797_600_123_456
ADDRESS = {"type": "record", "name": "Address", "fields": [{"name": "city", "type": "string"}]}
CITY = "name: city, physicalName: address.city, logicalType: string"


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name, **more}


def orc_file(columns):
    orc.write_table(pa.table(columns), stream := io.BytesIO())
    return stream.getvalue()


def test_avro_keeps_each_logical_type_exactly(workdir):
    money = Decimal("12345678901234567890.123456789")
    columns = {  # Avro's type, the value written, the contract's type, and the value read
        "money": (logical("bytes", "decimal", precision=29, scale=9), money, "number", money),
        "day": (["null", logical("int", "date")], date.max, "date", date.max),
        "clock": (logical("int", "time-millis"), 1, "time", time(0, 0, 0, 1000)),
        "at": (logical("long", "timestamp-micros"), MICROSECONDS, "timestamp", AT),
        "nanos": (logical("long", "timestamp-nanos"), MICROSECONDS * 1000, "timestamp", AT),
        "local": (logical("long", "local-timestamp-micros"), MICROSECONDS, "timestamp", AT),
        "big": ("long", 2**63 - 1, "integer", 2**63 - 1),
        "small": ("float", 0.1, "number", Decimal("0.1")),
        "colour": ({"type": "enum", "name": "Colour", "symbols": ["red"]}, "red", "string", "red"),
        "either": (["null", "long", "string"], 'a "b"', "string", 'a "b"'),
        "tags": ({"type": "map", "values": ["long", "string"]}, {"a": 1, "b": "1"}, "object", '{"a":1,"b":"1"}'),
        "homes": ({"type": "array", "items": ADDRESS}, [{"city": "Oslo"}], "array", '[{"city":"Oslo"}]'),
    }
    fields = {name: column[0] for name, column in columns.items()} | {"address": ["null", "Address"]}
    row = {name: column[1] for name, column in columns.items()} | {"address": {"city": "Bodø"}}
    content = avro(fields, [row, row | {"nanos": MICROSECONDS * 1000 + 1}], codec="snappy")
    contract = workdir.contract(*(f"name: {name}, logicalType: {column[2]}" for name, column in columns.items()), CITY)

    outcome = workdir.process(content, contract)

    assert outcome.accepted == [(*(column[3] for column in columns.values()), "Bodø")]
    assert [(place, json.loads(text)["nanos"]) for place, text, _ in outcome.rejected] == [
        (2, "2027-01-01 10:00:00.123456001+00")
    ]


@pytest.mark.slow
@pytest.mark.parametrize("codec", ["null", "deflate", "zstandard", "bzip2", "xz"])
def test_avro_is_read_in_each_codec_and_across_blocks(workdir, codec):
    content = avro({"id": "long"}, ({"id": n} for n in range(3000)), codec=codec, sync_interval=100)

    assert workdir.process(content, workdir.contract("name: id, logicalType: integer")).accepted == [
        (n,) for n in range(3000)
    ]


@pytest.mark.slow
def test_avro_with_no_rows_or_a_recursive_record_is_read(workdir):
    fields = {"id": "long", "next": ["null", "Row"]}
    contract = workdir.contract("name: id, logicalType: integer", "name: next, logicalType: object")

    chained = workdir.process(avro(fields, [{"id": 1, "next": {"id": 2, "next": None}}]), contract)
    empty = workdir.process(avro(fields, []), contract)

    assert chained.accepted == [(1, '{"id":2,"next":null}')] and (empty.accepted, empty.causes) == ([], [])


def test_orc_is_checked_as_parquet_is(workdir):
    columns = {"n": [Decimal("1.50"), Decimal("-1.00")], "at": [AT, None], "address": [{"city": "Oslo"}, None]}
    contract = workdir.contract(
        "name: n, logicalType: number, logicalTypeOptions: {minimum: 0}",
        "name: at, logicalType: timestamp, logicalTypeOptions: {format: 'dd/MM/yyyy HH:mm'}",
        CITY,
        decimalSeparator=",",
    )

    outcome = workdir.process(orc_file(columns), contract)

    assert outcome.accepted == [(Decimal("1.5"), AT, "Oslo")] and [row[0] for row in outcome.rejected] == [2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (orc_file({"x": [datetime(9999, 12, 31)]}), "outside the years"),
        (orc_file({"x": pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])}), "uniontype"),
        (avro({"x": ["string", logical("int", "date")]}, [{"x": 1}]), "union of a logical type"),
        (avro({"x": "long"}, []).replace(b"\x08null", b"\x08lzma"), "compressed with lzma"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sound_file_that_is_not_read_is_not_called_damaged(workdir, content, cause):
    assert cause in workdir.process(content, workdir.contract("name: x, logicalType: string")).causes[0]
