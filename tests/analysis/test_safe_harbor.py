"""What is claimed of a general copy, from its contract."""

import pytest

from lakezone.analysis.safe_harbor import judge
from lakezone.config.personal_data import GeneralCopyConfig
from lakezone.config.platform import PlatformConfig
from lakezone.contracts.contract import Contract, Property
from lakezone.contracts.odcs.reader import read_contract
from lakezone.core.privacy_facts import GeneralCopyFacts
from lakezone.model.copied_columns import copied_columns

CODE = {"max_length": 8}
MONEY = {"precision": 12, "scale": 2}


def between(lowest, highest):
    return {"bounds": ((">=", str(lowest)), ("<=", str(highest)))}


def judged(name, treatment, kind="string", personal=(), keys=(), not_personal=(), **settings):
    properties = (Property(name, name, kind, **settings),) if kind else ()
    return judged_together({name: treatment}, properties, personal, keys, not_personal)


def judged_together(treatments, properties, personal=(), keys=(), not_personal=()):
    config = GeneralCopyConfig(approved_by="privacy@example.com", columns=treatments)
    contract = Contract("members", "1", properties, keys=keys, personal=personal, not_personal=not_personal)
    columns = copied_columns(PlatformConfig.model_construct(), "a/b/c", config, contract, {})
    return judge("a/b/c:general", GeneralCopyFacts(approved_by=config.approved_by, columns=columns, suppress=[]))


@pytest.mark.parametrize(
    ("name", "treatment", "kind", "settings"),
    [
        ("birth_date", "year", "date", {"personal": ("birth_date",)}),
        ("born", "age", "timestamp", {}),
        ("MemberAge", "age", "integer", {}),
        ("birth_year", "year", "integer", {}),
        ("home_zip", "zip3", "string", {}),
        ("plan", "keep", "string", {"valid_values": ("gold", "silver")}),
        ("diagnosis", "keep", "string", CODE),
        ("state", "keep", "string", CODE),
        ("amount", "keep", "decimal", MONEY),
        ("DxCode2", "keep", "string", CODE),
        ("agency", "keep", "string", {"not_personal": ("agency",)}),
        ("discharge_status", "keep", "string", CODE),
        ("number_of_visits", "keep", "integer", between(0, 50)),
        ("is_active", "keep", "boolean", {}),
    ],
)
def test_these_meet_the_list(name, treatment, kind, settings):
    judgement = judged(name, treatment, kind, **settings)

    assert judgement.claim == "meets Safe Harbor's list"
    assert judgement.reasons[0].startswith(name)


def test_a_keyed_hash_is_only_pseudonymised():
    judgement = judged("member_id", "pseudonym", personal=("member_id",), keys=(("member_id",),))

    assert judgement.claim == "is only pseudonymised"
    assert "keyed hash" in judgement.reasons[0]


@pytest.mark.parametrize(
    ("name", "treatment", "kind", "settings", "words"),
    [
        ("plan", "keep", "string", CODE | {"personal": ("plan",)}, "marks it as personal"),
        ("seen", "keep", "date", {}, "date that is kept whole"),
        ("seen", "keep", "timestamp", {}, "timestamp that is kept whole"),
        ("details", "keep", "object", {}, "nested"),
        ("remark", "keep", "string", {}, "free text"),
        ("remark", "keep", "string", {"max_length": 9, "patterns": (".*",)}, "free text"),
        ("line", "keep", "integer", {"keys": (("claim", "line"),)}, "part of a key"),
        ("ghost", "year", None, {}, "not in the contract"),
        ("ssn", "zip3", "string", {}, "treated as a ZIP code"),
        ("pin", "year", "integer", {}, "treated as a year"),
        ("year_month", "year", "integer", {}, "a part of a date"),
    ],
)
def test_these_are_neither(name, treatment, kind, settings, words):
    judgement = judged(name, treatment, kind, **settings)

    assert judgement.verdict == "neither"
    assert words in judgement.reasons[0]


@pytest.mark.parametrize(
    "name",
    [
        *("LastName", "initials", "city", "zip5", "service_date", "admit_month", "age", "birth_year", "phone", "fax"),
        *("email", "SSN", "mrn", "subscriber_no", "acct_nbr", "license_number", "vin", "device_serial", "url"),
        *("ip_address", "fingerprint", "photo", "visit_id"),
        *("years_old", "days_old", "AGEYRS", "AGE1", "PATIENTAGE", "MBRDOB", "married_year", "admitted", "death_ymd"),
        *("HOMEZIP", "borough", "cbsa", "encounter_number", "rx_no", "PATID"),
        *("discharged", "eff_from", "AdmitDT2", "DOS2", "PaidYM", "YearMo", "ZCTA", "SSN4", "Last4", "MbrNbr"),
        *("PatientSK", "EMPI", "ICN", "RxNumber", "MEME_CK", "MBI", "SubscriberID", "County", "notes"),
    ],
)
def test_a_kept_column_that_is_named_like_an_identifier_is_neither(name):
    assert "its name suggests" in judged(name, "keep", "integer", not_personal=(name,)).reasons[0]


@pytest.mark.parametrize(
    ("name", "kind", "settings"),
    [
        ("xq", "integer", {}),
        ("xq", "integer", {"bounds": (("<=", "50"),)}),
        *(("xq", "integer", between(*bounds)) for bounds in ((0, 90), (1, 12), (1, 31), (-99999, 0))),
        ("xq", "float", {}),
        ("xq", "decimal", MONEY),
        ("paid", "decimal", {"precision": 8, "scale": 0}),
        ("paid", "decimal", {"precision": 38, "scale": 18, "is_plain_number": True}),
        ("xq", "string", CODE),
        ("HouseholdCode", "string", CODE),
        ("plan_code", "string", {"max_length": 9}),
        ("xq", "string", {"valid_values": ("02134", "02135")}),
        ("xq", "string", {"valid_values": ("Jan", "Feb")}),
        ("xq", "integer", {"valid_values": tuple(map(str, range(1, 13)))}),
        ("xq", "string", {"reference_values": tuple("a" * length for length in range(1, 100))}),
    ],
)
def test_a_kept_column_needs_evidence_and_the_reason_says_what_to_add(name, kind, settings):
    judgement = judged(name, "keep", kind, **settings)

    assert judgement.verdict == "neither" and "`classification: internal`" in judgement.reasons[0]
    assert judged(name, "keep", kind, not_personal=(name,), **settings).reasons == [
        f"{name} (classified as not personal): kept, and taken on the contract's word to identify nobody"
    ]


@pytest.mark.parametrize("text_format", ["date", "date-time", "email", "uuid"])
def test_a_format_outweighs_a_label(text_format):
    judgement = judged("code", "keep", format=text_format, not_personal=("code",), **CODE)

    assert judgement.verdict == "neither" and text_format in judgement.reasons[0]


def test_only_a_plain_classification_says_that_a_column_is_not_personal(tmp_path):
    labels = ["Public", "internal", "non-PII", "confidential", "internal PII", "not public"]
    columns = ", ".join(f"{{name: {label}, logicalType: string, classification: {label}}}" for label in labels)
    head = "apiVersion: v3.1.0\nkind: DataContract\nid: a\nversion: 1.0.0\nstatus: active\n"
    (file := tmp_path / "a.odcs.yaml").write_text(f"{head}schema: [{{name: a, properties: [{columns}]}}]")

    assert read_contract(file).not_personal == ("Public", "internal", "non-PII")


@pytest.mark.parametrize(
    ("age_kind", "treatment", "verdict"),
    [("integer", "year", "neither"), ("integer", "age", "neither"), ("date", "year", "safe_harbor")],
)
def test_a_stored_age_beside_a_year_may_show_an_age_over_89(age_kind, treatment, verdict):
    properties = (Property("age", "age", age_kind), Property("admitted", "admitted", "date"))

    assert judged_together({"age": "age", "admitted": treatment}, properties).verdict == verdict
