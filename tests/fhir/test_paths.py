"""What a path gives, and which paths are refused."""

from decimal import Decimal

import fhirpathpy
import pytest
from fhirpathpy.models import models

from lakezone.fhir.errors import ResourceError, ViewError
from lakezone.fhir.values import parse_json, to_json

from .exports import columns, compiled, definition

PERSON = parse_json("""{
  "resourceType": "Patient", "id": "p1", "active": true, "birthDate": "1972-02", "multipleBirthInteger": 2,
  "_birthDate": {"extension": [{"url": "time", "valueDateTime": "1972-02-03T23:30:00-05:00"}]},
  "deceasedDateTime": "2020-03-01T01:00:00+02:00",
  "name": [{"use": "official", "family": "Aa", "given": ["x", "y"]}, {"family": "Bb", "given": ["x"]}],
  "extension": [{"url": "weight", "valueQuantity": {"value": 70.10}}, {"url": "kind", "valueCode": "c"}],
  "contained": [{"resourceType": "Organization", "name": "o"}, {"resourceType": "Device", "id": "d"}],
  "generalPractitioner": [
    {"reference": "Practitioner/a"}, {"reference": "https://example.com/fhir/Organization/b/_history/3"},
    {"reference": "#c"}, {"reference": "urn:uuid:1"}, {"reference": "Practitioner?identifier=x/Patient/1"}
  ]
}""")
WEIGHT = "extension('weight').value.ofType(Quantity).value"


def values(path, resource=PERSON):
    return compiled(definition({"column": [{"name": "v", "path": path, "collection": True}]})).rows(resource)[0][0]


OPERANDS = ("true", "false", "gender.exists().where(false)")
AGREED = [
    *(f"{left} {op} {right}" for op in ("and", "or", "xor", "implies") for left in OPERANDS for right in OPERANDS),
    *("Patient.name.given", "name.given.distinct()", "name.given.count()", "name[1].family", "name[5]", "name.last()"),
    *("name.given.tail()", "name.where(use = 'official').given", "name.where(use != 'official')", "name.`family`"),
    *("name.exists(family = 'Bb')", "name.all(use.exists())", "name.select(given.first() & '.' & use)", "active.not()"),
    *("name.family = 'Aa'", "gender = 'male'", "'x' in name.given", "name.given contains 'z'"),
    *("1 + 2 * 3 - 4", "-7 div 2", "7 mod 4", "7 / 2", "1 / 0", "'a' + 'b' < 'b'", "iif(active, 'y', 'n')"),
    *("id.substring(1)", "id.substring(2)", "id.substring(0, 1).upper()", "id.replace('p', 'q')", "id.length()"),
    *("id.startsWith('p') and id.endsWith('1') and id.contains('1')", "multipleBirth.ofType(integer) >= 2"),
    *("birthDate < @1973", "birthDate < @1972-02-10", "deceased.exists()", "contained.ofType(Organization).name"),
]


@pytest.mark.parametrize("path", AGREED)
def test_a_path_gives_what_fhirpathpy_gives(path):
    assert values(path) == fhirpathpy.evaluate(PERSON, path, {}, models["r4"])


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (WEIGHT, "[70.10]"),
        (f"{WEIGHT} * 3", "[210.30]"),
        (f"{WEIGHT}.lowBoundary() | {WEIGHT}.highBoundary()", "[70.095,70.105]"),
        ("2 / 3", "[0.66666667]"),
        ("name.family | 'Aa'", '["Aa","Bb"]'),
        ("-7 mod 4", "[-3]"),
        ("birthDate.lowBoundary() | birthDate.highBoundary()", '["1972-02-01","1972-02-29"]'),
        ("birthDate = @1972-02-01", "[]"),
        ("deceased.ofType(dateTime) = @2020-02-29T23:00:00.000Z", "[true]"),
        ("deceased.ofType(dateTime).highBoundary()", '["2020-03-01T01:00:00.999+02:00"]'),
        ("deceased.ofType(boolean)", "[]"),
        ("birthDate.extension('time').value", '["1972-02-03T23:30:00-05:00"]'),
        ("extension.value.ofType(string)", '["c"]'),
        ("generalPractitioner.getReferenceKey()", '["a","b"]'),
        ("generalPractitioner.getReferenceKey(Organization)", '["b"]'),
        ("name.select(%resource.id)", '["p1","p1"]'),
        (r"'it\'s \u00e9'", '["it\'s é"]'),
    ],
)
def test_a_path_gives(path, expected):
    assert to_json(values(path)) == expected


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("birthdate", "'birthdate', which is no element of Patient"),
        ("name.family name.given", "not valid FHIRPath at 'name.given'"),
        ("name.where(", "not valid FHIRPath at its end"),
        ("name.family ? 1", "not valid FHIRPath at '? 1'"),
        ("birthDate < today()", "today()"),
        ("managingOrganization.resolve()", "resolve()"),
        ("id.matches('a')", "matches()"),
        ("id ~ 'P1'", "operator ~"),
        ("deceased is boolean", "operator is"),
        ("name.where($index = 0)", "$index"),
        ("birthDate + 1 year", "quantity"),
        ("birthDate.lowBoundary(6)", "lowBoundary() with that many"),
        ("birthDate = '1972-02'", "types date and string"),
        ("deceased = true", "choice of types"),
        ("extension.value.code", "choice of types"),
        ("deceased.first().ofType(boolean)", "ofType() apart"),
        ("deceased.ofType(string)", "never has that type"),
        ("name.getReferenceKey()", "no Reference"),
        ("link.other.getReferenceKey(Patiant)", "'Patiant'"),
        ("name = name", "HumanName"),
        ("%other", "'%other'"),
        ("@2021-02-30", "no date"),
        ("(" * 500 + "1" + ")" * 500, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_supported_is_refused_by_name(path, named):
    with pytest.raises(ViewError) as refusal:
        compiled(definition(columns(v=path)))

    assert named in str(refusal.value) and refusal.value.path == ("select", 0, "column", 0, "path")


@pytest.mark.parametrize(
    ("path", "secret"),
    [
        ("active", {"active": "Secret"}),
        ("name.family", {"name": ["Secret"]}),
        ("multipleBirth.ofType(integer)", {"multipleBirthInteger": Decimal("1.5")}),
        ("birthDate.lowBoundary()", {"birthDate": "Secret"}),
        ("name.given.upper()", {"name": [{"given": ["Secret", "b"]}]}),
    ],
)
def test_a_resource_that_fails_a_path_is_not_quoted(path, secret):
    with pytest.raises(ResourceError, match=r"^v: (?!.*Secret)"):
        values(path, secret)
