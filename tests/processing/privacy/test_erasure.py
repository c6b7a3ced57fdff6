"""An erasure over time. Each test searches every decoded file of the lake, but for raw and the lists."""

import json
import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from lakezone.processing.local_lake import land_delivery
from lakezone.processing.spec import Changes, CopiesFolder, Table
from lakezone.processing.storage.local_folder import LocalFolder
from tests.processing.feed import column, contract, csv, day
from tests.processing.helpers import capture_file, parquet_rows

from .insurer import ANN, BOB, CAT, COLUMNS, HEADER, MEMBERS, Insurer, files_with

HER = ("M-ann", "Annabel")
KINDS = {
    "keyed": (MEMBERS, "transactional"),
    "appended": (contract(*COLUMNS), "transactional"),
    "master": (MEMBERS, "master"),
    "keyed by another column": (contract(*COLUMNS, key=("name",)), "transactional"),
}


@pytest.fixture
def lake(tmp_path):
    return Insurer(tmp_path).with_erase().erase(1).deliver(1, ANN, BOB).run()


@pytest.mark.parametrize("kind", KINDS)
def test_a_person_leaves_every_table_and_stays_out(tmp_path, kind):
    lake = Insurer(tmp_path, *KINDS[kind]).with_erase().with_copy(suppress=False).erase(1)
    lake.with_product("a", "FROM m", m=lake.members.enriched).with_product("b", "FROM a", a=lake.curated("a"))
    lake.with_product("c", "FROM copy", copy=lake.copy_folder).deliver(1, ANN, BOB).run().deliver(2, ANN, BOB).run()
    her = (*HER, lake.pseudonym("M-ann"))
    assert {path.split("/")[4] for path in lake.traces(*her)} >= {"a", "b", "c", "copies", "general"}

    assert lake.erase(2, "M-ann").run().traces(*her) == []
    assert set(lake.members.rows()) == set(lake.result("b")) == {BOB}

    lake.erase(3).deliver(3, ANN, BOB, CAT).run()
    assert set(lake.members.rows()) == {BOB, CAT}
    assert lake.members.record(3)["rows_erased"] == 1
    before = lake.members.rows()
    lake.members.configure(rebuild=1)
    assert lake.run().members.rows() == before
    assert lake.traces(*her) == []
    assert not lake.causes("held")
    assert len(lake.receipts()) == 1


def test_the_receipt_has_counts_and_says_what_remains(tmp_path):
    settings = {"untouched_layers": (("raw", 30), ("inbox", None)), "soft_delete_days": 7, "products": ("z/p/d",)}
    lake = Insurer(tmp_path).with_erase(**settings).erase(1)
    lake.deliver(1, ANN, BOB, CAT, ("M-ann", "Annabel", "twice")).deliver(2, a_csv="Annabel\0\xff").run()
    (receipt,) = lake.erase(2, "M-ann", "M-nobody").run().receipts()

    def days_until(text):
        return text and round((datetime.fromisoformat(text) - lake.now()) / timedelta(days=1))

    assert receipt["people"] == 2
    assert receipt["removed"] == {"rows": 1, "rejected_rows": 1, "rejected_files": 1, "old_output_rows": 0}
    assert days_until(receipt["products"]["made_again_or_emptied_by"]) == 3
    remains = {entry["where"]: days_until(entry["until"]) for entry in receipt["remains"]}
    assert remains.items() >= {"raw": 30, "inbox": None, "soft delete": 10, "sandboxes": None}.items()
    assert lake.traces(*HER, "M-nobody") == []
    assert len(lake.later(days=2).run().receipts()) == 1


@pytest.mark.parametrize("is_erased_first", [False, True])
def test_rejected_rows_keep_their_text_only_if_they_are_known_to_be_someone_elses(tmp_path, is_erased_first):
    lake = Insurer(tmp_path).with_erase().erase(1, *["M-ann"] * is_erased_first)
    lake.members.configure(hold=replace(lake.members.dataset.hold, rejected_above=100))
    rows = [
        ("M-ann", "Annabel", "far too long"),
        (None, "Annabel", "gold"),
        ("Annabel", "M-ann", "swapped columns"),
        ("M-ann", "Annabel", "one", "too many"),
        ("M-bob", "Robertson", "far too long"),
    ]
    files = {"a_csv": csv(*rows, CAT, header=HEADER), "for-M-ann_csv": csv(rows[0], header=HEADER)}
    lake.deliver(1, **files, **{"M-ann_pdf": b"%PDF Annabel\0"}).run().erase(2, "M-ann").run()

    assert lake.traces(*HER) == []
    rejected = parquet_rows(lake.members.error / day(1) / "rows.parquet")
    assert [row[3] for row in rejected] == [None] * 4 + ["M-bob,Robertson,far too long", None]
    assert all(row[4] for row in rejected)


def test_rows_that_were_rejected_before_erase_was_set_go_too(tmp_path):
    lake = Insurer(tmp_path).deliver(1, ("M-ann", "Annabel", "far too long"), BOB, CAT).run()
    assert lake.traces(*HER)
    assert lake.with_erase().erase(1, "M-ann").run().traces(*HER) == []


def test_someone_who_is_only_in_old_versions_is_erased(tmp_path):
    lake = Insurer(tmp_path, kind="master").with_erase().erase(1)
    lake.with_product("a", "FROM m", m=lake.members.enriched).deliver(1, ANN, BOB).run().deliver(2, BOB).run()
    assert lake.erase(2, "M-ann").run().traces(*HER) == []


def test_an_id_counts_even_if_it_left_the_list_before_the_job_looked(lake):
    lake.erase(2, "M-ann").erase(3, "M-cat").run(only_lists=True).deliver(2, CAT).run()
    assert lake.members.rows() == [BOB]


def test_a_held_list_stops_deliveries_and_still_erases(lake):
    lake.erase(2, bad=["M-ann"]).deliver(2, CAT).run()
    assert lake.members.rows() == [BOB]
    assert lake.traces(*HER) == []
    assert "It takes no new rows" in lake.causes("held")
    assert lake.erase(3).run().members.rows() == [BOB, CAT]


def test_there_is_no_table_until_the_list_has_arrived(tmp_path):
    lake = Insurer(tmp_path).with_erase().deliver(1, ANN, BOB).run()
    assert lake.members.rows() is None
    assert "never had a good delivery" in lake.causes("held")
    assert lake.erase(1, "M-ann").run().members.rows() == [BOB]


def test_erasures_outlive_their_list(lake):
    lake.erase(2, "M-ann").run()
    shutil.rmtree(lake.root / "lists/erasures")
    assert lake.erase(3).deliver(2, ANN).run().members.rows() == [BOB]


def test_another_key_holds_the_table_until_a_reset(lake):
    lake.erase(2, "M-ann").run()
    (lake.root / "lists/keys/erasures").unlink()
    assert lake.deliver(2, ANN, CAT).run().members.rows() == [BOB]
    assert "can't tell who is erased" in lake.causes("held")
    assert lake.with_erase(reset=1).run().members.rows() == [BOB, CAT]


def test_a_mistaken_erasure_can_be_undone(lake):
    lake.erase(2, "M-ann").erase(3, "M-ann", "M-bob").run()
    lake.erasures.configure(discard=(day(3),))
    lake.with_erase(reset=1).members.configure(rebuild=1)
    assert lake.run().members.rows() == [BOB]


def test_an_id_in_doubt_is_not_erased_without_an_alert(lake):
    lake.erase(2, "m-ANN").run().run()
    assert lake.members.rows() == [ANN, BOB]
    assert "their rows are not erased" in lake.causes("held")
    assert lake.with_erase(match="loose").run().members.rows() == [BOB]
    assert not lake.causes("held")
    assert lake.traces(*HER) == []


CLAIMS = contract(column("claim"), column("member", "string"), column("version"), key=("claim",))


@pytest.mark.parametrize("changes", [None, Changes("version")])
@pytest.mark.parametrize("order", ["1 e 2", "1 2 e", "2 e 1", "e 2 1", "e 1 2"])
def test_a_claim_that_was_moved_to_an_erased_person_does_not_go_back_to_the_earlier_one(tmp_path, changes, order):
    lake = Insurer(tmp_path, CLAIMS, header="claim,member,version", changes=changes).with_erase().erase(1)
    steps = {
        "1": lambda: lake.deliver(1, (7, "M-bob", 1), (8, "M-ann", 1)),
        "2": lambda: lake.deliver(2, (7, "M-ann", 2), (8, "M-bob", 2)),
        "e": lambda: lake.erase(2, "M-ann"),
    }
    for step in order.split():
        steps[step]().run()
    assert lake.members.rows() == [(8, "M-bob", 2)]
    assert lake.traces("M-ann") == []


def test_a_whole_delivery_does_not_count_erased_rows_as_missed(tmp_path):
    lake = Insurer(tmp_path, CLAIMS, header="claim,member,version", watermark="version").with_erase().erase(1)
    rows = [(7, "M-ann", 1), (8, "M-bob", 2)]
    lake.deliver(1, *rows, marker={"whole": True}).run().erase(2, "M-ann").deliver(2, *rows, marker={"whole": True})
    assert lake.run().members.rows() == [(8, "M-bob", 2)]
    assert not lake.causes("missed")


def test_a_product_that_cannot_be_made_again_is_emptied_at_the_deadline(lake):
    lake.with_product("a", "FROM m", m=lake.members.enriched).with_product("b", "FROM a", a=lake.curated("a")).run()
    lake.with_product("a", "SELECT nothing FROM m", m=lake.members.enriched).erase(2, "M-ann").run(may_fail=True)
    assert lake.later(hours=71).run(may_fail=True).result("b") == [ANN, BOB]

    lake.later(hours=2).run(may_fail=True)
    assert lake.result("a") == lake.result("b") == []
    assert lake.traces(*HER) == []
    assert "past its deadline" in lake.causes("emptied", "actuaries")

    assert lake.with_product("a", "FROM m", m=lake.members.enriched).run().result("b") == [BOB]


def test_a_product_that_can_no_longer_see_its_input_is_emptied(lake):
    lake.with_product("a", "FROM m", m=lake.members.enriched).run()
    shutil.rmtree(lake.root / "members")
    assert lake.run().result("a") == [ANN, BOB]
    assert lake.later(hours=73).run().result("a") == []


def test_what_is_remembered_of_a_person_depends_on_the_key(tmp_path):
    hashes = []
    for name in ("one", "two"):
        lake = Insurer(tmp_path / name).with_erase().erase(1, "M-ann").deliver(1, BOB).run()
        hashes.append(parquet_rows(*lake.members.enriched.glob("_lakezone/keys-*.parquet")))
        assert files_with(lake.members.enriched, [lake.read_key("erasures").hex()]) == []
    assert len(hashes[0]) == len(hashes[1]) == 1
    assert hashes[0] != hashes[1]


def test_staging_and_a_consumers_copy_follow_an_erasure(lake):
    lake.with_product("a", "FROM m", m=lake.members.enriched)
    lake.products = [replace(lake.products[0], warehouse=Table("actuaries", "a"))]
    lake.consumer_copies = (CopiesFolder(str(lake.root / "consumer"), ("a",)),)
    lake.run().deliver(2, CAT).run()
    assert {path.partition("/")[0] for path in lake.traces(*HER)} == {"members", "curated", "staging", "consumer"}
    assert lake.erase(2, "M-ann").run().traces(*HER) == []
    assert len(lake.traces("Catriona")) == 4


def test_a_stream_is_erased_and_its_receipt_names_the_event_hub(tmp_path):
    lake, file = Insurer(tmp_path / "lake", stream=True).with_erase().erase(1), tmp_path / "events.avro"
    file.write_bytes(
        capture_file(*(json.dumps(dict(zip(HEADER.split(","), row, strict=True))).encode() for row in (ANN, BOB)))
    )
    for number in (2, 3):
        land_delivery(LocalFolder(lake.members.raw), [file], lake.now() - timedelta(hours=5 - number), is_stream=True)
        lake.run().erase(number, "M-ann").run()
    assert lake.members.rows() == [BOB]
    assert lake.traces(*HER) == []
    assert "Event Hubs" in [entry["where"] for entry in lake.receipts()[0]["remains"]]


@pytest.mark.slow
def test_spark_merges_and_results_follow_an_erasure(tmp_path, spark_on_path):
    lake = Insurer(tmp_path, CLAIMS, header="claim,member,version", engine="spark", staging=str(tmp_path / "merge"))
    lake.with_erase().erase(1).with_product("a", "SELECT * FROM m", "spark", m=lake.members.enriched)
    lake.deliver(1, (7, "M-bob", 1), (8, "M-ann", 1), (9, "M-cat", 1)).run()
    lake.erase(2, "M-ann").deliver(2, (7, "M-ann", 2)).run()
    assert lake.members.rows() == lake.result("a") == [(9, "M-cat", 1)]
    assert lake.traces("M-ann") == []
