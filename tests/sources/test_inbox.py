"""The inbox: its keys, the warning about its classes, and its rules."""

import pytest

from lakezone.analysis.access.model import AccessModel
from lakezone.model.deployment_warnings import deployment_warnings
from lakezone.plan.resource import UNKNOWN
from lakezone.sources.inbox.rules import inbox_class, inbox_retention
from tests.support.graphs import GONE, Edited
from tests.support.project import CRM
from tests.support.queries import one
from tests.support.sources import HOURLY, only_problem_in_crm


def test_a_bad_inbox_is_one_error(project):
    keys = {"inbox": {}, "datasets": {"orders": {"class": "general", "schedule": HOURLY}}}

    assert "nothing pulls it" in only_problem_in_crm(project, keys)


def test_a_general_dataset_whose_inbox_is_open_only_as_sensitive_is_a_warning(example):
    assert list(deployment_warnings(example.estate())) == []

    example.set(CRM, datasets={"stores": {"class": "general", "path": "stores"}})

    assert "would be stored as sensitive" in next(deployment_warnings(example.estate()))


CRM_NAME = "sales/integration/crm"
CRM_INBOX = ("zones", "sales", "integrations", "crm", "inbox")
DAY = 24 * 60


def violations(rule, edited):
    return list(rule.check_stack(AccessModel(edited.graph)))


def test_writers_on_general_alone_are_a_finding_only_beside_a_sensitive_dataset(example_plan):
    edited = Edited(example_plan).join("sales/inbox/crm/general/writers", one(example_plan, "Group", "analysts"))
    assert violations(inbox_class, edited) == []  # shops write the sensitive one

    (violation,) = violations(inbox_class, edited.drop("Membership", "sales/inbox/crm/sensitive/writers+shops"))
    assert violation.message.startswith("analysts can push only to its general inbox")
    assert (violation.scope, violation.setting) == ("sales/inbox/crm", (*CRM_INBOX, "general", "writers"))

    assert violations(inbox_class, edited.set("Owner", CRM_NAME, "datasets.0.class", "general")) == []


def with_lifecycle(plan, action="delete", days=2, prefix="inbox/data/"):
    actions = {"baseBlob": {action: {"daysAfterModificationGreaterThan": days}}}
    rules = [{"name": "mine", "definition": {"actions": actions, "filters": {"prefixMatch": [prefix]}}}]
    account = one(plan, "storage:StorageAccount", "sales/raw").value("accountName")
    inputs = {"accountName": account, "policy": {"rules": rules if days else UNKNOWN}}
    return Edited(plan).add("azure-native:storage:ManagementPolicy", "mine", inputs)


@pytest.mark.parametrize(
    ("lifecycle", "every", "paused", "key"),
    [
        ({}, DAY - 16, False, None),
        ({}, DAY - 15, False, "delete_after_days"),
        ({"days": 1000}, 60, True, "paused"),
        ({"action": "tierToArchive"}, DAY, False, "archive_after_days"),
        ({"action": "tierToArchive"}, 60, True, "paused"),
        ({"action": "tierToCold"}, DAY, True, None),
        ({"prefix": "inbox/data/crm-archive/"}, DAY, True, None),
    ],
)
def test_files_must_move_in_under_half_the_time_that_azure_leaves_them(example_plan, lifecycle, every, paused, key):
    timing = {"everyMinutes": every, "settleMinutes": 15, "paused": paused}
    edited = with_lifecycle(example_plan, **lifecycle).set("Ingestion", CRM_NAME, "inboxTiming", timing)

    assert [violation.setting[-1] for violation in violations(inbox_retention, edited)] == ([key] if key else [])


@pytest.mark.parametrize(("action", "count"), [("delete", 1), ("tierToArchive", 0)])
def test_a_retired_inbox_may_be_archived_but_not_deleted(example_plan, action, count):
    edited = with_lifecycle(example_plan, action).drop("Ingestion", CRM_NAME).set("Owner", CRM_NAME, "retired", True)

    assert ["retired" in violation.message for violation in violations(inbox_retention, edited)] == [True] * count


def test_rules_or_a_schedule_that_are_not_known_do_not_pass(example_plan):
    unknown_rules = with_lifecycle(example_plan, days=None)
    unknown_schedule = with_lifecycle(example_plan).set("Ingestion", CRM_NAME, "inboxTiming", GONE)

    assert "not known yet" in violations(inbox_retention, unknown_rules)[0].message
    assert "does not record" in violations(inbox_retention, unknown_schedule)[0].message


def test_a_general_inbox_beside_only_sensitive_datasets_is_a_warning(example):
    (zone,) = example.set(CRM, inbox={"general": {"writers": "shops"}}).estate().zones

    assert ["general inbox of crm has writers" in warning for warning in zone.needs.warnings].count(True) == 1
