import errno
import hashlib
import json
from unittest.mock import Mock

import duckdb
import pytest
from typer.testing import CliRunner

from lakezone.cli import process_command
from lakezone.cli.app import app
from tests.processing.fake_services import lake_url
from tests.processing.helpers import CLEAN_CSV, CLEAN_ROWS, ORDERS, table_rows
from tests.support.cloud import DEPLOYER, TENANT


def process(file, out, *more, contract=ORDERS):
    arguments = ["process", str(file), "--contract", str(contract), "--out", str(out), *more]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_json_prints_the_record_that_was_written(workdir):
    file = workdir.write("orders.csv", CLEAN_CSV)

    result = process(file, workdir.out, "--json")

    record = json.loads(result.stdout)
    assert result.exit_code == 0 and record == json.loads(next(workdir.out.glob("metadata/*.json")).read_text())
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    assert record["sources"] == [
        {"origin": str(file), "size": file.stat().st_size, "content_type": "text/csv", "sha256": checksum}
    ]
    assert (record["contract"]["version"], record["tags"]) == ("1.10", ["sales"])
    assert [step["step"] for step in record["steps"]] == ["fetch", "unpack", "validate", "write"]
    assert table_rows(*record["outputs"]["enriched"]) == CLEAN_ROWS


def test_a_corrected_file_replaces_its_outputs_and_another_file_is_merged(workdir):
    for content, said in ((CLEAN_CSV + "x,a,,,,,\n", "1 row: order_id: is not an integer"), ("", "the file is empty")):
        result = process(workdir.write("a/orders.csv", content), workdir.out)
        assert result.exit_code == 1 and said in result.stdout

    for folder in "aab":
        assert process(workdir.write(f"{folder}/orders.csv", CLEAN_CSV), workdir.out).exit_code == 0

    assert table_rows(workdir.out / "enriched") == CLEAN_ROWS
    assert not [path for path in (workdir.out / "error").rglob("*") if path.is_file()]


def test_a_held_file_exits_1_until_an_option_says_what_to_do(workdir):
    contract = workdir.contract_file("name: n, logicalType: integer")
    first, again, bad = (
        workdir.write(*file) for file in (("a/n.csv", "n\n1"), ("b/n.csv", "n\n2"), ("m.csv", "n\n3\nx\ny"))
    )
    assert process(first, workdir.out, contract=contract).exit_code == 0

    for file, cause in ((again, "same name"), (bad, "2 of its 3 rows were rejected")):
        result = process(file, workdir.out, contract=contract)
        assert result.exit_code == 1 and cause in result.stdout and table_rows(workdir.out / "enriched") == [(1,)]

    assert process(again, workdir.out, "--resent", "replace", contract=contract).exit_code == 0
    process(bad, workdir.out, "--accept", contract=contract)
    assert table_rows(workdir.out / "enriched") == [(2,), (3,)]


def test_bad_input_exits_2_with_its_cause(workdir, monkeypatch):
    file = workdir.write("orders.csv", CLEAN_CSV)
    results = {
        "does not exist": process(workdir.path / "missing.csv", workdir.out),
        "inside the delivery": process(workdir.path, workdir.out),
        "not of the form abfss": process("s3://bucket/a.csv", workdir.out),
        "t.odcs.yaml:8": process(file, workdir.out, contract=workdir.contract_file("name: a, logicalType: text")),
    }
    monkeypatch.setattr(process_command, "find_spec", lambda name: None)
    results["pip install 'lakezone[processing]'"] = process(file, workdir.out)

    for cause, result in results.items():
        assert result.exit_code == 2 and cause in result.stderr
    assert not workdir.out.exists()


def test_it_signs_in_and_reads_and_writes_the_lake(services, monkeypatch):
    settings = {"TENANT_ID": TENANT, "CLIENT_ID": DEPLOYER, "CLIENT_SECRET": "x", "DISABLE_INSTANCE_DISCOVERY": "true"}
    for name, value in settings.items():
        monkeypatch.setenv(f"ARM_{name}", value)
    services.put("raw/data/crm/general/a b.csv", CLEAN_CSV)
    file = lake_url("raw", "data/crm/general/a b.csv")

    result = process(file, lake_url("workspace", "data/lab/general/try"), "--json")
    denied = process(file, lake_url("workspace", "data"))

    assert (result.exit_code, json.loads(result.stdout)["rows_accepted"]) == (0, 3)
    assert services.table_rows(lake_url("workspace", "data/lab/general/try/enriched")) == CLEAN_ROWS
    assert denied.exit_code == 2 and "ACLs" in denied.stderr


def test_the_output_and_the_record_name_an_absent_property_and_an_ignored_column(workdir):
    contract = workdir.contract_file(
        "name: id, logicalType: integer", "name: email, logicalType: string", extraColumns="ignore"
    )

    result = process(workdir.write("a.csv", "id,e_mail_address\n1,a@example.com\n"), workdir.out, contract=contract)

    (file,) = json.loads(next(workdir.out.glob("metadata/*.json")).read_text())["files"]
    assert (file["absent"], file["ignored"]) == (["email"], ["e_mail_address"])
    assert "Absent from a.csv, and so null: email." in result.stdout and "'e_mail_address'" in result.stdout


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full"),
        (duckdb.IOException("Could not write file: No space left on device"), "The disk is full"),
        (duckdb.OutOfMemoryException("Out of Memory Error: failed\n\nPossible solutions"), "too little memory"),
        (MemoryError(), "too little memory"),
        (KeyError("a\nb"), "The run failed with KeyError"),
    ],
)
def test_a_run_that_fails_exits_2_with_one_line(workdir, monkeypatch, error, words):
    monkeypatch.setattr("lakezone.processing.checks.validation.write_parquet", Mock(side_effect=error))

    result = process(workdir.write("orders.csv", CLEAN_CSV), workdir.out)

    (line,) = result.stderr.splitlines()
    assert result.exit_code == 2 and words in line


@pytest.mark.slow
def test_two_thousand_columns_are_checked_and_merged(workdir):
    names = [f"c{number}" for number in range(1, 2000)]
    key = "name: id, logicalType: integer, primaryKey: true"
    contract = workdir.contract_file(key, *(f"name: {name}, logicalType: string" for name in names))

    for text, keys in (("first", range(300)), ("second", range(200, 400))):
        lines = [",".join([str(key), *[f"{text} text of {key}"] * len(names)]) for key in keys]
        file = workdir.write(f"{text}.csv", "\n".join([",".join(["id", *names]), *lines]))
        assert process(file, workdir.out, contract=contract).exit_code == 0

    rows = dict(table_rows(workdir.out / "enriched", ["id", "c1999"]))
    assert (len(rows), rows[199], rows[200]) == (400, "first text of 199", "second text of 200")
