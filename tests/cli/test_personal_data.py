"""General copies, lists and erasures in one plan, as each command shows them."""

import contextlib
import json

import pytest
from typer.testing import CliRunner

from lakezone.analysis.report.page import write_page
from lakezone.cli.app import app
from tests.analysis.report.browser import chromium
from tests.support.consumers import BI
from tests.support.members import CLAIMS, CONSENT, ERASURES, OPT_OUTS, table, with_members, with_product
from tests.support.plan_cache import PlanCache
from tests.support.project import PLATFORM, Project
from tests.support.tools import needs

pytestmark = pytest.mark.slow

COPY = "sales/claims/members:general"


def with_copy(columns):
    return table("members", general_copy={"approved_by": "privacy@example.com", "columns": columns})


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """`named` keeps a name under an exception, `unsafe` has two findings, and two owners can't read their list."""
    project = with_members(Project(tmp_path_factory.mktemp("members") / "project"))
    waiver = {"rule": "copied-columns", "scope": "sales/claims/named", "reason": "a study", "expires": "2999-01-01"}
    project.set(PLATFORM, principals={"bi": BI}, exceptions=[waiver])
    copies = {
        "coarse": with_copy({"birth_date": "age", "plan": "keep"}),
        "named": with_copy({"full_name": "keep"}),
        "unsafe": with_copy({"zip": "keep", "vists": "keep", "plan": "keep"}),
    }
    project.set(CLAIMS, datasets=copies, enriched={"general": {"readers": ["analysts", "bi", "product:outreach"]}})
    readers = ["integration:claims", "product:outreach", "product:finance/forecast"]
    project.set(CONSENT, enriched={"delete_after_days": 30, "sensitive": {"readers": readers}})
    visits = {"visits": table("members", erase=ERASURES)}
    project.set("zones/sales/integrations/clinic.yaml", owner="clinic@example.com", datasets=visits)
    project.set("zones/finance/zone.yaml", network={"address_space": "10.30.0.0/22"})
    file, suppress = "zones/finance/products/forecast.yaml", OPT_OUTS | {"list": "sales/consent/opt-outs"}
    with_product(project, "next", "select * from o", {"o": "sales/consent/opt-outs"}, file, suppress=suppress)
    return project, PlanCache()


@pytest.fixture(scope="module")
def run(planned):
    project, cache = planned

    def run(*arguments):
        with contextlib.chdir(project.root), cache.in_use():
            return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def test_check_finds_each_unsafe_column_and_each_unreadable_list_at_its_line(planned, run):
    report = json.loads(run("check", "--json").stdout)

    def line_of(finding):
        return (planned[0].root / finding["file"]).read_text().splitlines()[finding["line"] - 1].strip()

    assert [(finding["rule"], finding["scope"], line_of(finding)) for finding in report["findings"]] == [
        ("copied-columns", "sales/claims/unsafe/vists", "vists: keep"),
        ("copied-columns", "sales/claims/unsafe/zip", "zip: keep"),
        ("list-access", "finance/forecast/next", "list: sales/consent/opt-outs"),
        ("list-access", "sales/clinic/visits", "list: consent/erasures"),
        ("product-inputs", "finance/forecast/next", "o: sales/consent/opt-outs"),
    ]
    messages = [finding["message"] for finding in report["findings"]]
    assert "The contract has visits" in messages[0]
    assert "no network route" in messages[2] and "integration:sales/clinic can't read" in messages[3]
    assert [finding["scope"] for finding in report["excused"]] == ["sales/claims/named/full_name"]


def test_check_says_what_each_copy_is_and_what_that_rests_on(run):
    text, copies = run("check").stdout, json.loads(run("check", "--json").stdout)["copies"]

    assert [copy["verdict"] for copy in copies] == ["safe_harbor", "pseudonymised", "neither", "neither"]
    assert "copy: sales/claims/coarse:general meets Safe Harbor's list\n  why: birth_date: given as an age" in text
    assert f"copy: {COPY} is only pseudonymised\n  why: member_id is a keyed hash" in text
    assert "rests on the contract's labels" in text


def test_plan_shows_copies_lists_and_erasures(run):
    text = run("plan").stdout

    assert f"copy: {COPY} has member_id (pseudonym), birth_date (year), zip (zip3), plan (keep)\n" in text
    assert "unsafe:general has zip (withheld" in text
    assert f"suppress: {COPY} leaves out the people on sales/consent/opt-outs, by member_id\n" in text
    assert "by member_id. Within 72 hours they leave sales/outreach/calls and sales/outreach/plans\n" in text
    assert "after 30 days)  (lists of people, whose rows never expire: erasures, opt-outs)" in text


def test_fabric_reads_a_copy_through_its_shortcut_and_not_the_table_behind_it(run):
    outputs = json.loads(run("plan", "--json").stdout)["outputs"]
    host = outputs["zones"]["sales"]["accounts"]["refined"] + ".dfs.core.windows.net"
    place = "enriched/data/claims/general/members"

    assert outputs["consumers"]["bi"]["shortcuts"][f"sales:{place}"] == f"https://{host}/{place}"
    assert run("can", "bi", "read", f"sales:{place}").exit_code == 0
    assert run("can", "bi", "read", "sales:enriched/data/claims/sensitive/members").exit_code == 1


def test_only_a_copy_that_really_keeps_a_personal_column_passes_its_table_on(run):
    named, unsafe = (
        run("can", "analysts", "read", f"sales:enriched/data/claims/sensitive/{name}") for name in ("named", "unsafe")
    )

    assert (named.exit_code, unsafe.exit_code) == (0, 1)
    assert "sales/claims/named:general (personal full_name)" in " ".join(named.stdout.split())


def test_the_report_traces_a_product_to_the_copy_and_no_further(run):
    data = json.loads(run("report", "--json").stdout)
    datasets = {row["id"]: row for row in data["datasets"]}
    folders = {folder["label"]: folder for folder in data["folders"]}

    assert (datasets[COPY]["class"], datasets[COPY]["copy_of"]) == ("general", "sales/claims/members")
    assert datasets["sales/outreach/plans"]["origins"] == [COPY]
    columns = datasets["sales/outreach/plans"]["columns"]
    assert {(origin["dataset"], origin["personal"]) for column in columns for origin in column["origins"]} == {
        (COPY, False)
    }
    general = folders["sales:enriched/data/claims/general"]
    assert general["holds_tables"] and general["datasets"] == ["coarse", "members", "named", "unsafe"]
    assert folders["sales:raw/data/claims/general"]["datasets"] == []


def test_the_page_draws_each_copy_and_its_claim(run, tmp_path):
    needs("chromium", "Opening the report")
    write_page(file := tmp_path / "page.html", json.loads(run("report", "--json").stdout))

    with chromium() as browser:
        page, errors = browser.new_context(offline=True).new_page(), []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(file.as_uri())
        flows, register = page.inner_text("#flows"), page.inner_text("#deidentified")

    assert errors == []
    assert "claims/members:general" in flows and "without sales/consent/opt-outs" in flows
    assert "It is only pseudonymised." in register and "rests on the contract's labels" in register
