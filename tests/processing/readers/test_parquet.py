import io
import json
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet

from lakezone.processing.errors import ProcessingError
from lakezone.processing.readers import parquet_originals
from tests.processing.helpers import transform

TEN_O_CLOCK = 1_798_797_600 * 10**9  # 2027-01-01 in UTC, in nanoseconds
IN_BERLIN = "name: x, logicalType: timestamp, logicalTypeOptions: {{defaultTimezone: Europe/Berlin{}}}"


def parquet_file(values, kind, **options):
    table = pa.table({"id": range(len(values)), "x": pa.array(values, kind)})
    parquet.write_table(table, stream := io.BytesIO(), **options)
    return stream.getvalue()


def process(workdir, content, column):
    return workdir.process(content, workdir.contract("name: id, logicalType: integer", column), "a.parquet")


def test_parquet_is_checked_like_text_but_needs_no_declared_format(workdir):
    contract = workdir.contract(
        "name: i, logicalType: integer",
        "name: d, logicalType: date, logicalTypeOptions: {format: dd/MM/yyyy}",
        "name: n, logicalType: number",
        decimalSeparator=",",
    )
    rows = "SELECT unnest([2, 1.5])::DOUBLE AS I, TIMESTAMP '2027-02-01' AS d, 1e-7 AS n"
    duckdb.execute(f"COPY ({rows}) TO '{workdir.path}/made.parquet'")

    outcome = workdir.process((workdir.path / "made.parquet").read_bytes(), contract, "a.parquet")

    assert outcome.accepted == [(2, date(2027, 2, 1), Decimal("1e-7"))]
    assert [(place, json.loads(text)["I"]) for place, text, _ in outcome.rejected] == [(2, 1.5)]


@pytest.mark.parametrize("digits", [(40, 10), (76, 38)])
def test_a_decimal_of_over_38_digits_keeps_its_value_or_is_rejected_with_it(workdir, digits):
    values = [*map(Decimal, ("1.10", "-5", "0", "12345678901234567890.000000001")), None, Decimal("1e-10")]

    outcome = process(workdir, parquet_file(values, pa.decimal256(*digits)), "name: x, logicalType: number")

    assert outcome.accepted == list(enumerate(values[:-1]))
    assert [(place, Decimal(json.loads(text)["x"])) for place, text, _ in outcome.rejected] == [(6, values[-1])]


def test_text_from_arrow_stays_with_its_row_across_row_groups(workdir):
    values = list(map(Decimal, range(150_000)))

    content = parquet_file(values, pa.decimal256(40, 2), row_group_size=7001)

    assert process(workdir, content, "name: x, logicalType: integer").accepted == [(n, n) for n in range(150_000)]


@pytest.mark.parametrize(("zone", "int96"), [(None, False), ("Asia/Tokyo", False), (None, True)])
def test_nanoseconds_are_never_dropped(workdir, zone, int96):
    values = [TEN_O_CLOCK, TEN_O_CLOCK + 123_456_000, None, TEN_O_CLOCK + 123_456_700]
    content = parquet_file(values, pa.timestamp("ns", zone), use_deprecated_int96_timestamps=int96)

    outcome = process(workdir, content, "name: x, logicalType: timestamp")

    assert outcome.accepted == [(0, datetime(2027, 1, 1, 10)), (1, datetime(2027, 1, 1, 10, 0, 0, 123456)), (2, None)]
    ((_, text, (reason,)),) = outcome.rejected
    assert "10:00:00.1234567" in text and "microsecond" in reason


def test_int96_reaches_the_first_and_last_dates(workdir):
    values = [datetime.min, datetime(1969, 12, 31, 23, 59, 59, 1), datetime.max]
    content = parquet_file(values, pa.timestamp("us"), use_deprecated_int96_timestamps=True)

    assert process(workdir, content, "name: x, logicalType: timestamp").accepted == list(enumerate(values))


def test_the_contract_must_say_whether_int96_is_in_utc_or_in_its_default_zone(workdir):
    content = parquet_file([TEN_O_CLOCK], pa.timestamp("ns"), use_deprecated_int96_timestamps=True)

    assert "may be in UTC or in Europe/Berlin" in process(workdir, content, IN_BERLIN.format("")).causes[0]
    assert process(workdir, content, IN_BERLIN.format(", timezone: true")).accepted == [(0, datetime(2027, 1, 1, 10))]
    assert process(workdir, content, IN_BERLIN.format(", timezone: false")).accepted == [(0, datetime(2027, 1, 1, 9))]


def test_a_nested_value_that_would_lose_digits_rejects_the_file_unless_it_is_ignored(workdir):
    content = parquet_file([{"a": Decimal(1)}], pa.struct({"a": pa.decimal256(40, 2)}))
    only_ids = workdir.contract("name: id, logicalType: integer", extraColumns="ignore")

    assert "'x' nests a decimal of over 38" in process(workdir, content, "name: x, logicalType: object").causes[0]
    assert workdir.process(content, only_ids, "a.parquet").accepted == [(0,)]


@pytest.mark.parametrize(
    ("values", "kind", "logical", "kept", "reason"),
    [
        (["é".encode(), b"\xff"], pa.binary(), "string", "é", "x: holds bytes that are not UTF-8 text"),
        ([[1.5], [float("nan")]], pa.list_(pa.float64()), "array", "[1.5]", "x: is not a JSON array"),
    ],
)
def test_a_value_with_no_text_costs_only_its_row(workdir, values, kind, logical, kept, reason):
    outcome = process(workdir, parquet_file(values, kind), f"name: x, logicalType: {logical}")

    assert outcome.accepted == [(0, kept)] and [row[2] for row in outcome.rejected] == [[reason]]


def test_a_transform_refuses_an_input_that_would_lose_digits(workdir):
    file = workdir.write("a.parquet", parquet_file([Decimal("1.10")], pa.decimal256(40, 2)))

    with pytest.raises(ProcessingError, match="'x' of the input a holds a decimal of over 38"):
        transform("FROM a", {"a": str(file)}, workdir.out)


@pytest.mark.parametrize("logical", ["integer", "number", "number, physicalType: double"])
@pytest.mark.parametrize(("kind", "values"), [("float32", [123_456_792, -(2**40), 3]), ("float64", [2**62])])
def test_a_large_whole_float_keeps_every_digit(workdir, logical, kind, values):
    outcome = process(workdir, parquet_file(list(map(float, values)), kind), f"name: x, logicalType: {logical}")

    assert outcome.accepted == list(enumerate(values))


def test_a_decimal_with_no_whole_part_has_its_zero(workdir):
    content = parquet_file([Decimal(0), Decimal("-0.5")], pa.decimal128(2, 2))

    assert process(workdir, content, "name: x, logicalType: integer").accepted == [(0, 0)]
    assert process(workdir, content, "name: x, logicalType: string").accepted == [(0, "0.00"), (1, "-0.50")]


def test_bytes_are_text_written_as_the_contract_declares(workdir):
    contract = workdir.contract("name: x, logicalType: number", decimalSeparator=",", extraColumns="ignore")

    assert workdir.process(parquet_file([b"1.500", b"2,5"], pa.binary()), contract).accepted == [(Decimal("2.5"),)]


def test_columns_are_told_apart_by_place_whatever_their_names(workdir):
    wide, zoned = pa.array([Decimal("1.5")], pa.decimal256(50, 2)), pa.array([1], pa.timestamp("ns", "UTC"))
    columns = [pa.array([{"b": 1, "c": 2}]), wide, pa.array(["text"]), zoned, pa.ListArray.from_arrays([0, 1], wide)]
    parquet.write_table(pa.table(columns, names=["a", "a.b", "k", "k", "a.l"]), stream := io.BytesIO())

    def outcome(*properties):
        return workdir.process(stream.getvalue(), workdir.contract(*properties, extraColumns="ignore"))

    assert outcome("name: a.b, logicalType: number", "name: k, logicalType: string").accepted == [(1.5, "text")]
    assert "'a.l' nests" in outcome("name: a.l, logicalType: array").causes[0]


def test_a_page_that_fails_its_checksum_rejects_the_file(workdir):
    whole = parquet_file([1234567], pa.int64(), compression="none", write_page_checksum=True, write_statistics=False)
    flipped = whole.replace((1234567).to_bytes(8, "little"), (1234566).to_bytes(8, "little"))

    assert process(workdir, whole, "name: x, logicalType: integer").accepted == [(0, 1234567)]
    assert "checksum" in process(workdir, flipped, "name: x, logicalType: integer").causes[0]


def test_damage_in_an_ignored_column_stops_no_row(workdir):
    content = parquet_file(pa.array([b"\xff", b"a"]).view(pa.string()), pa.string(), write_statistics=False)
    contract = workdir.contract(
        "name: id, logicalType: integer, logicalTypeOptions: {maximum: 0}", extraColumns="ignore"
    )

    outcome = workdir.process(content, contract)

    assert outcome.accepted == [(0,)] and [row[:2] for row in outcome.rejected] == [(2, '{"id":1}')]


@pytest.mark.parametrize(
    ("kind", "around"),
    [
        (pa.struct({"n": pa.int8(), "at": pa.list_(pa.timestamp("ns"))}), lambda at: {"n": 1, "at": [None, at]}),
        (pa.map_(pa.string(), pa.timestamp("ns")), lambda at: {"at": at}),
    ],
)
def test_nested_int96_is_taken_unless_it_has_nanoseconds(workdir, kind, around):
    def outcome(at):
        content = parquet_file([around(at), None], kind, use_deprecated_int96_timestamps=True)
        return process(workdir, content, "name: x, logicalType: object")

    assert "10:00:00.000001" in outcome(TEN_O_CLOCK + 1000).accepted[0][1]
    assert "'x' nests an INT96 timestamp with nanoseconds" in outcome(TEN_O_CLOCK + 1001).causes[0]


NESTED = pa.struct({"city": pa.string(), "geo": pa.struct({"lat": pa.decimal256(40, 2)})})
IN_OSLO = [{"city": "Oslo", "geo": {"lat": Decimal("59.91")}}, None]
CITY = "name: city, physicalName: x.City, logicalType: string"
LATITUDE = "name: lat, physicalName: x.geo.lat, logicalType: number"


def test_a_dotted_name_reaches_into_a_struct_whose_other_fields_are_extra_columns(workdir):
    def outcome(*properties, **settings):
        contract = workdir.contract("name: id, logicalType: integer", *properties, **settings)
        return workdir.process(parquet_file(IN_OSLO, NESTED), contract)

    assert outcome(CITY, LATITUDE).accepted == [(0, "Oslo", Decimal("59.91")), (1, None, None)]
    assert "lacks ('x.geo')" in outcome(CITY).causes[0]
    assert outcome(CITY, extraColumns="ignore").accepted == [(0, "Oslo"), (1, None)]


def test_a_struct_may_be_kept_whole_beside_one_of_its_fields(workdir):
    content = parquet_file([{"city": "Oslo", "zip": 1}], pa.struct({"city": pa.string(), "zip": pa.int8()}))
    contract = workdir.contract("name: id, logicalType: integer", "name: x, logicalType: object", CITY)

    assert workdir.process(content, contract).accepted == [(0, '{"city":"Oslo","zip":1}', "Oslo")]


def test_integers_in_split_byte_streams_are_read(workdir):
    content = parquet_file([7, None], pa.int64(), use_byte_stream_split=True, use_dictionary=False)

    assert process(workdir, content, "name: x, logicalType: integer").accepted == [(0, 7), (1, None)]


@pytest.mark.parametrize("few_rows", [2, 100])
def test_rejected_rows_keep_their_place_whether_they_are_few_or_many(workdir, monkeypatch, few_rows):
    monkeypatch.setattr(parquet_originals, "_FEW_ROWS", few_rows)
    content = parquet_file(["bad" if n % 1000 == 7 else "1" for n in range(5000)], pa.string(), row_group_size=900)

    rejected = process(workdir, content, "name: x, logicalType: integer").rejected

    assert [(place, json.loads(text)["id"]) for place, text, _ in rejected] == [
        (n + 1, n) for n in range(7, 5000, 1000)
    ]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("logicalType: integer, logicalTypeOptions: {minimum: 0}", "[-1, 0, 2147483647]::INT[]"),
        ("logicalType: number, physicalType: 'decimal(6,3)'", "[-999.99, 0.01]::DECIMAL(5,2)[]"),
        ("logicalType: number, physicalType: double", "['nan', 'inf', '0.1', '1e22', '-1e-300']::DOUBLE[]"),
        ("logicalType: boolean, required: true", "[true, false]"),
        ("logicalType: date", "['infinity', '10000-01-01', '0001-12-31 (BC)', '0001-01-01', '9999-12-31']::DATE[]"),
        ("logicalType: timestamp", "['-infinity', '10000-01-01', '9999-12-31 23:59:59.999999']::TIMESTAMP[]"),
        ("logicalType: timestamp", "['infinity', '0001-01-01 00:00:00+01', '2027-01-01 10:00:00+02']::TIMESTAMPTZ[]"),
    ],
)
def test_a_value_that_needs_no_parsing_fares_as_its_text_does(workdir, column, values):
    rows = f"SELECT 1 AS id, unnest(list_append({values}, NULL)) AS x"
    outcomes = []
    for name, query in {"typed": rows, "text": f"SELECT id, x::VARCHAR AS x FROM ({rows})"}.items():
        duckdb.execute(f"COPY ({query}) TO '{workdir.path}/{name}.parquet'")
        outcome = process(workdir, (workdir.path / f"{name}.parquet").read_bytes(), f"name: x, {column}")
        outcomes.append((outcome.accepted, [place for place, _, _ in outcome.rejected]))

    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0]


@pytest.mark.parametrize("separator", [".", ","])
def test_a_number_that_stands_for_no_value_does_so_in_any_spelling(workdir, separator):
    column = "name: x, logicalType: number, customProperties: [{property: nullValues, value: [-999, -99.9, '000']}]"
    contract = workdir.contract("name: id, logicalType: integer", column, decimalSeparator=separator)
    files = {
        "a.parquet": parquet_file([-999.0, -99.9, 0.0], pa.float64()),
        "a.jsonl": '{"id":0,"x":-999.0}\n{"id":1,"x":-99.9}\n{"id":2,"x":0}',
        "a.csv": "id;x\n0;-999.00\n1;-99.9\n2;0\n".replace(".", separator),
    }

    for name, content in files.items():
        assert workdir.process(content, contract, name).accepted == [(0, None), (1, None), (2, 0)]


def test_a_float_is_no_text_key(workdir):
    outcome = process(workdir, parquet_file([1001.0], pa.float64()), "name: x, logicalType: string, primaryKey: true")

    assert "the key 'x' is a float" in outcome.causes[0]


def test_an_impossible_time_costs_only_its_file(workdir):
    outcome = process(workdir, parquet_file([-1], pa.time32("ms")), "name: x, logicalType: time")

    assert "negative or past midnight" in outcome.causes[0]
