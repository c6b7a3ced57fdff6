import json
from decimal import Decimal

import pytest

from lakezone.processing.readers.field_names import UNNAMED_FIELDS
from lakezone.processing.readers.limits import MAX_ROW_BYTES
from tests.processing.readers.file_rows import read_rows
from tests.processing.readers.sample_files import TWO_STRINGS


def test_json_keeps_digits_and_accounts_for_each_line(workdir):
    contract = workdir.contract(
        "name: n, logicalType: number", "name: s, logicalType: string", "name: o, logicalType: object"
    )
    good = ['{"n": 12345678901234567890.123456789, "s": 1.10}', '{"N": 1e-7, "s": "", "o": {"k": [1.10, "é"]}}']
    bad = ['{"n": 1', "[1]", '{"n": 1, "n": 2}', '{"x": 1}', '{"s": {}}', '{"n": NaN}', '{"s": "\\ud800"}']

    outcome = workdir.process("\n".join(good + bad), contract, "a.jsonl")

    assert outcome.accepted == [
        (Decimal("12345678901234567890.123456789"), "1.10", None),
        (Decimal("1e-7"), "", '{"k":[1.10,"é"]}'),
    ]
    assert [row[:2] for row in outcome.rejected] == list(enumerate(bad, 3))


ID_AND_EMAIL = ("name: id, logicalType: integer", "name: email, logicalType: string, physicalName: customer.email")


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    ("rows_at", "document"),
    [
        ("value", '{"count": 2, "value": [{"a": 1.10}, {"b": "}, {"}], "next": {"value": [1]}}'),
        ("$.d.Results", '{"d": {"results": [{"a": 1.10}, {"b": "}, {"}]}}'),
        ("d.results", '{"d.results": [{"a": 1.10}, {"b": "}, {"}]}'),
        ("data", '{"data": [{"a": 1.10}]}\n{"data": []}\n{"data": {"b": "}, {"}}'),
        ("pages.rows", '[{"pages": [{"rows": [{"a": 1.10}]}, {"rows": [{"b": "}, {"}]}]}]'),
        ("$", '[{"a": 1.10}, {"b": "}, {"}]'),
    ],
)
def test_rows_at_finds_the_rows_in_an_envelope(workdir, rows_at, document):
    read = read_rows(workdir, "a.json", document, workdir.contract(*TWO_STRINGS, rowsAt=rows_at))

    assert read.rows == [(None, "1.10", None), (None, None, "}, {")]
    assert [text for _, text in read.originals] == ['{"a": 1.10}', '{"b": "}, {"}']


@pytest.mark.parametrize(
    ("settings", "document", "cause"),
    [
        ({}, '{"n": 1, "d": {"rows": [{"a": 1}]}}', "set rowsAt to the path of the rows, which seems to be 'd.rows'"),
        ({}, '{"rows": [\n{"a": 1}\n]}', "seems to be 'rows'"),
        ({"extraColumns": "ignore"}, '{"a": "batch", "rows": [{"a": 1, "b": 2}]}', "seems to be 'rows'"),
        ({}, '{"ann@example.com": [{"a": 1}]}', "set rowsAt to the path of the rows, or correct"),
        ({"rowsAt": "data"}, '{"rows": [{"a": 1}]}', "is missing: set rowsAt to the path of the rows, which seems"),
        ({}, '{"ann": {"a": 1}, "bob": {"a": 2}}', "set rowsAt to the path of the rows, or correct"),
        ({"rowsAt": "data"}, '[{"a": 1}]', "remove rowsAt"),
        ({"rowsAt": "data"}, '{"data": null, "errors": []}', "holds neither an array nor an object"),
        ({"rowsAt": "data"}, '{"data": [{"a": 1}], "data": []}', "is given twice"),
        ({"rowsAt": "data"}, '{"data": [{"a": 1}], "more": tru', "not valid JSON at line 1, column 30"),
        ({}, '[{"a": "é"},\n {"a": "é",},\n {"a": 3}]', "not valid JSON at line 2, column 12"),
    ],
)
def test_a_document_whose_rows_are_not_found_is_rejected_with_the_cause(workdir, settings, document, cause):
    assert cause in read_rows(workdir, "a.json", document, workdir.contract(*TWO_STRINGS, **settings)).cause


@pytest.mark.parametrize("extra", ["ignore", "reject"])
def test_lines_that_are_envelopes_are_rejected_and_not_read_as_empty_rows(workdir, extra):
    content = lines(*({key: [{"a": "1"}]} for key in ("ann", "data", "data")))

    read = read_rows(workdir, "a.json", content, workdir.contract(*TWO_STRINGS, extraColumns=extra))

    assert ["rowsAt" in fault for fault in read.faults] == [True] * 3
    assert "'data'" in read.faults[2] and "ann" not in str(read.faults)


def test_a_dotted_path_is_followed_and_a_key_with_a_dot_still_matches(workdir):
    content = lines(
        {"id": 1, "Customer": {"email": "a@example.com", "phone": "1"}, "tier": "gold"},
        {"id": 2, "customer.email": "b@example.com", "tier": "gold"},
        {"id": 3, "customer": None},
        {"id": 4, "customer": [{"email": "d@example.com"}]},
        {"id": 5, "customer": {"email": "e@example.com"}, "customer.email": "f@example.com"},
    )

    read = read_rows(workdir, "a.jsonl", content, workdir.contract(*ID_AND_EMAIL, extraColumns="ignore"))

    assert read.rows[:3] == [(None, "1", "a@example.com"), (None, "2", "b@example.com"), (None, "3", None)]
    assert read.faults == ["the row has an array where a dotted path needs an object", "email: is given twice"]
    assert (read.file.ignored_columns, read.file.column_set) == (("Customer.phone", "tier"), {"id", "email"})


def test_a_property_may_be_named_like_the_object_that_holds_its_value(workdir):
    contract = workdir.contract("name: customer, logicalType: string, physicalName: customer.name")

    assert read_rows(workdir, "a.jsonl", '{"customer": {"name": "Ann"}}', contract).rows == [(None, "Ann")]


def test_a_row_is_rejected_by_the_name_of_its_extra_key(workdir):
    outcome = workdir.process('{"a": 1, "tier": "gold"}', workdir.contract(*TWO_STRINGS), "a.jsonl")

    assert "lacks ('tier')" in outcome.rejected[0][2][0] and "tier" in json.dumps(outcome.record["reasons"])


@pytest.mark.parametrize("extra", ["ignore", "reject"])
@pytest.mark.parametrize(
    "keys",
    [["ann@example.com"] * 3, ["Ann 555 0100"] * 3, [f"Ann {chr(0x4E00 + n)}" for n in range(5)], ["Ann" * 50] * 3],
)
def test_a_key_that_may_be_data_is_never_named(workdir, extra, keys):
    content = lines(*({"a": 1, key: 2, "tier": 3} for key in keys))

    read = read_rows(workdir, "a.jsonl", content, workdir.contract(*TWO_STRINGS, extraColumns=extra))

    assert "ann" not in str(read.faults).lower() and len(read.faults) == (len(keys) if extra == "reject" else 0)
    assert read.file.ignored_columns == (("tier", UNNAMED_FIELDS) if extra == "ignore" else ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_each_row_keeps_its_line_with_any_line_ending(workdir, encoding):
    content = '{"a": "é"}\r\n\r\n  \n{"a": 2}\r{"a": 3}\n'.encode(encoding)

    read = read_rows(workdir, "a.jsonl", content, workdir.contract(*TWO_STRINGS, encoding=encoding))

    assert read.originals == [(1, '{"a": "é"}'), (4, '{"a": 2}'), (5, '{"a": 3}')]


@pytest.mark.parametrize("layout", ["%s\n%s\n%s", "[%s,\n%s,\n%s]"])
def test_a_row_that_is_too_long_costs_only_itself(workdir, layout):
    content = layout % ('{"a": 1}', '{"a": "%s"}' % ("é" * MAX_ROW_BYTES), '{"a": 3}')

    read = read_rows(workdir, "a.json", content, workdir.contract(*TWO_STRINGS))

    assert [row[1] for row in read.rows] == ["1", None, "3"] and "longer than" in read.faults[0]
    assert [line for line, _ in read.originals] == [1, 2, 3]


@pytest.mark.slow
def test_an_envelope_of_many_batches_keeps_its_order_beside_a_large_neighbour(workdir):
    rows = [{"a": str(n), "b": "x" * 40, **({"c": [{"a": 1}, {"a": 2}]} if n > 40_000 else {})} for n in range(60_000)]
    content = json.dumps({"before": rows, "data": rows}, indent=1)

    read = read_rows(workdir, "a.json", content, workdir.contract(*TWO_STRINGS, rowsAt="data", extraColumns="ignore"))

    assert read.rows == [(None, row["a"], row["b"]) for row in rows]
    assert read.originals[-1][0] == content[: content.rindex('{\n   "a"')].count("\n") + 1


@pytest.mark.parametrize("keys", [["Ann Smith"], ["ann", "bob"]])
def test_a_key_that_may_be_a_persons_name_stays_out_of_the_record(workdir, keys):
    lines = '{"id": 0}\n' + "".join(f'{{"id": 1, "{key}": 3}}\n' for key in keys)

    outcome = workdir.process(lines, workdir.contract("name: id, logicalType: integer"), "a.jsonl")

    assert list(outcome.record["reasons"]) == [
        "the row has a key that the contract lacks: add it, or set extraColumns to ignore"
    ]
