"""The table of a dataset with a view, over several exports."""

import gzip
import io
import json
import random
import zipfile
from dataclasses import replace
from decimal import Decimal

import pytest

from lakezone.processing.spec import Holds
from tests.fhir.exports import NAMES, Exports, columns, definition, in_spec, names_view, ndjson, patient
from tests.processing.feed import column, contract, day
from tests.processing.helpers import parquet_rows
from tests.processing.privacy.insurer import Insurer, files_with

LENIENT = Holds(rejected_above=100)
OUTCOME = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "diagnostics": "Patient/x"}]}


@pytest.fixture
def lake(tmp_path):
    return Exports(tmp_path, hold=LENIENT).export(2, patient("a", 2, "A1", "A2"), patient("b", 2, "B"))


def rejected(feed):
    (file,) = feed.error.rglob("*.parquet")
    return [(place, *reasons) for _, _, place, _, reasons in parquet_rows(file)]


def manifest(**output):
    return json.dumps({"transactionTime": "2026-01-01T00:00:00Z", "output": [{"type": "Patient", **output}]}, indent=2)


def test_only_its_own_type_is_taken_from_a_whole_export(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("job/Patient-3.ndjson", ndjson(patient("c", 1, "C")))
    visit = {"id": "v", "resourceType": "Encounter", "contained": [patient("x", 1, "X")]}
    files = {
        "Patient-2_ndjson_gz": gzip.compress(b"\xef\xbb\xbf" + ndjson(patient("b", 1, "B"), "").encode()),
        "more_zip": packed.getvalue(),
        "Encounter_ndjson": ndjson(visit, '{"resourceType": "Encounter", "cut'),
        "error_ndjson": ndjson(OUTCOME),
        "empty_ndjson": "",
        "manifest_json": manifest(),
    }

    feed = Exports(tmp_path).export(1, patient("a", 1, "A"), **files)

    assert feed.rows() == [("a", "A"), ("b", "B"), ("c", "C")]
    assert not feed.held and not feed.events("rejected", "rows")


@pytest.mark.parametrize("is_one_delivery", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        (("2026-01-01T23:00:00-05:00", "1"), ("2026-01-02T01:00:00Z", "2"), "first"),
        (("2026-01-01T00:00:00.0000001Z", "1"), ("2026-01-01T00:00:00Z", "2"), "first"),
        (("2026-01-01T00:00:00Z", "10"), ("2026-01-01T01:00:00.000+01:00", "9"), "first"),
        ((None, "f00d"), (None, "beef"), "second"),
    ],
)
def test_the_latest_goes_by_instant_then_number_then_position(tmp_path, is_one_delivery, first, second, winner):
    versions = [
        patient("a", 1, name, meta={"lastUpdated": time, "versionId": number})
        for name, (time, number) in (("first", first), ("second", second))
    ]
    feed = Exports(tmp_path)

    feed.export(1, *versions) if is_one_delivery else feed.export(2, versions[1]).export(1, versions[0])

    assert feed.rows() == [("a", winner)]


def test_a_version_replaces_all_rows_even_with_none_and_an_older_one_brings_none_back(lake):
    assert lake.export(3, patient("a", 3, "A3")).rows() == [("a", "A3"), ("b", "B")]
    assert lake.export(4, patient("a", 4, "A4", active=False)).rows() == [("b", "B")]
    assert lake.export(5, patient("a", 3, "A3")).export(1, patient("a", 1, "A0")).rows() == [("b", "B")]
    assert lake.configure(rebuild=1).run().rows() == [("b", "B")] and not lake.held


def test_a_resent_export_rewrites_nothing(lake):
    files = set(lake.enriched.glob("*.parquet"))

    lake.export(3, patient("a", 2, "A2", "A1"), patient("b", 2, "B"))

    assert set(lake.enriched.glob("*.parquet")) == files and set(lake.rows("_delivery")) == {(day(2),)}


def test_a_version_with_one_bad_row_is_rejected_whole_and_counted_until_a_good_one_comes(lake):
    lake.export(3, patient("a", 4, "fine", "far too long"))

    assert lake.rows() == [("a", "A1"), ("a", "A2"), ("b", "B")]
    assert [place for place, _ in rejected(lake)] == [1, 1]
    assert lake.summary().keys_with_rejected_change == 1
    assert lake.export(4, patient("a", 3, "A3")).summary().keys_with_rejected_change == 1
    assert lake.export(5, patient("a", 5)).summary().keys_with_rejected_change == 0


def test_a_bad_line_is_rejected_with_its_number(tmp_path):
    deletes = {"resourceType": "Bundle", "type": "transaction", "entry": [{"request": {"url": "Patient/a"}}]}
    lines = [
        *(patient("a", 1, "A"), "", '{"resourceType": "Patient", "id": "b"', "[1]", patient("", 1, "C")),
        *(patient("a", 2, name="text"), patient("d", 1, meta={"lastUpdated": "2026"}), patient("e", 1, "\ud800")),
        *('{"resourceType": "Patient", "id": "f", "x": NaN}', deletes),
    ]

    feed = Exports(tmp_path, hold=LENIENT).export(1, *lines)

    assert feed.rows() == [("a", "A")]
    words = ("valid JSON", "no resourceType", "no id", "HumanName", "no instant", "valid JSON", "valid JSON", "Bundle")
    found = rejected(feed)
    assert [place for place, _ in found] == list(range(3, 11))
    assert all(word in reason for word, (_, reason) in zip(words, found, strict=True))


def test_the_share_that_is_rejected_counts_resources_that_give_no_row(tmp_path):
    feed = Exports(tmp_path).export(1, patient("a", 1, "A"))

    assert feed.export(2, patient("a", 2), patient("b", 2), "junk").rows() == [] and not feed.held


def test_a_version_that_repeats_a_primary_key_leaves_the_one_before(tmp_path):
    feed = Exports(tmp_path, contract(*NAMES.properties, key=("id", "family")))

    feed.export(1, patient("a", 1, "A"), patient("a", 2, "A", "B"), patient("a", 3, "C", "C"))

    assert feed.rows() == [("a", "A"), ("a", "B")]
    assert feed.record(1)["resources"] == {"read": 3, "rejected": 1, "outdated": 1}


def test_decimals_keep_their_digits_and_a_partial_date_is_never_guessed(tmp_path):
    amount = "extension.value.ofType(decimal)"
    view = definition(columns(id="id", exact=amount, text=amount, born="birthDate", start="birthDate.lowBoundary()"))
    texts = (column(name, "string") for name in ("id", "text", "born"))
    rules = contract(*texts, column("exact", "decimal", precision=30, scale=20), column("start", "date"))
    digits = "1.12345678901234567890"
    line = f'{{"resourceType":"Patient","id":"a","birthDate":"1970","extension":[{{"valueDecimal":{digits}}}]}}'

    ((*found, start),) = Exports(tmp_path / "a", rules, view=in_spec(view)).export(1, line).rows()
    as_date = Exports(tmp_path / "b", contract(column("id", "string"), column("born", "date")), view=in_spec(view))

    assert (*found, str(start)) == ("a", digits, "1970", Decimal(digits), "1970-01-01")
    assert as_date.export(1, line).record(1)["rows_rejected"] == 1


def test_a_changed_view_rebuilds_the_table_even_to_fewer_rows_and_other_columns(lake):
    view = definition(columns(id="id", first="name.family.first()"), where=["id = 'a'"])

    lake.configure(view=in_spec(view), contract=contract(column("id", "string"), column("first", "string"))).run()

    assert lake.rows() == [("a", "A1")] and not lake.held


def test_a_changed_view_waits_if_raw_has_lost_a_resource(lake):
    lower = in_spec(names_view("family.lower()"))
    lake.export(3, patient("a", 2, "A1", "A2")).expire(2)

    assert "1 resources came only in" in lake.configure(view=lower).run().held[""]
    assert lake.rows() == [("a", "A1"), ("a", "A2"), ("b", "B")]

    lake.configure(view=in_spec(names_view())).export(4, patient("b", 2, "B"))
    assert lake.configure(view=lower).run().rows() == [("a", "a1"), ("a", "a2"), ("b", "b")] and not lake.held


def test_a_rebuild_keeps_the_rows_and_versions_that_raw_has_lost(lake):
    lake.export(3, patient("a", 3)).export(4, patient("a", 1, "old"), patient("b", 1, "old")).expire(2, 3)

    assert lake.configure(rebuild=1).run().rows() == [("b", "B")] and not lake.held


def test_a_discarded_export_gives_back_the_earlier_versions(lake):
    lake.export(3, patient("a", 3)).configure(discard=(day(3),)).run()

    assert lake.rows() == [("a", "A1"), ("a", "A2"), ("b", "B")]


def test_a_whole_export_deletes_what_it_lacks_even_if_it_comes_late(lake):
    lake.export(4, patient("b", 2, "B")).export(3, patient("c", 1, "C"), patient("d", 1), marker={"whole": True})

    assert lake.rows() == [("b", "B"), ("c", "C")]


def test_what_the_table_remembers_has_no_id(tmp_path):
    feed = Exports(tmp_path).export(1, patient("gone-for-good", 1), patient("in-the-table", 1, "B"))

    assert files_with(feed.enriched, ["in-the-table"]) and not files_with(feed.enriched, ["gone-for-good"])


@pytest.mark.parametrize("key", ["id", "family"])
def test_an_erased_person_stays_out_and_their_version_still_replaces_others(tmp_path, key):
    lake = Insurer(tmp_path, NAMES, view=in_spec(names_view())).with_erase().erase(1)
    erase = lake.members.dataset.erase
    lake.members.configure(erase=replace(erase, people=replace(erase.people, key=key)))
    lake.deliver(1, p_ndjson=ndjson(patient("M-ann", 1, "M-ann"), patient("b", 1, "B"), patient("c", 1, "C"))).run()

    assert lake.erase(2, "M-ann").run().members.rows() == [("b", "B"), ("c", "C")]

    again = [patient("M-ann", 2, "M-ann"), patient("b", 2, *(["M-ann"] if key == "family" else []))]
    assert lake.deliver(2, p_ndjson=ndjson(*again)).run().members.rows() == [("c", "C")]
    assert lake.traces("M-ann") == []


def test_a_master_snapshot_goes_by_its_own_resources_alone(tmp_path):
    feed = Exports(tmp_path, kind="master")
    feed.export(1, *(patient(id_, 1, "X") for id_ in "abcd"), error_ndjson=ndjson(OUTCOME))

    feed.export(2, patient("a", 2, "new"), patient("a", 1, "X"), patient("b", 2), patient("c", 2))

    assert feed.rows() == [("a", "new")] and not feed.held
    assert "older export" in feed.export(3, *(patient(id_, 1, "X") for id_ in "abcd")).held[day(3)]


@pytest.mark.parametrize(("listed", "is_held"), [(1, False), (2, True)])
def test_a_master_snapshot_must_have_what_its_manifest_lists(tmp_path, listed, is_held):
    feed = Exports(tmp_path, kind="master").export(1, patient("a", 1, "A"), manifest_json=manifest(count=listed))

    assert ("manifest lists 2 Patient" in feed.held.get(day(1), "")) == is_held


def test_a_master_table_whose_snapshot_is_lost_takes_a_new_view_with_the_next(tmp_path):
    feed = Exports(tmp_path, kind="master").export(1, patient("a", 1, "A")).expire(1)

    assert feed.configure(view=in_spec(names_view("family.lower()"), None)).run().rows() == [("a", "A")] and feed.held
    assert feed.export(2, patient("a", 1, "A")).rows() == [("a", "a")] and not feed.held


@pytest.mark.slow
def test_spark_merges_to_the_same_table(lake, spark_on_path):
    lake.configure(engine="spark", staging=str(lake.root / "staging"))

    assert lake.export(3, patient("a", 3, "A3"), patient("b", 2, "B")).rows() == [("a", "A3"), ("b", "B")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_exports_gives_each_resources_latest_good_version(tmp_path, seed):
    chance = random.Random(seed)

    def any_patient():
        families = chance.choices(["A", "B", "C", "far too long"], [3, 3, 3, 1], k=chance.randrange(3))
        return patient(chance.choice("abcd"), chance.randint(1, 3), *families, active=chance.random() < 0.8)

    def rows_of(resource):
        return [(resource["id"], name["family"]) for name in resource["name"] if resource["active"]]

    exports = {number: [any_patient() for _ in range(chance.randint(1, 5))] for number in range(1, 7)}
    feed, sent = Exports(tmp_path, hold=LENIENT), []
    for number in chance.sample(list(exports), len(exports)):
        sent.append(number)
        resources = [resource for earlier in sorted(sent) for resource in exports[earlier]]
        good = [resource for resource in resources if all(len(family) <= 8 for _, family in rows_of(resource))]
        latest = {resource["id"]: resource for resource in sorted(good, key=lambda item: item["meta"]["versionId"])}
        expected = sorted(row for resource in latest.values() for row in rows_of(resource))

        assert (feed.export(number, *exports[number]).rows() or []) == expected
    assert feed.configure(rebuild=1).run().rows() == expected and not feed.held
