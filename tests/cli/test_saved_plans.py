"""`--plan FILE`, and `lakezone access`."""

import csv
import gzip
import json
import shutil

import pytest

from lakezone.cli.output import print_csv
from tests.cli.test_startup import run_in_a_new_process
from tests.plan.test_saved import OLD_PLAN
from tests.support.project import CRM

SENSITIVE = "sales:enriched/data/crm/sensitive"
SAVED = ("--plan", "plan.json")
OWN_RESOURCE = """
from pulumi_azure_native import storage
storage.StorageAccount("mine", resource_group_name="mine", kind="StorageV2", sku={"name": "Standard_LRS"})
"""
OWN_RULE = """
from lakezone.rules import resource_rule

@resource_rule("no-factories", "datafactory:Factory", reason="We have none.", fix="Remove it.")
def no_factories(factory):
    yield "it is a factory"
"""


@pytest.fixture(scope="module")
def example_json(planned_example):
    return json.dumps(planned_example.to_json())


@pytest.fixture
def saved(project, example_json):
    """A folder with the worked example's plan, and no config."""
    shutil.rmtree(project.config)
    (project.root / "plan.json").write_text(example_json)
    return project.root / "plan.json"


@pytest.mark.slow
def test_a_saved_plan_gives_the_same_output_with_no_config(project, lakezone, plan_once):
    project.write(
        CRM,
        "owner: a@example.com\nraw:\n  general: {readers: &a [crm-engineers]}\n  sensitive: {readers: *a}\n"
        "enriched:\n  general: {writers: [analysts]}",
    )
    project.write("../__main__.py", (project.root / "__main__.py").read_text() + OWN_RESOURCE)
    project.write("../policy/rules/own.py", OWN_RULE)
    commands = [
        "can analysts read sales:raw/data/crm/general",
        f"can analysts read {SENSITIVE} --json",
        f"who-can read {SENSITIVE}",
        "check",
        "check --sarif",
        "check --json --framework soc2",
        "report --json",
        "access --csv",
    ]
    expected = [lakezone(*command.split()) for command in commands]
    (project.root / "plan.json").write_text(lakezone("plan", "--json").stdout)
    shutil.rmtree(project.config)

    for command, planned in zip(commands, expected, strict=True):
        result = lakezone(*command.split(), *SAVED)
        assert (result.exit_code, result.stdout) == (planned.exit_code, planned.stdout), command
    assert "also fills" in expected[0].stdout
    assert all(words in expected[3].stdout for words in (f"{CRM}:6: ", "__main__.py:", "[no-factories]"))

    shutil.rmtree(project.root / "policy")
    skipping_rules = lakezone("check", *SAVED)
    assert (skipping_rules.exit_code, "rules of its own" in skipping_rules.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "report", "access", f"can privacy-officers read {SENSITIVE}"])
def test_a_saved_plan_loads_no_sdk(project, saved, command):
    result = run_in_a_new_process(project, *command.split(), *SAVED)

    assert result.returncode == 0 and result.stdout.endswith("loaded: []\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("check --plan plan.json --stack prod", "is a plan of stack 'dev', not of 'prod'"),
        ("report --plan plan.json --config config", "--config can't go with --plan"),
        (f"who-can read {SENSITIVE} --plan cut.json", "cut short"),
        (f"can analysts read {SENSITIVE} --plan Pulumi.yaml", "is not JSON"),
        ("access --plan missing.json", "missing.json can't be read"),
        ("access --plan .", "can't be read"),
        ("access analyts --plan plan.json", "did you mean 'analysts'?"),
        ("access --csv --json --plan plan.json", "--csv can't go with --json"),
    ],
)
def test_bad_input_exits_2(lakezone, saved, arguments, words):
    saved.with_name("cut.json").write_text(saved.read_text()[:5000])

    result = lakezone(*arguments.split())

    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_a_plan_from_release_0_1_is_checked_as_its_own_stack(lakezone, saved):
    saved.write_bytes(gzip.decompress(OLD_PLAN.read_bytes()))

    result = lakezone("check", *SAVED)

    assert "config/zones/finance/zone.yaml:1: [factory-encryption]" in result.stdout
    assert "Stack prod: " in result.stdout
    assert "has no lines" in result.stderr


def test_check_prints_the_plans_warnings_and_still_passes(lakezone, saved, example_plan):
    text, as_json = lakezone("check", *SAVED), lakezone("check", "--json", "--framework", "soc2", *SAVED)

    printed = json.loads(as_json.stdout)
    assert (text.exit_code, as_json.exit_code) == (0, 0)
    assert f"warning: {example_plan.warnings[0]}" in text.stdout
    assert (printed["warnings"], printed["unmapped"]) == (example_plan.warnings, [])
    assert next(rule["checks"] for rule in printed["rules"] if rule["id"] == "event-hub-access").startswith("Each")


def test_a_denied_write_to_raw_offers_the_inbox_to_whoever_may_write_there(lakezone, saved):
    raw = "sales:raw/data/crm/sensitive"

    assert "writers: [shops, analysts]" in lakezone("can", "analysts", "write", raw, *SAVED).stdout
    assert "would fail `lakezone check`" in lakezone("can", "product:revenue", "write", raw, *SAVED).stdout


def test_access_gives_the_same_rows_in_each_form_and_says_what_it_cant_see(lakezone, saved):
    text, as_csv, as_json = (lakezone("access", "analysts", *SAVED, *form) for form in ([], ["--csv"], ["--json"]))

    rows, printed = list(csv.DictReader(as_csv.stdout.splitlines())), json.loads(as_json.stdout)
    assert [row["resource"] for row in rows] == [row["resource"] for row in printed["access"]]
    assert {row["principal"] for row in rows} == {"analysts"}
    assert "sales:curated/data/revenue/general: read, list (general, by acl)" in text.stdout
    assert "Data Reader on Purview collection sales" in text.stdout
    for told in (text.stdout, as_csv.stderr, printed["unseen"][0]):
        assert "roles given outside this stack" in told


@pytest.mark.parametrize(
    "cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", " \tx", "\n=1", "\0=1", "\uff1d1"]
)
def test_a_cell_that_a_spreadsheet_would_run_stays_text(capsys, cell):
    print_csv([[cell, 'a-b, "c"']])

    ((first, second),) = csv.reader(capsys.readouterr().out.splitlines())
    assert (first[0], first[-1], second) == ("'", cell[-1], 'a-b, "c"')


def test_a_cell_stays_text_where_a_spreadsheet_splits_at_semicolons(capsys):
    print_csv([["a", "from x;=1+1; @y; then z"]])

    assert capsys.readouterr().out == """"a","from x;'=1+1;' @y; then z"\n"""
