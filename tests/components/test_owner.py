"""An owner's folders: when they are made, who is let in, and what retiring ends."""

import pytest

from tests.support.project import CHURN
from tests.support.queries import difference, of_kind, one, permissions, waits_for


def test_folders_wait_for_their_parents_the_route_and_the_deployers_role(plans):
    plan = plans["prod"]
    before = waits_for(plan, one(plan, "Folders", "sales/integration/crm/enriched"))

    needed = [
        one(plan, "Folders", "sales/enriched"),
        one(plan, "authorization:RoleAssignment", "sales/refined/blob-data-owner+(caller)"),
        *(one(plan, "network:PrivateDnsZoneGroup", f"sales/refined/{group}") for group in ("blob", "dfs")),
        *of_kind(plan, "network:VirtualNetworkPeering"),
    ]
    assert {resource.urn for resource in needed} <= before


def test_write_once_has_its_own_container_and_comes_after_its_folders(plans):
    plan = plans["everything"]
    policy = one(plan, "storage:BlobContainerImmutabilityPolicy", "sales/integration/crm/raw-crm")

    assert policy.inputs["containerName"] == "raw-crm"
    assert policy.inputs["allowProtectedAppendWritesAll"] and policy.retain_on_delete
    assert one(plan, "Folders", "sales/integration/crm/raw-crm").urn in policy.depends_on
    assert permissions(plan, "integration:sales/crm", "raw-crm", "data/crm/general") == {"rwx"}
    assert ("raw", "data/crm") not in {(folder.container, folder.path) for folder in plan.folders}


@pytest.mark.parametrize(
    ("principal", "container", "path", "expected"),
    [
        ("crm-engineers", "error", "data/crm/general", {"r-x"}),
        ("crm-engineers", "inbox", "data/crm/general", {"r-x"}),
        ("crm-engineers", "raw-crm", "data/crm/sensitive", set()),
        ("partner", "inbox", "data/crm/general", set()),
        ("partner", "inbox", "data/crm/sensitive", {"rwx"}),
        ("partner", "raw-crm", "data/crm/sensitive", set()),
        ("privacy-officers", "metadata", "data/crm/sensitive", {"r-x"}),
        ("auditor", "enriched", "data/weblogs/general", {"r-x"}),  # through analysts, a general reader
        ("auditor", "enriched", "data/weblogs/sensitive", set()),
        ("auditor", "metadata", "data/weblogs/general", set()),
        ("integration:sales/crm", "error", "data/crm/sensitive", {"rwx"}),
        ("integration:sales/crm", "raw", "data/weblogs/general", set()),
        ("product:finance/forecast", "enriched", "data/weblogs/sensitive", {"r-x"}),
    ],
)
def test_who_is_let_into_a_folder(plans, principal, container, path, expected):
    assert permissions(plans["everything"], principal, container, path) == expected


def test_retiring_ends_memberships_and_the_credential_and_nothing_else(project, plans):
    plan = project.set(CHURN, retired=True).plan()

    added, changed, removed = difference(plans["dev"], plan)
    assert (added, changed) == ([], ["Factory sales", "Owner sales/product/churn"])
    assert {name.split()[0] for name in removed} == {"Membership", "CredentialOperation"}
    assert plan.principals["product:sales/churn"].groups == []
    assert permissions(plan, "analysts", "curated", "data/churn/general") == set()
