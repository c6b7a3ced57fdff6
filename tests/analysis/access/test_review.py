"""What `lakezone access` lists."""

import pytest

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.questions import BadQuestion, find_principal
from lakezone.analysis.access.review import entitlements
from tests.support.graphs import ROLES, Edited
from tests.support.project import guid
from tests.support.queries import one


@pytest.fixture(scope="module")
def access(plans):
    return AccessModel(plans["everything"].graph)


@pytest.fixture(scope="module")
def review(access):
    return entitlements(access)


def says(entry, what):
    """A custom role's name has a prefix and a hash around its own words."""
    return ", ".join(entry.access) == what or f"-{what}-" in entry.access[0]


@pytest.mark.parametrize(
    ("who", "type_", "resource", "what", "route"),
    [
        ("privacy-officers", "folder", "sales:enriched/data/crm/sensitive", "read, list", "acl"),
        ("partner", "folder", "sales:raw/data/crm/sensitive", "write", "inbox"),
        ("ci", "folder", "sales:raw/data/crm/general", "read, list, write", "role"),  # it is write-once
        ("ci", "folder", "sales:raw/data/erp/general", "read, list, write, delete", "role"),
        ("privacy-officers", "role", "Purview collection sales", "Data Curator", "purview"),
        ("ci", "role", "Purview collection finance", "Data Source Administrator", "purview"),
        ("factory sales", "role", "Purview's root collection", "Data Curator", "purview"),
        ("auditor", "role", "log workspace _shared", "Log Analytics Reader", "azure"),
        ("auditor", "role", "resource group sales", "Data Factory Contributor", "azure"),
        ("reviewer", "role", "resource group sales", "Reader", "azure"),
        ("crm-engineers", "role", "factory sales", "factory-operator", "azure"),
        ("partner", "role", "clicks", "Azure Event Hubs Data Sender", "azure"),
        ("integration:sales/crm", "role", "", "Key Vault Secrets User", "azure"),
        ("data-scientists", "role", "Synapse workspace sales", "SQL admin", "synapse"),
        ("product:sales/churn", "role", "Synapse workspace sales/bigDataPools", "Synapse Compute Operator", "synapse"),
        ("auditor", "identity", "Synapse workspace sales", "act as", "factory"),
        ("auditor", "group", "sales/enriched/general-readers", "member", "membership"),
    ],
)
def test_it_lists(review, who, type_, resource, what, route):
    found = [entry for entry in review if (entry.principal.name, entry.type, entry.route) == (who, type_, route)]

    assert any(resource in entry.resource and says(entry, what) for entry in found), found


def test_one_principals_review_is_its_part_of_everyones(access, review):
    for name in ("auditor", "partner", "product:churn", "Purview scanner"):
        who = find_principal(access, name)

        assert entitlements(access, who) == [entry for entry in review if entry.principal == who] != []


def test_a_groups_role_is_listed_for_its_members_with_its_condition(plans):
    plan = plans["everything"]
    edited = Edited(plan).assign(guid(9), "/subscriptions/x", "analysts", condition="@Principal[a] StringEquals 'b'")
    access = AccessModel(edited.graph)

    (entry,) = (e for e in entitlements(access, find_principal(access, "auditor")) if e.resource == "/subscriptions/x")

    assert entry.access == (f"{guid(9)} (a role that the rules can't see into)",)
    assert entry.reason == "holds the role, through analysts, on the condition @Principal[a] StringEquals 'b'"


def test_someone_whom_only_the_users_program_names_is_listed_and_can_be_asked_about(plans):
    scope = one(plans["dev"], "datafactory:Factory", "sales").id
    inputs = {"roleDefinitionId": f"{ROLES}/acdd72a7-3385-48ef-bd42-f606fba81ae7", "scope": scope}
    edited = Edited(plans["dev"]).add(
        "azure-native:authorization:RoleAssignment", "x", inputs | {"principalId": guid(7)}
    )
    access = AccessModel(edited.graph)

    (entry,) = entitlements(access, find_principal(access, guid(7)))

    assert (entry.access, entry.resource) == (("Reader",), scope)
    assert entry in entitlements(access)


def test_an_owner_that_is_in_two_zones_must_be_named_with_one(plans):
    edited = Edited(plans["everything"]).set("Owner", "finance/product/forecast", "principal", "product:finance/churn")

    with pytest.raises(BadQuestion, match="Write one of: product:finance/churn, product:sales/churn"):
        find_principal(AccessModel(edited.graph), "product:churn")
