"""What the folders around a delivery's files say: partitions' values, and tables with a log."""

import io
import zipfile
from datetime import date

import pytest

from tests.processing.feed import Feed, column, contract

PEOPLE = contract(
    column("id"), column("country", "string", required=True), column("day", "date", format="dd/MM/yyyy"), key=("id",)
)


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def deliver(feed, files, number=1):
    feed.deliver(number, a_csv="")
    marker = max(feed.raw.glob("*/_delivered.json"))
    marker.with_name("a.csv").unlink()
    for name, content in files.items():
        (marker.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (marker.parent / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    feed.mark(number)
    return feed.run()


def test_a_partitions_value_fills_the_column_that_its_files_lack(tmp_path):
    files = {
        "country=C%C3%B4te d'Ivoire/day=2027-01-02/a.csv": "id\n1\n",
        "Country=FR/day=__HIVE_DEFAULT_PARTITION__/batch=7/a.jsonl": '{"id": 2}\n',
        "_temporary/0/task_1/country=DE/a.csv": "id\n9\n",
        "country=DE/a.csv": "id,country,day\n3,AT,03/01/2027\n",
        "a.zip": zipped({"country=NO/day=2027-01-04/a.csv": "id\n4\n"}),
    }

    feed = deliver(Feed(tmp_path, PEOPLE), files)

    assert feed.rows() == [
        (1, "Côte d'Ivoire", date(2027, 1, 2)),
        (2, "FR", None),
        (3, "AT", date(2027, 1, 3)),
        (4, "NO", date(2027, 1, 4)),
    ]
    assert [file["ignored"] for file in feed.record(1)["files"] if file["ignored"]] == [["batch"]]


@pytest.mark.parametrize(
    ("log", "words"),
    [("_delta_log/0.json", "a Delta table"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/1.commit", "Hudi")],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_tables_folder_is_refused_by_name_and_a_file_beside_it_is_read(tmp_path, log, words, is_zipped):
    files = {f"t/{log}": "{}", "t/data/old.csv": "id,country\n1,DE\n", "t2/own.csv": "id,country\n2,FR\n"}

    feed = deliver(Feed(tmp_path, PEOPLE, files=("*.csv",)), {"a.zip": zipped(files)} if is_zipped else files)

    assert feed.rows() == [(2, "FR", None)]
    assert [words in file["rejected"] for file in feed.record(1)["files"] if "rejected" in file] == [True]


def test_a_damaged_archive_inside_another_is_rejected_although_files_does_not_name_it(tmp_path):
    files = {"own.csv": "id,country\n2,FR\n", "inner.zip": zipped({"lost.csv": "id,country\n1,DE\n"})[:45]}

    feed = deliver(Feed(tmp_path, PEOPLE, files=("*.csv",)), {"a.zip": zipped(files)})

    assert (feed.record(1)["files_rejected"], feed.record(1)["files_skipped"]) == (1, 0)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_only_the_parts_that_spark_and_databricks_committed_are_read(tmp_path, is_zipped):
    files = {f"t/part-00000-tid-{n}-a.csv": f"id,country\n{n},DE\n" for n in (1, 2, 3)} | {
        "t/part-00001-tid-2-a.csv": "",
        "t/.spark-staging-a/part-00000.csv": "id,country\n4,DE\n",
        "t/_started_2": "",
        "t/_committed_2": '{"added": ["part-00000-tid-2-a.csv"], "removed": ["part-00000-tid-1-a.csv"]}',
        "t/_started_3": "",
    }

    feed = deliver(Feed(tmp_path, PEOPLE), {"a.zip": zipped(files)} if is_zipped else files)

    assert feed.rows() == [(2, "DE", None)]
    removed, uncommitted = [file["rejected"] for file in feed.record(1)["files"] if "rejected" in file]
    assert "removed it" in removed and "has not committed" in uncommitted


def test_empty_parts_in_one_delivery_after_another_hold_nothing_back(tmp_path):
    feed = Feed(tmp_path, contract(column("id")))

    for day in (1, 2):
        files = {f"part-00000-{day}.csv": "", f"part-00001-{day}.csv": f"id\n{day}\n", f"part-00002-{day}.csv": ""}
        deliver(feed, files, day)

    assert feed.rows() == [(1,), (2,)]
    assert [feed.record(day)["status"] for day in (1, 2)] == ["published"] * 2
