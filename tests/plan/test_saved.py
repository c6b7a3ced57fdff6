"""Reading the output of `plan --json`."""

import gzip
import json
from pathlib import Path

import pytest

from lakezone.core.problems import Place
from lakezone.plan.places import Places
from lakezone.plan.saved import SavedPlan, SavedPlanError
from tests.support.project import CRM, PLATFORM

OLD_PLAN = Path(__file__).parents[1] / "plans/0.1/everything.json.gz"


@pytest.fixture(scope="module")
def text(planned_example):
    return json.dumps(planned_example.to_json())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_saved_plan_is_the_plan_again(planned_example, text, tmp_path, encoding):
    (tmp_path / "plan.json").write_text(text, encoding=encoding)

    saved = SavedPlan.read(tmp_path / "plan.json", "dev")

    assert saved.plan.to_json() == planned_example.plan.to_json()
    assert saved.document == planned_example.document
    assert saved.settings == json.loads(text)["settings"]


def test_places_keep_which_keys_share_one_value(project):
    project.write(
        CRM,
        "owner: a@example.com\nraw: {general: {readers: &a [analysts]}, sensitive: {readers: [analysts]}}\n"
        "enriched:\n  general: {readers: *a}",
    )
    project.set(PLATFORM, defaults={"general_readers": {"curated": "analysts"}})
    project.set("zones/other/zone.yaml", network={"address_space": "10.99.0.0/22"})
    written = Places(project.load().document, {"urn": Place("__main__.py", 9)})

    places = Places.from_json(json.loads(json.dumps(written.to_json())))

    crm = places.config.find("zones", "sales", "integrations", "crm")
    first = crm.find("raw", "general", "readers").value
    assert crm.find("enriched", "general", "readers").value is first
    assert crm.find("raw", "sensitive", "readers").value is not first
    defaults = [places.config.find("zones", zone, "general_readers", "curated") for zone in ("sales", "other")]
    assert defaults[0] is defaults[1] is not None
    assert places == written


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda plan: [], "is not the output of"),
        (lambda plan: {"stack": "dev", "findings": []}, "is not the output of"),
        (lambda plan: {"format": 1, "judged_on": "2027-01-01"}, "is not the output of"),
        (lambda plan: plan | {"format": 2}, "has format 2"),
        (lambda plan: {"format": 1}, "project: Field required"),
        (lambda plan: plan | {"resources": []}, "the stack is not among them"),
        (lambda plan: plan | {"resources": [{"urn": 1}]}, "resources.0.urn"),
        (lambda plan: plan | {"places": {"files": []}}, "places: "),
        (lambda plan: plan | {"places": plan["places"] | {"files": []}}, "places: "),
        (lambda plan: plan | {"places": plan["places"] | {"config": [0, 1, 7]}}, "places: "),
    ],
)
def test_what_is_no_whole_plan_is_refused(text, edit, words):
    with pytest.raises(SavedPlanError, match=words):
        SavedPlan.from_json(edit(json.loads(text)), "the file")


def test_a_plan_from_release_0_1_gets_the_usual_files_and_the_lines_of_its_overrides():
    saved = SavedPlan.from_json(json.loads(gzip.decompress(OLD_PLAN.read_bytes())), "the file")

    readers = saved.document.find("zones", "sales", "integrations", "crm", "enriched", "sensitive", "readers")
    assert (saved.knows_lines, saved.settings) == (False, None)
    assert readers.names() == ["privacy-officers", "product:sales/churn"]
    assert str(readers.place) == "config/zones/sales/integrations/crm.yaml:1"
    assert str(saved.document.nearest(("purview", "readers")).place) == "config/environments/prod.yaml:30"
    assert str(saved.document.nearest(("zones", "finance", "factory")).place) == "config/zones/finance/zone.yaml:1"
    assert saved.plan.graph.of("lakezone:Membership")
