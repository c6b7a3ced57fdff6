"""What `diff` says about edits to a contract: a looser rule is unsafe, and the tighter one that undoes it is not."""

import pytest

from tests.support.project import CRM

FILE = "zones/sales/contracts/carts.odcs.yaml"
TEXT, NUMBER, DATE = "logicalType: string", "logicalType: integer", "logicalType: date"


def contract(column=TEXT, rest="", name="x"):
    text = (
        "apiVersion: v3.1.0\nkind: DataContract\nid: carts\nversion: 1.0.0\nstatus: active\nschema:\n  - name: carts\n"
        f"    properties: [{{name: {name}, {column}}}, {{name: y, logicalType: string}}]\n{rest}"
    )
    carts = {"class": "sensitive", "path": "carts", "contract": "carts.odcs.yaml"}
    return lambda project: project.write(FILE, text).set(CRM, datasets={"carts": carts})


def options(kind, text):
    return contract(f"{kind}, logicalTypeOptions: {{{text}}}")


def rule(text):
    return contract(rest=f"    quality: [{{metric: rowCount, {text}}}]")


def nested(part):
    return contract(f"logicalType: array, items: {{logicalType: object, properties: [{{name: a, {part}}}]}}")


def setting(name, value):
    return contract(rest=f"customProperties: [{{property: {name}, value: {value}}}]")


def renamed(name, earlier, column=TEXT):
    return contract(f"{column}, customProperties: [{{property: renamedFrom, value: {earlier}}}]", name=name)


@pytest.mark.parametrize(
    ("tight", "loose", "key"),
    [
        (contract(f"{TEXT}, required: true"), contract(), "required"),
        (contract(f"{TEXT}, unique: true"), contract(), "unique"),
        (options(NUMBER, "minimum: 10"), options(NUMBER, "minimum: 9"), "limits"),
        (options(NUMBER, "exclusiveMaximum: 9"), options(NUMBER, "maximum: 9"), "limits"),
        (options(DATE, "minimum: '2020-01-01'"), contract(DATE), "limits"),
        (options(NUMBER, "multipleOf: 10"), options(NUMBER, "multipleOf: 5"), "multipleOf"),
        (options(TEXT, "minLength: 2"), contract(), "minLength"),
        (options(TEXT, "maxLength: 2"), options(TEXT, "maxLength: 3"), "maxLength"),
        (options(TEXT, "pattern: '^a'"), contract(), "pattern"),
        (options(TEXT, "format: email"), contract(), "format"),
        (
            contract(f"{TEXT}, quality: [{{metric: invalidValues, arguments: {{validValues: [a]}}, mustBe: 0}}]"),
            contract(),
            "validValues",
        ),
        (rule("mustBeGreaterThan: 100"), rule("mustBeGreaterThan: 9"), "quality"),
        (rule("mustBeBetween: [5, 10]"), rule("mustBeLessThan: 11"), "quality"),
        (rule("mustNotBeBetween: [1, 10]"), rule("mustNotBeBetween: [2, 9]"), "quality"),
        (rule("mustBe: 3"), contract(), "quality"),
        (
            contract(f"{TEXT}, required: true"),
            contract(f"{TEXT}, quality: [{{metric: nullValues, mustBeLessThan: 5}}]"),
            "required",
        ),
        (contract(rest="slaProperties: [{property: frequency, value: 1, unit: d}]"), contract(), "slaProperties"),
        (contract(), setting("extraColumns", "ignore"), "extraColumns"),
        (nested(f"{TEXT}, required: true"), nested(TEXT), "required"),
        (nested(NUMBER), nested("description: anything"), "type"),
        (nested(TEXT), contract("logicalType: array, items: {logicalType: object}"), "properties"),
        (nested(TEXT), contract("logicalType: array"), "items"),
        (options("logicalType: array", "maxItems: 2"), options("logicalType: array", "maxItems: 3"), "maxEntries"),
    ],
)
def test_a_looser_rule_is_unsafe_and_a_tighter_one_is_told(judged, tight, loose, key):
    assert [id_.split(":")[2] for id_ in judged(tight, loose)[0]] == [key]

    ids, text = judged(tight)
    assert ids == [] and f"`{key}`" in text


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        (options(DATE, "format: dd/MM/yyyy"), options(DATE, "format: MM/dd/yyyy"), "format"),
        (contract(DATE), options(DATE, "format: MM/dd/yyyy"), "format"),
        (
            contract("logicalType: timestamp"),
            options("logicalType: timestamp", "defaultTimezone: Asia/Tokyo"),
            "defaultTimezone",
        ),
        (contract(), contract(f"{TEXT}, physicalName: email"), "physicalName"),
        (contract(f"{TEXT}, physicalName: city"), contract(), "physicalName"),
        (contract(), setting("decimalSeparator", "','"), "decimalSeparator"),
        (contract(), setting("nullValues", "NA"), "nullValues"),
        (contract(), setting("encoding", "windows-1252"), "encoding"),
        (contract(), renamed("x", "a_former_column"), "renamedFrom"),
        (renamed("x", "amount"), contract(), "renamedFrom"),
    ],
)
def test_reading_files_differently_is_unsafe(judged, old, new, key):
    assert [id_.split(":")[2] for id_ in judged(old, new)[0]] == [key]


def test_rules_follow_a_renamed_column(judged):
    strict = f"{TEXT}, unique: true, classification: pii, quality: [{{metric: nullValues, mustBeLessThan: 5}}]"

    ids, text = judged(contract(strict), renamed("z", "x", strict))

    assert ids == [] and "Column z of sales/crm/carts: `name` goes from x to z." in text
    assert judged(contract(f"{TEXT}, required: true"), renamed("z", "x"))[0] == [
        "setting:sales/crm/carts.z:required:false"
    ]


def test_a_new_reference_value_is_told(judged):
    found = judged(lambda project: project.replace("zones/sales/contracts/regions.csv", "west", "west\neast"))

    assert found == ([], "Column region of sales/crm/orders: `referenceData` gains east.")


def test_a_rule_that_a_row_check_takes_over_is_told(judged):
    few_nulls = contract(f"{TEXT}, quality: [{{metric: nullValues, mustBeLessThan: 5}}]")

    assert "holds a delivery only by `hold.rejected_above`" in judged(few_nulls, contract(f"{TEXT}, required: true"))[1]
