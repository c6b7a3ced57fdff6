"""Seeded random JSON: the quick way must agree with the careful way, and both with Python's json module."""

import json
import random

import pytest

from lakezone.processing.readers import json_batches, json_document, json_uniform
from lakezone.processing.readers.field_names import FieldMatcher, RowFaultError
from lakezone.processing.readers.json_parser import NOT_JSON, JsonRowParser
from tests.processing.readers.file_rows import read_rows

PROPERTIES = (
    "name: s, logicalType: string",
    "name: i, logicalType: integer",
    "name: f, logicalType: number, physicalType: double",
    "name: deep, logicalType: number, physicalName: p.q.n",
    "name: inner, logicalType: string, physicalName: p.s",
)
KEPT_AS_JSON = ("name: o, logicalType: object", "name: of_o, logicalType: string, physicalName: o.s")
KEYS = ["s", "s", "i", "f", "S", "p", "p", "q", "n", "o", "p.s", "x", "", "\\u0073", "x\\\\", 'x\\"']
NUMBERS = ["0", "-0", "7", "1.10", "-0.0", "12.000", "1e5", "1.5E-7", "1e999", "0.1234567890123456789012", "9" * 25]
WORDS = ["true", "false", "null", "null", "NaN", "-Infinity"]
IN_STRINGS = [
    *"ab é😀{}[]:,/\x7f",
    "1.50",
    "}, {",
    "inf",
    '\\"',
    '\\":',
    "\\\\",
    "\\n",
    "\\u0001",
    "\\u001f",
    "\\u00e9",
]
DAMAGE = [*'{}[]:,"\\ .e-0\t\x01\x0c', "inf", "nan", "1.5", ",1.5:2", "\\ud800", "/**/", "\ufeff", ""]


def random_value(choose, depth=0):
    kind = choose.choice("nnnsssw" + ("ooa" if depth < 3 else ""))
    if kind == "o":
        return random_object(choose, depth + 1)
    if kind == "a":
        return f"[{', '.join(random_value(choose, depth + 1) for _ in range(choose.randrange(3)))}]"
    if kind == "s":
        return f'"{"".join(choose.choices(IN_STRINGS, k=choose.randrange(4)))}"'
    return choose.choice(NUMBERS if kind == "n" else WORDS)


def random_object(choose, depth=0):
    def member(key):
        is_object = key in "pqo" and depth < 3 and choose.random() < 0.7
        value = random_object(choose, depth + 1) if is_object else random_value(choose, depth)
        return f'"{key}"{choose.choice([":", ": ", " : "])}{value}'

    return "{" + choose.choice([",", ", "]).join(map(member, choose.choices(KEYS, k=choose.randrange(4)))) + "}"


def damaged(choose, text):
    start = choose.randrange(1, len(text) + 1)
    return text[:start] + choose.choice(DAMAGE) + text[start + choose.randrange(2) :]


def as_written(text):
    return json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple)


def is_json(text):
    try:
        as_written(text)
    except ValueError:
        return False
    return True


def mixed_rows(seed, count):
    choose = random.Random(seed)
    texts = [random_object(choose) for _ in range(count)]
    return [damaged(choose, text) if choose.random() < 0.3 else text for text in texts]


def uniform_rows(seed, count, space):
    choose = random.Random(seed)

    def row():
        text = f'"{"".join(choose.choices([*IN_STRINGS, "null"], k=choose.randrange(4)))}"'
        values = {"s": text, "i": choose.choice(NUMBERS), "x": "true", "f": choose.choice(NUMBERS), "p.s": text}
        members = (f'"{key}":{space}{"null" if choose.random() < 0.1 else value}' for key, value in values.items())
        return "{" + f",{space}".join(members) + "}"

    return [damaged(choose, row()) if number > 50 and choose.random() < 0.3 else row() for number in range(count)]


def check_lines(workdir, texts, more_properties, **settings):
    contract = workdir.contract(*PROPERTIES, *more_properties, **settings)
    careful = JsonRowParser(matcher := FieldMatcher(contract, "a key"))

    read = read_rows(workdir, "a.jsonl", "\n".join(texts), contract)

    assert read.originals == list(enumerate(texts, 1))
    for text, (fault, *values) in zip(texts, read.rows, strict=True):
        assert (fault == NOT_JSON) == (not is_json(text)), text
        try:
            expected = careful.values(text)
        except RowFaultError:
            assert fault and not any(values), text
            continue
        assert (fault, values) == (None, [expected.get(index) for index in range(len(values))]), text
        if isinstance(written := dict(as_written(text)).get("s"), str):
            assert values[0] == written, text
    assert read.file.column_set == matcher.column_set()
    assert len(read.faults) < 0.95 * len(texts)


@pytest.mark.parametrize("more_properties", [(), KEPT_AS_JSON])
@pytest.mark.parametrize("settings", [{"extraColumns": "ignore"}, {"decimalSeparator": ","}])
def test_the_quick_way_gives_what_the_careful_way_gives(workdir, more_properties, settings):
    check_lines(workdir, mixed_rows(1, 2500), more_properties, **settings)


@pytest.mark.parametrize(("space", "separator"), [("", "."), (" ", ",")])
def test_the_way_for_uniform_rows_gives_what_the_careful_way_gives(workdir, monkeypatch, space, separator):
    monkeypatch.setattr(json_uniform, "_MOST_ODD_SHARE", 0.9)
    monkeypatch.delattr(json_batches, "MemberSorter")

    check_lines(workdir, uniform_rows(1, 4000, space), (), extraColumns="ignore", decimalSeparator=separator)


def test_ordinary_rows_never_need_the_careful_way(workdir, monkeypatch):
    monkeypatch.delattr(JsonRowParser, "values")
    texts = [
        '{"s": "[12:00:00.5] \\"a\\":1.5", "i": 1.0E2, "f": 1.10, "x": {"y": [1]}}',
        '{"p" : {"q": {"n": 0.10}, "s": 2.50}, "o": {"k": [1.10, {"é": null}]}, "i": null}',
        '{"p": null, "s": true}',
    ]

    read = read_rows(
        workdir, "a.jsonl", "\n".join(texts), workdir.contract(*PROPERTIES, *KEPT_AS_JSON, extraColumns="ignore")
    )

    assert [row[1:7] for row in read.rows] == [
        ('[12:00:00.5] "a":1.5', "100", "1.10", None, None, None),
        (None, None, None, "0.10", "2.50", '{"k":[1.10,{"é":null}]}'),
        ("true", None, None, None, None, None),
    ]


def check_documents(workdir, monkeypatch, seed, count):
    choose = random.Random(seed)
    contract = workdir.contract(*PROPERTIES, rowsAt="data", extraColumns="ignore")
    for _ in range(count):
        monkeypatch.setattr(json_document, "_RUN_BYTES", choose.choice([60, 200, 5000]))
        rows = ",\n".join(random_object(choose) for _ in range(choose.randrange(20)))
        rest = f'[{rows}], "after": {random_value(choose)}}}'
        text = f'{{"before": [{rows}], "data": {damaged(choose, rest) if choose.random() < 0.5 else rest}'

        read = read_rows(workdir, "a.json", text, contract)

        assert (read.cause is None) == is_json(text), text
        if not read.cause:
            assert [as_written(row) for _, row in read.originals] == dict(as_written(text))["data"], text


def test_a_document_is_split_as_python_reads_it(workdir, monkeypatch):
    check_documents(workdir, monkeypatch, seed=1, count=60)


@pytest.mark.slow
def test_a_longer_run(workdir, monkeypatch):
    check_lines(workdir, mixed_rows(2, 60_000), KEPT_AS_JSON, extraColumns="ignore")
    check_documents(workdir, monkeypatch, seed=2, count=600)
