"""The warning about stacks that pull the same sensitive source."""

import pytest

from tests.support.project import CRM, DEV, PROD, S3_SOURCE, WEBLOGS
from tests.support.sources import HOURLY, ORDERS


def warnings(project, stack="dev"):
    return list(project.load(stack).sibling_warnings())


def orders(**keys):
    return {"datasets": {"orders": keys}}


@pytest.mark.parametrize(
    ("in_prod", "warns"),
    [
        ({}, True),
        (orders(schedule=HOURLY | {"paused": True}), True),
        (orders(path="/"), True),
        (orders(**{"class": "general"}), True),
        (orders(path="prod/orders"), False),
        ({"source": {"bucket": "of-prod"}}, False),
        ({"retired": True}, False),
    ],
)
def test_both_stacks_are_warned_unless_their_files_lie_apart(project, in_prod, warns):
    project.set(CRM, source=S3_SOURCE, datasets=ORDERS).set(PROD, zones={"sales": {"integrations": {"crm": in_prod}}})

    assert [len(warnings(project, stack)) for stack in ("dev", "prod")] == [warns, warns]


def test_general_data_may_be_shared(project):
    assert warnings(project.set(CRM, source=S3_SOURCE, datasets={"stores": {"class": "general", "path": "a"}})) == []


def test_one_source_is_one_line_for_all_its_datasets_and_stacks(project):
    project.set(CRM, source=S3_SOURCE, datasets=ORDERS).set(WEBLOGS, source=S3_SOURCE, datasets=ORDERS)
    project.write("../Pulumi.staging.yaml", "config: {}")

    (warning,) = warnings(project)

    assert warning.startswith(
        "This stack, dev, pulls the same sensitive data as prod and staging from https://files.example.com/crm-exports"
        " (sales/crm/orders and sales/weblogs/orders)"
    )


@pytest.mark.parametrize("text", ["zones: [", "zones: {sales: {integrations: {crm: {source: {type: ftp}}}}}"])
def test_a_broken_sibling_is_ignored(project, text):
    assert warnings(project.set(CRM, source=S3_SOURCE, datasets=ORDERS).write(DEV, text), "prod") == []
