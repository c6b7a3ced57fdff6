"""A resource that lakezone can't read is a finding, and every answer about access says that it can't see it."""

import json
from datetime import date

import pytest

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.diff.compare import compare
from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.rules.evaluate import evaluate
from tests.support.graphs import Edited
from tests.support.project import DEV

TODAY = date(2027, 1, 1)
GRANTS = """
import pulumi
class Grants(pulumi.CustomResource):
    def __init__(self, name):
        super().__init__("databricks:index/grants:Grants", name, {"principal": "analysts"})
Grants("analysts-on-crm")
pulumi.ComponentResource("acme:index:Wrapper", "only-a-component")
pulumi.ComponentResource("acme:lake:Sharing", "from-another-language", remote=True)
"""


def test_another_providers_resources_are_findings_and_blind_spots(project, lakezone):
    project.write("../__main__.py", (project.root / "__main__.py").read_text() + GRANTS)

    checked = lakezone("check", "--json")
    answer = lakezone("who-can", "read", "sales:enriched/data/crm/sensitive")

    findings = json.loads(checked.stdout)["findings"]
    assert checked.exit_code == 1
    assert [(finding["rule"], finding["scope"]) for finding in findings] == [
        ("readable-resources", "acme/from-another-language"),
        ("readable-resources", "databricks/analysts-on-crm"),
    ]
    assert findings[1]["file"] == "__main__.py"
    blind_spots = answer.stdout.partition("A plan can't see:")[2]
    assert "databricks:index/grants:Grants resources, which lakezone can't read: analysts-on-crm" in blind_spots


def test_one_exception_excuses_a_provider_and_answers_still_say_that_they_cant_see_it(project, lakezone):
    project.write("../__main__.py", (project.root / "__main__.py").read_text() + GRANTS.rpartition("pulumi.Comp")[0])
    exception = {"rule": "readable-resources", "scope": "databricks", "reason": "reviewed", "expires": "2999-01-01"}

    project.set(DEV, exceptions=[exception])
    report = json.loads(lakezone("report", "--json").stdout)

    assert (report["findings"], len(report["excused"])) == ([], 1)
    assert "analysts-on-crm" in report["unseen"][0]


@pytest.mark.parametrize(
    ("token", "inputs"),
    [
        ("azure-native:blueprint:Assignment", {}),
        ("azure-native:policyinsights:RemediationAtResourceGroup", {}),
        ("azure-native:authorization:PimRoleEligibilitySchedule", {}),
        ("azure-native:managedservices:RegistrationAssignment", {}),
        ("azuread:index/directoryRoleAssignment:DirectoryRoleAssignment", {}),
        ("azuread:index/appRoleAssignment:AppRoleAssignment", {}),
        ("azuread:index/group:Group", {"dynamicMembership": {"enabled": True, "rule": "user.city -eq 'Oslo'"}}),
        ("azure-native-lookalike:storage:Share", {}),
    ],
)
def test_a_kind_that_gives_access_out_of_sight_is_a_finding(plans, token, inputs):
    edited = Edited(plans["dev"]).add(token, "mine", inputs)

    findings = evaluate(edited.graph, TODAY)

    assert [(finding.rule.id, finding.urn) for finding in findings] == [("readable-resources", edited.last.urn)]


@pytest.mark.parametrize(("has_component", "open_rules"), [(True, []), (False, ["exception-unused"])])
def test_an_exception_may_be_for_a_child_that_only_a_preview_shows(plans, has_component, open_rules):
    scopes = ["databricks", "acme"] if has_component else ["databricks"]
    exceptions = [
        {"rule": "readable-resources", "scope": scope, "reason": "r", "expires": "2999-01-01"} for scope in scopes
    ]
    edited = Edited(plans["dev"]).set("Platform", "platform", "exceptions", exceptions)
    if has_component:
        edited.add("acme:lake:Sharing", "from-another-language", {})

    assert [finding.rule.id for finding in evaluate(edited.graph, TODAY) if not finding.excused_by] == open_rules


def test_diff_says_that_it_cant_see_what_a_changed_grant_does(plans):
    def with_grant_to(principal):
        edited = Edited(plans["dev"]).add("databricks:index/grants:Grants", "crm", {"principal": principal})
        return PlanSnapshot("dev", AccessModel(edited.graph), [], {}, set(), None)

    before = with_grant_to("analysts")

    assert compare(before, with_grant_to("analysts")).notes[1:] == []
    assert compare(before, with_grant_to("account users")).notes[1:] == [
        "Access may also change through resources that lakezone can't read. Review: databricks:Grants."
    ]
