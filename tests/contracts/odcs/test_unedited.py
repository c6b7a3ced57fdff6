"""A producer's contract is used as it is, whichever version of the standard and whichever tool it was written for."""

from datetime import datetime

import pytest

from lakezone.contracts.contract import FileFormat, sql_type
from lakezone.contracts.odcs.reader import read_contract
from lakezone.core.problems import ConfigError


@pytest.fixture
def in_3_0(tmp_path):
    def in_3_0(*properties, table="", rest="", **options):
        file = tmp_path / "c.odcs.yaml"
        listed = ", ".join(f"{{{entry}}}" for entry in properties)
        head = "apiVersion: v3.0.2\nkind: DataContract\nid: c\nversion: 1.0.0\nstatus: active\n"
        file.write_text(f"{head}schema: [{{name: t, properties: [{listed}], {table}}}]\n{rest}")
        return read_contract(file, **options)

    return in_3_0


def test_a_physical_type_alone_gives_the_type(workdir):
    types = {
        "VARCHAR": ["varchar(10)", "NVARCHAR(MAX)", "character varying", "STRING", "uniqueidentifier", "bytes"],
        "BIGINT": ["int", "int8", "INT64", "long", "LongType", "tinyint unsigned", "serial"],
        "DOUBLE": ["float", "double precision", "FLOAT64", "real", "BINARY_DOUBLE"],
        "DECIMAL(12,2)": ["decimal(12, 2)", "NUMBER(12,2)", "decimal128(12,2)"],
        "DECIMAL(19,4)": ["money"],
        "DECIMAL(20,0)": ["uint64", "bigint unsigned"],
        "BOOLEAN": ["bit", "bool"],
        "DATE": ["date"],
        "TIME": ["time(7)"],
        "TIMESTAMP": ["datetime2(7)", "TIMESTAMP_NTZ", "timestamp(3) with time zone", "timestamp-millis"],
    }
    expected = {name: column_type for column_type, names in types.items() for name in names}

    contract = workdir.contract(*(f"name: c{n}, physicalType: '{name}'" for n, name in enumerate(expected)))

    assert dict(zip(expected, map(sql_type, contract.properties), strict=True)) == expected
    assert (contract.properties[0].max_length, contract.unenforced) == (10, ())


def test_what_no_delivery_can_show_is_listed_with_no_setting(workdir):
    contract = workdir.contract(
        "name: a, logicalType: string, relationships: [{to: other.id}], logicalTypeOptions: {format: iban}",
        "name: b, physicalType: Phone",
        "name: c, physicalType: array<int>",
        "name: d, logicalType: array, items: {logicalType: string, unique: true}",
        "name: e",
        table="relationships: [{from: [t.a, t.b], to: [u.a, u.b]}]",
    )

    assert [column.kind for column in contract.properties] == ["string", "string", "array", "array", "string"]
    assert [label.partition(":")[0] for label in contract.unenforced] == [
        "format iban of a",
        "relationship from a to other.id",
        "physicalType of b",
        "physicalType of c",
        "uniqueness of d[]",
        "relationship from t.a, t.b to u.a, u.b",
    ]


@pytest.mark.parametrize(
    ("written", "kind", "pattern"),
    [
        ("physicalType: date", "date", None),
        ("physicalType: DATETIME2", "timestamp", None),
        ("physicalType: time", "time", None),
        ("physicalType: timestamp, logicalTypeOptions: {format: dd/MM/yyyy}", "date", "dd/MM/yyyy"),
        ("logicalTypeOptions: {format: 'dd/MM/yyyy HH:mm'}", "timestamp", "dd/MM/yyyy HH:mm"),
        ("logicalTypeOptions: {format: 'yyyy-MM-ddTHH:mm:ssZ'}", "timestamp", None),
        ("logicalTypeOptions: {format: YYYY-MM-DD}", "date", None),
        ("logicalTypeOptions: {format: 'DD/MM/YYYY HH:MM:SS'}", "timestamp", "dd/MM/yyyy HH:mm:ss"),
        ("logicalTypeOptions: {format: YYYYMMDDHH24MISS}", "timestamp", "yyyyMMddHHmmss"),
        ("logicalTypeOptions: {format: 'dd/MM/yyyy HH:mm:SS'}", "timestamp", "dd/MM/yyyy HH:mm:ss"),
        ("logicalTypeOptions: {format: \"yyyy-MM-dd'T'HH:MM:ss'Z'\"}", "timestamp", None),
        ("logicalTypeOptions: {format: DD.MM.YYYY}", "date", "dd.MM.yyyy"),
        ("logicalTypeOptions: {format: '%d/%m/%Y'}", "date", "dd/MM/yyyy"),
    ],
)
def test_a_date_is_what_its_format_or_else_its_physical_type_says(in_3_0, written, kind, pattern):
    (column,) = in_3_0(f"name: a, logicalType: date, {written}").properties

    assert (column.kind, column.format) == (kind, pattern)


def test_a_date_that_is_a_timestamp_keeps_its_time(workdir):
    contract = workdir.contract("name: at, logicalType: date, physicalType: timestamp")

    assert workdir.process("at\n2027-01-02T10:00:00Z\n", contract).accepted == [(datetime(2027, 1, 2, 10),)]


def test_the_rules_of_3_0_mean_what_their_later_spellings_do(in_3_0):
    def contract(options, rules, table):
        column = f"name: a, logicalType: integer, logicalTypeOptions: {{{options}}}, quality: [{rules}]"
        return in_3_0(column, table=f"quality: [{table}]")

    old = contract(
        "minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false",
        "{rule: validValues, validValues: [1, 2]}, {rule: nullCheck}, {rule: duplicateCount, mustBeLessThan: 5}",
        "{type: library, rule: rowCount, mustBeGreaterOrEqualTo: 1, mustBeLessOrEqualTo: 7}",
    )
    new = contract(
        "maximum: 9, exclusiveMinimum: 0",
        "{metric: invalidValues, arguments: {validValues: [1, 2]}, mustBe: 0}, {metric: nullValues, mustBe: 0}, "
        "{metric: duplicateValues, mustBeLessThan: 5}",
        "{metric: rowCount, mustBeBetween: [1, 7]}",
    )

    assert sorted(old.properties[0].bounds) == sorted(new.properties[0].bounds) == [("<=", "9"), (">", "0")]
    assert (old.properties[0].valid_values, old.properties[0].required) == (("1", "2"), True)
    assert old.rules == new.rules and len(old.rules) == 2


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("quality: [{rule: isPrime}]", "the rule 'isPrime'"),
        ("quality: [{rule: duplicateCount, mustBee: 5}]", "did you mean 'mustBe'"),
        ("quality: [{rule: validValues, validValues: [a], mustBeGreaterThan: 95}]", "this threshold"),
        ("quality: [{type: sql, query: SELECT 1}]", "no threshold"),
        ("logicalTypeOptions: {pattern: '(?=a)b'}", "the pattern"),
    ],
)
def test_a_rule_that_cannot_run_is_refused_or_if_allowed_listed(in_3_0, written, cause):
    column = f"name: a, logicalType: string, {written}"

    with pytest.raises(ConfigError, match=f"(?s){cause}.*--allow-unenforced"):
        in_3_0(column)
    assert len(in_3_0(column, allow_unenforced=True).unenforced) == 1


def test_a_contract_meets_its_own_version_and_is_told_of_its_real_fault(in_3_0, workdir):
    team = "team: [{username: a, role: b}]\nservers: [{server: s, type: custom}]\n"
    only_in_3_0 = "name: a, logicalType: string, quality: [{rule: nullCheck}]"
    assert in_3_0(only_in_3_0, rest=team).properties[0].required

    with pytest.raises(ConfigError, match="did you mean 'required'") as caught:
        in_3_0(only_in_3_0, "name: b, logicalType: string, requierd: true")
    assert len(caught.value.problems) == 1
    with pytest.raises(ConfigError, match="no key 'rule'"):
        workdir.contract(only_in_3_0)


def test_the_custom_properties_of_other_tools_are_not_refused(workdir):
    own = "{property: header, value: Order ID}, {property: sheet, value: Q1}, {property: encoding, value: RLE}"
    others = {"referenceDate": "2027-01-01", "encodings": ["RLE"], "quotes": "daily", "nullValue": "NA"}

    contract = workdir.contract(f"name: a, customProperties: [{own}]", header="Confidential", sheet={"a": 1}, **others)

    assert contract.file_format == FileFormat()
    assert [label.split()[2].rstrip(":") for label in contract.unenforced] == ["sheet", "nullValue", "header", "sheet"]
