"""A copied source's pipelines run in Microsoft's framework over several windows, and the job reads the result."""

from datetime import UTC, datetime, timedelta

import pytest

from lakezone.processing.spec import Changes
from tests.processing.feed import AMOUNT, KEYED, UNKEYED, Feed, column, contract, csv
from tests.support.pipeline_runs import Failed, File, Runs
from tests.support.project import CRM, Project

pytestmark = pytest.mark.slow

START = datetime(2026, 6, 1, 18, tzinfo=UTC)  # so window 6 ends at midnight
SCHEDULE = {"every": "1h", "start": "2026-06-01T18:00:00Z", "look_back": "90m"}  # which is two windows
DATASETS = {
    "plain": {},
    "hourly": {"partition": "hourly"},
    "prompt": {"schedule": SCHEDULE | {"look_back": "0m"}},
    "bare": {"contract": None, "schedule": {"every": "1h", "start": SCHEDULE["start"]}},
    "bare_list": {"contract": None, "kind": "master", "schedule": {"every": "1h", "start": SCHEDULE["start"]}},
    "manual": {"schedule": None},
    "list": {"kind": "master"},
    "parts": {"kind": "master", "snapshot": "folder"},
    "dated": {"kind": "master", "snapshot": "changed"},
}


def at(hours):
    return f"{START + timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}"


class SourceRuns(Runs):
    """Adds what Microsoft documents of a listing by time, and of a copy's output."""

    can_list = True
    has_failed_to_list = False
    longest_listing = 1000  # stands for the limit of 4 MB

    def _act(self, activity):
        settings, before = activity["typeProperties"], len(self.files)
        if end := settings.get("storeSettings", {}).get("modifiedDatetimeEnd"):
            folder, end = self._place(settings["dataset"]), datetime.fromisoformat(end)
            names = [name for name in self.under(f"{folder}/") if "/" not in name]
            start = datetime.fromisoformat(settings["storeSettings"]["modifiedDatetimeStart"])
            times = {name: datetime.fromisoformat(self.files[f"{folder}/{name}"].changed) for name in names}
            older = [name for name, time in times.items() if start <= time < end]
            if not self.can_list or len(older) > self.longest_listing:
                self.has_failed_to_list = True
                raise Failed
            return {"childItems": [{"name": name, "type": "File"} for name in older]}
        output = super()._act(activity)
        return {"filesWritten": len(self.files) - before} if activity["type"] == "Copy" else output


class Source:
    """One dataset's folder in a source, its pipeline and its job. Times are in hours from the schedule's start."""

    def __init__(self, runs, name, feed):
        self.runs, self.name, self.feed, self.windows_run = runs, name, feed, 0

    def put(self, file, changed, *rows, header="id,amount"):
        self.runs.files[f"source/{self.name}/{file}"] = File(csv(*rows, header=header), at(changed))
        return self

    def remove(self, file):
        del self.runs.files[f"source/{self.name}/{file}"]
        return self

    def window(self, end):
        return self.runs.run(f"copy_crm__{self.name}", at(end + 0.25), windowStart=at(end - 1), windowEnd=at(end))

    def until(self, end):
        while self.windows_run < end:
            self.windows_run += 1
            assert self.window(self.windows_run) or self.runs.has_failed_to_list
        return self

    def by_hand(self, time):
        assert self.runs.run(f"copy_crm__{self.name}", at(time))
        return self

    def in_raw(self):
        return {
            path.partition(f"/sensitive/{self.name}/")[2]: file.content
            for path, file in self.runs.files.items()
            if path.startswith("raw")
        }

    def table(self):
        for path, content in sorted(self.in_raw().items(), key=lambda item: item[0].endswith(".json")):
            if not (file := self.feed.raw / path).exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(content)
        return self.feed.run().rows()

    def assert_a_rebuild_agrees(self):
        before, held = self.feed.rows("id", "amount", "_delivery"), self.feed.held.keys()
        assert self.feed.configure(rebuild=1).run().rows("id", "amount", "_delivery") == before
        assert self.feed.held.keys() == held and self.feed.events("rebuilt", "rows") == [len(before)]


@pytest.fixture(scope="module")
def plan_with(tmp_path_factory):
    plans = {}

    def plan_with(is_write_once):
        if is_write_once not in plans:
            project = Project(tmp_path_factory.mktemp("late")).as_the_example().with_secrets("dev", "crm")
            common = {"class": "sensitive", "contract": "orders.odcs.yaml", "schedule": SCHEDULE}
            project.set(
                CRM,
                datasets={name: common | {"path": name} | keys for name, keys in DATASETS.items()},
                **({"raw": {"immutable_days": 30}} if is_write_once else {}),
            )
            plans[is_write_once] = project.plan()
        return plans[is_write_once]

    return plan_with


@pytest.fixture
def source(framework, plan_with, tmp_path):
    def source(name, dataset_contract=KEYED, is_write_once=False, **settings):
        runs = SourceRuns(framework, plan_with(is_write_once))
        runs.write_once = "raw-crm/" if is_write_once else ()
        kind = DATASETS[name].get("kind", "transactional")
        return Source(runs, name, Feed(tmp_path, dataset_contract, kind, **settings))

    return source


@pytest.mark.parametrize("name", ["plain", "hourly"])
def test_a_late_file_is_picked_up_and_loses_to_newer_ones(source, name):
    files = source(name).put("a.csv", 0.5, (1, 10), (2, 20), (9, -1)).put("b.csv", 1.5, (2, 22)).until(2)
    assert files.table() == [(1, 10), (2, 22)]

    files.put("sub/late.csv", 0.2, (1, 9), (2, 19), (3, 30)).put("later.csv", 1.1, (4, 40)).until(5)

    assert files.table() == [(1, 10), (2, 22), (3, 30), (4, 40)]
    assert files.feed.events("missed", "rows") == [1], "key 1 is in two files of one window"
    assert not files.feed.events("rejected", "rows") and not files.feed.held
    assert sum(path.endswith("/a.csv") for path in files.in_raw()) == 2
    files.assert_a_rebuild_agrees()


@pytest.mark.parametrize("resent", [None, "append", "replace"])
def test_with_no_key_no_file_is_counted_twice(source, resent):
    files = source("plain", UNKEYED, resent=resent).put("a.csv", 0.5, (1, 10)).put("b.csv", 1.5, (2, 20)).until(2)
    files.put("late.csv", 0.7, (3, 30)).put("soon.csv", 2.1, (4, 40)).by_hand(2.3)
    rows = [(1, 10), (2, 20), (3, 30), (4, 40)]
    assert files.table() == rows

    assert files.until(5).table() == rows and not files.feed.held
    files.assert_a_rebuild_agrees()


@pytest.mark.parametrize("settings", [{}, {"dataset_contract": UNKEYED, "resent": "replace"}])
def test_a_file_that_was_written_again_with_its_old_time_corrects_the_first(source, settings):
    files = source("plain", **settings).put("a.csv", 0.5, (1, 10)).until(1)

    assert files.put("a.csv", 0.5, (1, 11)).until(3).table() == [(1, 11)]


def test_a_second_look_with_nothing_new_changes_nothing_and_gets_round_no_hold_or_discard(source):
    files = source("plain", discard=("LoadTS=20260601200000",))
    files.put("a.csv", 0.5, (1, 10)).put("unwanted.csv", 1.5, (2, 20)).put("bad.csv", 2.5, (3, -1)).until(3).table()
    finished = files.feed.enriched / "_lakezone/_finished.json"
    before = finished.read_text()

    assert files.until(5).by_hand(5.5).table() == [(1, 10)] and finished.read_text() == before
    assert list(files.feed.held) == ["LoadTS=20260601210000"] and not files.feed.events("rejected", "rows")
    assert files.feed.events("status", "last_delivery") == ["2026-06-01T19:00:00+00:00"]


@pytest.mark.parametrize("is_write_once", [False, True])
def test_a_second_look_that_fails_is_done_by_the_retry(source, is_write_once):
    files = source("plain", UNKEYED, is_write_once).put("a.csv", 0.5, (1, 10)).until(2).put("late.csv", 0.6, (2, 20))
    files.put("c.csv", 2.5, (3, 30)).runs.fail_on = "late.csv"

    assert not files.window(3) and files.window(3)

    before = files.in_raw()
    assert files.window(3) and files.in_raw() == before
    assert files.table() == [(1, 10), (2, 20), (3, 30)] and not files.feed.events("rejected", "files")


@pytest.mark.parametrize("name", ["plain", "prompt"])
def test_a_file_behind_the_look_back_raises_an_alert_and_a_run_by_hand_fetches_it(source, name):
    files = source(name).put("history.csv", -50, (7, 70)).put("a.csv", 0.5, (1, 10)).put("b.csv", 1.5, (1, 11))
    assert files.until(4).table() == [(1, 11)] and not files.feed.events("missed", "files")

    assert files.put("ancient.csv", -900, (1, 1), (5, 50)).until(6).table() == [(1, 11)]
    assert files.feed.events("missed", "files") == [1]

    assert files.by_hand(6.5).table() == [(1, 11), (5, 50), (7, 70)] and not files.feed.events("rejected", "rows")
    assert files.put("c.csv", 6.2, (5, 55)).until(9).table() == [(1, 11), (5, 55), (7, 70)]
    assert not files.feed.events("missed", "files")
    files.assert_a_rebuild_agrees()


@pytest.mark.parametrize("hindrance", ["as many files are removed", "the folder is too large to list"])
def test_a_file_that_is_days_late_raises_an_alert_though(source, hindrance):
    files = source("plain").put("a.csv", 0.5, (1, 10)).put("b.csv", 2.5, (2, 20)).put("c.csv", 4.5, (3, 30))
    for number in range(6):
        files.put(f"old-{number}.csv", -900, (9, 90))
    files.put("leaves-the-recent-ones-at-midnight.csv", -130, (9, 90))
    if "large" in hindrance:
        files.runs.longest_listing = 5
    assert files.until(5).table() and not files.feed.events("missed", "files")

    files.put("late.csv", -70, (5, 50)).remove("old-0.csv").until(7).table()

    assert files.feed.events("missed", "files") == [1]


def test_with_no_contract_a_late_file_fails_one_run_and_nothing_is_copied_twice(source):
    files = source("bare").put("old.csv", -900, (9, 90)).put("a.csv", 0.5, (1, 10)).put("b.csv", 1.5, (2, 20)).until(2)
    files.remove("old.csv").put("late.csv", 0.6, (3, 30)).put("c.csv", 2.5, (4, 40))

    assert not files.window(3) and "LoadTS=20260601210000/_delivered.json" in files.in_raw()
    assert files.window(3), "which is the trigger's retry"

    files.until(7).put("ancient.csv", -5000, (5, 50))
    assert sorted(path[-5:] for path in files.in_raw() if path.endswith(".csv")) == ["a.csv", "b.csv", "c.csv"]
    assert not files.window(8)
    assert any(path.endswith("late.csv") for path in files.by_hand(8.5).in_raw()) and files.window(9)


def test_with_no_contract_a_master_is_still_copied_once_a_day(source):
    files = source("bare_list").put("eu.csv", 0.5, (1, 10)).until(2).put("late.csv", -99, (2, 20)).until(7)

    assert [path for path in files.in_raw() if "late" in path] == ["LoadTS=20260602000000/late.csv"]


def test_a_run_by_hand_brings_back_no_deleted_key_and_wins_no_tie(source):
    columns, header = (column("id"), AMOUNT, column("seq"), column("op", "string")), "id,amount,seq,op"
    files = source("plain", contract(*columns, key=("id",)), changes=Changes("seq", (("op", ("D",)),)))
    files.put("old.csv", -5, (1, 1, 1, "U"), (2, 2, 1, "U"), (3, 3, 9, "U"), header=header)
    files.put("a.csv", 0.5, (1, 10, 1, "U"), (2, None, None, "D"), (3, 30, 1, "U"), header=header).until(1).table()

    assert files.by_hand(1.5).table() == [(1, 10, 1, "U"), (3, 3, 9, "U")]
    files.assert_a_rebuild_agrees()


def test_a_folder_that_can_not_be_listed_is_still_copied_and_raises_no_false_alert(source):
    files = source("plain").put("a.csv", 0.5, (1, 10)).put("b.csv", 1.5, (2, 20)).put("c.csv", 2.5, (3, 30)).until(3)
    files.put("late.csv", 1.6, (4, 40)).runs.can_list = False
    files.until(4).runs.can_list = True

    assert len(files.until(5).table()) == 4 and not files.feed.events("missed", "files")


def test_with_no_schedule_each_run_by_hand_brings_what_has_changed(source):
    files = source("manual").put("a.csv", 0, (1, 10)).put("b.csv", 0, (2, 20)).by_hand(1)

    assert files.put("c.csv", 1.5, (1, 11)).put("b.csv", 1.5, (2, 21)).by_hand(2).table() == [(1, 11), (2, 21)]
    assert files.put("b.csv", 2.5, (2, 20)).by_hand(3).table() == [(1, 11), (2, 20)]
    assert not files.feed.events("rejected", "rows")


def test_windows_that_ran_before_there_were_second_looks_are_not_counted_twice(source, monkeypatch):
    files = source("plain").put("a.csv", 0.5, (1, 10), (9, -1)).until(2)
    with monkeypatch.context() as patch:  # a table's state from then has no hashes of files
        patch.setattr("lakezone.processing.ingest.delivery.file_hashes", lambda *_: None)
        files.table()

    assert files.put("late.csv", 0.6, (2, 20)).until(3).table() == [(1, 10), (2, 20)]
    assert files.feed.events("processed", "rows_read") == [1]


@pytest.mark.parametrize("is_write_once", [False, True])
def test_a_master_is_its_whole_folder_whenever_a_file_changes(source, is_write_once):
    files = source("list", UNKEYED, is_write_once).put("eu.csv", -9, (1, 10)).put("us.csv", 0.5, (2, 20))
    assert files.put("asia.csv", 1.1, (3, 30)).until(1).table() == [(1, 10), (2, 20), (3, 30)]

    assert files.put("eu.csv", 2.5, (1, 11)).until(3).table() == [(1, 11), (2, 20), (3, 30)] and not files.feed.held


def test_a_masters_late_and_removed_files_show_within_the_look_back(source):
    files = source("list").put("eu.csv", 0.5, (1, 10)).put("us.csv", 0.5, (2, 20))
    files.until(3).table()
    assert files.feed.rows("_delivery") == [("LoadTS=20260601190000",)] * 2, "the same files again are no new snapshot"

    assert len(files.put("asia.csv", -99, (3, 30)).until(4).table()) == 3
    assert len(files.remove("us.csv").until(8).table()) == 3
    assert list(files.feed.held) == ["LoadTS=20260602000000"] and "missing_files" in str(files.feed.held)
    assert files.feed.configure(accept=tuple(files.feed.held)).run().rows() == [(1, 10), (3, 30)]
    files.assert_a_rebuild_agrees()


@pytest.mark.parametrize(
    ("name", "first", "second", "is_held"),
    [
        ("list", "list_2026-05-31.csv", "list_2026-06-01.csv", True),
        ("list", "part-0.csv", "part-1.csv", False),
        ("parts", "list-1.csv", "list-2.csv", False),
    ],
)
def test_a_folder_that_may_keep_old_snapshots_is_held_unless_the_config_says(source, name, first, second, is_held):
    files = source(name, UNKEYED).put(first, 0.5, (1, 10)).until(1).put(second, 1.5, (2, 20)).until(2)

    assert len(files.table()) == (1 if is_held else 2) and ("`snapshot: changed`" in str(files.feed.held)) == is_held


def test_numbered_files_that_are_written_together_need_no_setting(source):
    files = source("list").put("list-1.csv", 0.5, (1, 10)).put("list-2.csv", 0.5, (2, 20))

    assert len(files.until(2).table()) == 2 and not files.feed.held


def test_of_dated_snapshots_the_last_counts_even_if_it_is_late(source):
    files = source("dated", UNKEYED).put("list_01.csv", 0.5, (1, 10)).put("list_03.csv", 2.5, (1, 12)).until(3)
    assert files.put("list_02.csv", 1.5, (1, 11)).until(4).table() == [(1, 12)]

    assert files.put("list_04.csv", 3.5, (1, 13)).until(6).by_hand(6.5).table() == [(1, 13)] and not files.feed.held
    files.assert_a_rebuild_agrees()
