"""The rules on the inside of an object or an array."""

import json
from datetime import date

import pyarrow
from pyarrow import parquet

from lakezone.contracts.contract import Contract

LINE = (
    "{name: qty, logicalType: integer, required: true, logicalTypeOptions: {minimum: 1}}, "
    "{name: price, logicalType: number, physicalType: 'decimal(30,2)'}, "
    '{name: day, physicalName: "it\'s/*", logicalType: date, logicalTypeOptions: {format: dd/MM/yyyy}}, '
    "{name: state, logicalType: string, enum: [{value: a}]}, {name: note}, "
    "{name: sizes, logicalType: array, logicalTypeOptions: {maxItems: 2, uniqueItems: true}, "
    "items: {logicalType: number, required: true}}, "
    "{name: more, logicalType: map, map: {key: {logicalType: integer}, value: {logicalType: boolean}}}, "
    "{name: box, logicalType: object, logicalTypeOptions: {required: [k]}, properties: [{name: v, required: true}]}"
)
LINES = f"name: lines, logicalType: array, items: {{logicalType: object, properties: [{LINE}]}}"
GOOD = [
    "null",
    '{"qty":1,"unknown":{"a":[]},"note":[1],"box":null,"state":null}',
    '{"qty":2,"price":1234567890123456789012.25,"it\'s/*":"31/01/2027","state":"a","note":"\\"1"}',
    '{"qty":3.000,"sizes":[1e-30,2],"more":{"1":true},"box":{"k":null,"v":0}}',
]
BAD = {
    "7": "lines[]: is not a JSON object",
    "{}": "lines[].qty: is required",
    '{"qty":null}': "lines[].qty: is required",
    '{"qty":0}': "lines[].qty: is below the minimum 1",
    '{"qty":1.5}': "lines[].qty: is not an integer",
    '{"qty":1.0000000000000000001}': "lines[].qty: is not an integer",
    '{"qty":[1]}': "lines[].qty: is an object or array",
    '{"qty":1,"price":0.100000000000000000001}': "lines[].price: is not a number",
    '{"qty":1,"it\'s/*":"31/02/2027"}': "lines[].day: is not a date",
    '{"qty":1,"state":"b"}': "lines[].state: is not a valid value",
    '{"qty":1,"sizes":[1,2,3]}': "lines[].sizes: has more than 2 items",
    '{"qty":1,"sizes":[1,1.0]}': "lines[].sizes: has an item twice",
    '{"qty":1,"sizes":[null]}': "lines[].sizes[]: is required",
    '{"qty":1,"more":{"a":true}}': "lines[].more (a key): is not an integer",
    '{"qty":1,"more":{"1":"maybe"}}': "lines[].more.*: is not true or false",
    '{"qty":1,"box":{"v":1}}': "lines[].box: lacks the key k",
    '{"qty":1,"box":{"k":1}}': "lines[].box.v: is required",
    '{"qty":1,"qty":0}': "lines[]: has a key twice",
}


def as_csv(*texts):
    return "id,lines\n" + "".join('1,"' + text.replace('"', '""') + '"\n' for text in texts)


def test_each_rule_holds_at_any_depth_and_a_good_value_is_kept_as_it_came(workdir):
    contract = Contract.from_json(workdir.contract("name: id", LINES).to_json())
    good = [" []", *(f"[{item}]" for item in GOOD)]

    outcome = workdir.process(as_csv(*good, *(f"[{GOOD[1]}, {item}]" for item in BAD)) + "2,\n", contract)

    assert [lines for _, lines in outcome.accepted] == [*map(str.strip, good), None]
    reasons = [reason[: len(start)] for (*_, (reason,)), start in zip(outcome.rejected, BAD.values(), strict=True)]
    assert reasons == list(BAD.values())


def test_a_missing_object_breaks_none_of_its_rules(workdir):
    contract = workdir.contract("name: id", "name: lines, properties: [{name: a, required: true}]")

    outcome = workdir.process('{"id": 1}\n{"id": 2, "lines": {}}\n', contract, "in.jsonl")

    assert (outcome.accepted, outcome.record["reasons"]) == ([("1", None)], {"lines.a: is required": 1})


def test_the_structs_of_parquet_are_checked(workdir):
    rows = [[{"qty": qty, "it's/*": date(2027, 1, 31)}] for qty in (1, 0)]
    parquet.write_table(pyarrow.table({"lines": rows}), file := workdir.path / "made.parquet")

    outcome = workdir.process(file.read_bytes(), workdir.contract(LINES), "in.parquet")

    assert (len(outcome.accepted), outcome.record["reasons"]) == (1, {"lines[].qty: is below the minimum 1": 1})


def test_a_rule_far_down_is_enforced(workdir):
    depth = 12
    column, good, bad = "logicalType: integer", 1, "x"
    for _ in range(depth):
        column, good, bad = f"logicalType: object, properties: [{{name: a, {column}}}]", {"a": good}, {"a": bad}

    contract = workdir.contract("name: id", f"name: lines, {column}")
    outcome = workdir.process(as_csv(json.dumps(good), json.dumps(bad)), contract)

    assert len(outcome.accepted) == 1 and outcome.rejected[0][2][0].startswith(f"lines{'.a' * depth}: is not")
