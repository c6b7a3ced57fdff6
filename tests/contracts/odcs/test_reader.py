import pytest

from lakezone.contracts.odcs.reader import read_contract
from lakezone.core.problems import ConfigError
from tests.processing.helpers import SAMPLES

STRING_PROPERTY = "name: a, logicalType: string"


def with_reference_data(value):
    return f"{STRING_PROPERTY}, customProperties: [{{property: referenceData, value: {value}}}]"


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("name: a, logicalType: strng", "did you mean 'string'"),
        (f"{STRING_PROPERTY}, requierd: true", "did you mean 'required'"),
        (f"{STRING_PROPERTY}, maxLength: 3", "put it under logicalTypeOptions"),
        (f"{STRING_PROPERTY}, enum: [a]", "write the list like"),
        ("name: a, logicalType: number, physicalType: decimal(12,2)", "quote a type that has a comma"),
        (f"{STRING_PROPERTY}, customProperties: [{{property: delimeter, value: x}}]", "did you mean 'delimiter'"),
        (f"{STRING_PROPERTY}, required: yes", "boolean"),
        (f"{STRING_PROPERTY}, logicalTypeOptions: {{minLength: -1}}", "minimum"),
        (f"{STRING_PROPERTY}, logicalTypeOptions: {{minimum: 1}}", "no key 'minimum'"),
        (f"{STRING_PROPERTY}, logicalTypeOptions: {{pattern: '(?=a)b'}}", "can't be enforced"),
        (f"{STRING_PROPERTY}, logicalTypeOptions: {{pattern: '(a'}}", "no regular expression"),
        (f"{STRING_PROPERTY}, quality: [{{metric: invalidValues, arguments: {{valid: [a]}}, mustBe: 0}}]", "argument"),
        (
            f"{STRING_PROPERTY}, customProperties: [{{property: reference_data, value: a.csv}}]",
            "did you mean 'referenceData'",
        ),
        ("name: a, logicalType: integer, logicalTypeOptions: {minimum: 1.5}", "no value of 'a'"),
        ("name: a, logicalType: date, logicalTypeOptions: {format: dMyyyy}", "touches another number"),
        ("name: a, logicalType: timestamp, logicalTypeOptions: {format: dd/MM/yyyy HH.MM}", "a field twice"),
        (
            "name: a, logicalType: timestamp, "
            "logicalTypeOptions: {format: \"yyyyMMddHHmm'Z'\", defaultTimezone: Asia/Tokyo}",
            "its Z says UTC",
        ),
        ("name: a, logicalType: date, logicalTypeOptions: {format: yyyy-ww}", "'ww' is not supported"),
        ("name: a, logicalType: date, logicalTypeOptions: {format: dd/mm/yyyy}", "needs a year, a month"),
        ("name: a, logicalType: timestamp, logicalTypeOptions: {defaultTimezone: Mars}", "unknown time zone"),
        (with_reference_data("../outside.csv"), "is outside"),
        (with_reference_data("link.csv"), "is outside"),
        (with_reference_data("missing.csv"), "can't be read"),
        (with_reference_data("other.csv"), "needs one column named 'a'"),
    ],
)
def test_a_rule_that_is_wrong_or_would_be_skipped_is_an_error_with_its_line(workdir, written, cause):
    workdir.write("contracts/other.csv", "b\n1\n")
    (workdir.path / "contracts/link.csv").symlink_to(workdir.write("outside.csv", "a\n1\n"))

    with pytest.raises(ConfigError, match=cause) as caught:
        workdir.contract(written)

    assert {str(problem.place) for problem in caught.value.problems} == {f"{workdir.path}/contracts/t.odcs.yaml:8"}


def test_reference_data_may_be_anywhere_in_the_root_and_saved_by_a_spreadsheet(workdir):
    workdir.write("lists/a.csv", "\ufeffName;A\r\nx;007\r\n;\r\ny;NA\r\n")

    contract = read_contract(workdir.contract_file(with_reference_data("../lists/a.csv")), workdir.path)

    assert contract.properties[0].reference_values == ("007", "NA")


def test_personal_data_is_known_by_its_usual_labels(workdir):
    personal = ["classification: PII", "classification: Restricted", "tags: [personal-data]", "tags: ['pii:true']"]
    personal += ["classification: sensitivePersonal", "customProperties: [{property: containsPii, value: true}]"]
    general = ["classification: confidential", "classification: non-PII", "tags: ['pii:false', personalisation]"]

    contract = workdir.contract(
        *(f"name: c{n}, logicalType: string, {label}" for n, label in enumerate(personal + general))
    )

    assert contract.personal == tuple(f"c{n}" for n in range(len(personal)))
    assert workdir.contract(STRING_PROPERTY, table="tags: [pii]").personal == ("a",)


def custom(name, value):
    return f"customProperties: [{{property: {name}, value: {value}}}]"


def test_a_label_counts_in_any_usual_place_and_spelling_and_its_denial_does_not(workdir):
    tags = ["protected health information", "ProtectedHealthInformation", "ePHI", "HIPAA", "cardholder_data"]
    tags += ["Personally Identifiable Information", "quasi-identifier", "'sensitivity:pii'", "personaldata"]
    personal = [f"tags: [{tag}]" for tag in tags] + [
        custom("sensitivity", "pii"),
        custom("dataClassification", "Confidential - PII"),
        custom("privacy", "[internal, phi]"),
        custom("governance", "{pii: true}"),
        custom("governance", "{labels: [{name: pii}]}"),
        custom("acme", "PII"),
        custom("piiType", "email"),
        custom("isPIIField", "Y"),
        custom("pii", "1"),
    ]
    general = ["tags: [not personally identifiable, no protected health information, health-check]"]
    general += [
        "description: PII",
        custom("pii", "false"),
        custom("pii", "none"),
        custom("piiType", "n/a"),
        custom("sensitivity", "non-pii"),
        custom("sensitivity", "public"),
        custom("governance", "{pii: false}"),
        custom("notes", "PII"),
        custom("history", "the PII was taken out in May"),
        custom("gdprContact", "dpo@example.com"),
    ]

    labels = {f"c{n}": label for n, label in enumerate(personal + general)}
    contract = workdir.contract(*(f"name: {name}, logicalType: string, {label}" for name, label in labels.items()))

    assert [labels[name] for name in contract.personal] == personal


def test_an_object_can_list_its_personal_columns(workdir):
    columns = [f"name: {name}, logicalType: string" for name in ("email", "region")]

    contract = workdir.contract(
        *columns, "name: c, logicalType: string, tags: [pii]", table=custom("piiColumns", "[Email]")
    )

    assert contract.personal == ("email", "c")


def test_a_label_on_a_nested_property_makes_its_column_personal(workdir):
    labelled = "{logicalType: object, properties: [{name: b, logicalType: string, tags: [pii]}]}"

    contract = workdir.contract(
        f"name: a, logicalType: array, items: {labelled}",
        "name: b, logicalType: object, properties: [{name: street}]",
        "name: c, logicalType: object, properties: [{name: phone}]",
        "name: d, logicalType: object, properties: [{name: size}]",
        table=custom("piiColumns", "[c.phone, street]"),
    )

    assert contract.personal == ("a", "b", "c")


def test_the_documented_contract_works(workdir):
    manual = (SAMPLES.parents[2] / "docs/contracts.md").read_text()
    workdir.write("countries.csv", "code\nDE\n")
    contract = read_contract(workdir.write("c.yaml", manual.split("```yaml\n")[1].partition("```")[0]))

    outcome = workdir.process("order_id;amount;ordered;country\n1;2,50;31/01/2027;DE\n2;1;31/01/2027;FR\n", contract)

    assert (len(outcome.accepted), len(outcome.rejected), contract.personal) == (1, 1, ("email",))


def test_a_value_must_be_in_every_list_of_valid_values(workdir):
    rules = ", ".join(f"{{metric: invalidValues, arguments: {{validValues: [{value}]}}, mustBe: 0}}" for value in "abc")

    contract = workdir.contract(f"{STRING_PROPERTY}, quality: [{rules}]")

    assert contract.properties[0].valid_values == ()
