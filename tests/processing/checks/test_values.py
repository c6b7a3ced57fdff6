"""No value changes silently, and each rule holds."""

from datetime import date, datetime, time
from decimal import Decimal

import pytest

from tests.processing.readers.sample_files import csv_text


def logical_type(kind, text=""):
    return f"logicalType: {kind}" + (f", logicalTypeOptions: {{{text}}}" if text else "")


CASES = [
    (
        logical_type("integer"),
        {"7": 7, " -12 ": -12, "3.0": 3, "1e+05": 100_000, "1.5E7": 15_000_000, "0E-18": 0},
        ["1.5", "0x10", "1.25e1", "1.23E+11", "4E+11", "1e+16", "1_0", "1.000", "9" * 19, "true"],
    ),
    (logical_type("date", "format: dd/MM/yyyy"), {"01/02/0001": date(1, 2, 1)}, ["01/02/0000"]),
    (logical_type("time", "format: 'h:mm a'"), {"1:05\u202fPM": time(13, 5), "1:05 AM": time(1, 5)}, ["1:05PM"]),
    (logical_type("integer", "format: u8, multipleOf: 5"), {"255": 255, "0": 0}, ["260", "-5", "7"]),
    (logical_type("integer", "exclusiveMinimum: 0, maximum: 9"), {"1": 1, "9": 9}, ["0", "10"]),
    (
        logical_type("number"),
        {
            text: Decimal(text)
            for text in (
                "0.1",
                "-.5",
                "1e-05",
                "-1.2345E+3",
                "1.000000001e0",
                "1e+05",
                "1.0E7",
                "0E-18",
                "1e+005",
                "12345678901234567890.123456789",
                "999999999.999999999",
            )
        },
        ["0.1234567891", "1,5", "NaN", "1.23E+15", "1e-10", "1ex", ".", "-", "1" * 30],
    ),
    (logical_type("number") + ", physicalType: 'decimal(4,2)'", {"99.990": Decimal("99.99")}, ["1.005", "100"]),
    (
        logical_type("number", "minimum: 0.1") + ", physicalType: double",
        {"1e3": 1e3, "0.1": 0.1},
        ["inf", "1e999", "0"],
    ),
    (logical_type("boolean"), {"TRUE": True, "no": False, "1": True}, ["2", "maybe"]),
    (
        logical_type("date", "minimum: 0001-01-01"),
        dict.fromkeys(["2028-02-29", "2028-02-29T00:00:00", "2028-02-29 00:00:00.0000000"], date(2028, 2, 29)),
        [
            "epoch",
            "infinity",
            "2027-02-29",
            "01/02/2027",
            "2027-01-01 10:00:00",
            "0000-01-01",
            "-027-01-01",
            "1-1-1-1-11",
            "27-1-01-01",
        ],
    ),
    (
        logical_type("date", "format: dd/MM/yyyy, maximum: 31/12/2027"),
        {"01/02/2027": date(2027, 2, 1)},
        ["2027-02-01", "01/02/27", "31/02/2027", "01/01/2028"],
    ),
    (
        logical_type("timestamp"),
        dict.fromkeys(
            [
                "2027-01-01T10:00:00",
                "2027-01-01 10:00",
                "2027-01-01T12:00+02:00",
                "2027-01-01T10:00:00.0000000Z",
                "2027-01-01 10:00:00.0000000 +00:00",
                "2027-01-01 10:00:00 UTC",
                "2027-01-01 11:00 +01:00",
            ],
            datetime(2027, 1, 1, 10),
        ),
        ["2027-01-01", "2027-01-01T10:00:00.1234567", "2027-01-01T24:00:00", "now"],
    ),
    (
        logical_type("timestamp", "defaultTimezone: Europe/Paris, minimum: '2027-07-01 12:00:00'"),
        {"2027-07-01 12:00:00": datetime(2027, 7, 1, 10)},
        ["2027-07-01 11:59:59", "2028-03-26 02:30:00"],
    ),
    (
        logical_type("timestamp", "format: \"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\""),
        {"2027-01-01T10:00:00.120Z": datetime(2027, 1, 1, 10, 0, 0, 120000)},
        ["2027-01-01T10:00:00.120"],
    ),
    (
        logical_type("timestamp", "timezone: true"),
        {"2027-01-01T10:00:00-0130": datetime(2027, 1, 1, 11, 30)},
        ["2027-01-01 10:00"],
    ),
    (logical_type("time", "format: 'h:mm a'"), {"1:05 PM": time(13, 5)}, ["13:05"]),
    (
        logical_type("date", "format: M/d/yy"),
        {"11/6/18": date(2018, 11, 6), "2/29/96": date(2096, 2, 29)},
        ["1/1/2018"],
    ),
    (logical_type("date", "format: yyMMdd"), {"690102": date(2069, 1, 2)}, ["20690102"]),
    (
        logical_type("timestamp", "format: 'EEE, dd MMM yy HH:mm:ss.SSSSSSS z'"),
        {"Fri, 01 Jan 27 10:00:00.1234560 GMT": datetime(2027, 1, 1, 10, 0, 0, 123456)},
        ["Fri, 01 Jan 27 10:00:00.1234567 GMT", "Fri, 01 Jan 27 10:00:00.1234560 CET"],
    ),
    (
        logical_type("timestamp", "format: epoch_seconds, defaultTimezone: Asia/Tokyo"),
        {"1798761600": datetime(2027, 1, 1), "-0.5": datetime(1969, 12, 31, 23, 59, 59, 500000)},
        ["1798761600000", "9" * 18, "1.0000001", "2027-01-01"],
    ),
    (
        logical_type("timestamp", "format: epoch_millis"),
        {"1798761600001.0": datetime(2027, 1, 1, 0, 0, 0, 1000)},
        ["1e3"],
    ),
    (logical_type("time"), {"13:05": time(13, 5)}, ["25:00", "13:05+02"]),
    (logical_type("string"), {text: text for text in ("007", " a ", "NULL", "NA", "1e3")}, []),
    (logical_type("string", "minLength: 2") + ", physicalType: varchar(3)", {"ééé": "ééé"}, ["a", "abcd"]),
    (logical_type("string", "format: email"), {"a@example.com": "a@example.com"}, ["a@b"]),
    (logical_type("string", r"pattern: '^\p{L}+''s$'"), {"é's": "é's"}, ["1's"]),
    (logical_type("string") + ', enum: [{value: 007}, {value: "x\') OR true --"}]', {"007": "007"}, ["7", "x"]),
    (logical_type("string") + f", enum: {[{'value': value} for value in 'abcdef']}", {"f": "f", "": None}, ["F", "g"]),
    (logical_type("integer") + f", enum: {[{'value': value} for value in range(9)]}", {"08": 8, "": None}, ["9"]),
    (
        logical_type("string")
        + ", quality: [{metric: missingValues, arguments: {missingValues: [null, n/a]}, mustBe: 0}]",
        {"a": "a"},
        ["", "n/a"],
    ),
    (logical_type("array"), {"[1.10]": "[1.10]"}, ["{}", "[1"]),
]


@pytest.mark.parametrize(("rules", "good", "bad"), CASES)
def test_a_value_is_kept_exactly_or_rejected(workdir, rules, good, bad):
    contract = workdir.contract("name: n, logicalType: integer", f"name: v, {rules}")
    lines = [f"{n}|{value}" for n, value in enumerate([*good, *bad])]

    outcome = workdir.process("\n".join(["n|v", *lines]), contract)

    assert [value for _, value in outcome.accepted] == list(good.values())
    assert [text for _, text, _ in outcome.rejected] == lines[len(good) :]
    blamed = [{reason.partition(": ")[0] for reason in reasons} for *_, reasons in outcome.rejected]
    assert blamed == [{"v"}] * len(bad)


@pytest.mark.parametrize(
    ("settings", "rules", "good", "bad"),
    [
        (
            {"thousandsSeparator": ","},
            logical_type("number"),
            {"1,234.5": Decimal("1234.5"), "-12,34,567": -1234567, "1234": 1234},
            ["1,23", "0,123", ",123", "1,2345", "1.234,567"],
        ),
        ({"thousandsSeparator": ".", "decimalSeparator": ","}, logical_type("integer"), {"1.234,00": 1234}, ["1.23"]),
        ({"thousandsSeparator": " "}, logical_type("integer"), {"1 234": 1234, "5\u202f678": 5678}, ["12 34"]),
        (
            {"subMicroseconds": "truncate"},
            logical_type("timestamp"),
            {"9999-12-31 23:59:59.9999999": datetime.max, "2027-01-01T10:00:00.000000999Z": datetime(2027, 1, 1, 10)},
            ["2027-01-01T10:00:00."],
        ),
        (
            {"nullValues": ["NA"]},
            logical_type("string") + ", customProperties: [{property: nullValues, value: ['-']}]",
            {"NA": "NA", "-": None},
            [],
        ),
    ],
)
def test_a_setting_says_how_values_are_written(workdir, settings, rules, good, bad):
    contract = workdir.contract("name: n, logicalType: integer", f"name: v, {rules}", **settings)

    outcome = workdir.process("\n".join(["n|v", *(f"1|{value}" for value in [*good, *bad])]), contract)

    assert [value for _, value in outcome.accepted] == list(good.values())
    assert len(outcome.rejected) == len(bad)


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("number", "0.1234567890123456789", "digits after the point: set physicalType: double"),
        ("number", "1e-30", "digits after the point"),
        ("number", "1" * 30, "digits before the point"),
        ("number", "1.23E+15", "as spreadsheets write long numbers"),
        ("number", "1,5", "see decimalSeparator"),
        ("integer", "1,234", "set thousandsSeparator"),
        ("timestamp", "2027-01-02T14:02:47.1696724Z", "set subMicroseconds: truncate"),
        ("timestamp", "1798761600", "epoch_seconds"),
        ("date", "2027-01-02 10:00:00", "set logicalType: timestamp"),
    ],
)
def test_a_reason_names_the_cause_and_the_setting(workdir, kind, value, words):
    outcome = workdir.process(
        f"n|v\n1|{value}\n", workdir.contract("name: n, logicalType: integer", f"name: v, logicalType: {kind}")
    )

    ((_, _, (reason,)),) = outcome.rejected
    assert words in reason


def test_only_strict_json_is_an_object(workdir):
    good = ['{"nan": "inf, ]", "q": "\\"NaN"}', '\t{"a": [true, null]}']
    bad = ['{"a": NaN}', '{"a": [-Infinity]}', '{"a": 1,\n}', "[]", "{"]

    outcome = workdir.process(csv_text([["o"], *zip(good + bad)]), workdir.contract("name: o, logicalType: object"))

    assert outcome.accepted == list(zip(good)) and len(outcome.rejected) == len(bad)


def test_a_timestamp_that_its_zone_moves_out_of_the_calendar_is_rejected(workdir):
    contract = workdir.contract("name: t, logicalType: timestamp, logicalTypeOptions: {defaultTimezone: Europe/Berlin}")

    outcome = workdir.process("t\n0001-01-01 00:00:00\n9999-12-31 23:00:00-02:00\n9999-12-31 23:00:00\n", contract)

    assert [row[2] for row in outcome.rejected] == [["t: is outside the years 1 to 9999 in UTC"]] * 2
