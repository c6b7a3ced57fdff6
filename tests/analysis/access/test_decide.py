"""`can` and `who-can`, below the command line."""

import pytest

from lakezone.analysis.access.caveats import network_warning
from lakezone.analysis.access.decide import decide, who_can
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.questions import BadQuestion, find_principal, find_target
from lakezone.plan.graph import Graph
from lakezone.resource_types.storage import BLOBS
from tests.support.graphs import DATA_CONTRIBUTOR, DATA_READER, ROLES, Edited
from tests.support.project import CRM, guid
from tests.support.queries import one

SENSITIVE = "sales:enriched/data/crm/sensitive"
FOLDERS = ("Folders", "sales/integration/crm/enriched")
ONLY_CRM = (
    f"(!(ActionMatches{{'{BLOBS}/read'}} AND NOT SubOperationMatches{{'Blob.List'}})) "
    f"OR (@Resource[{BLOBS}:path] StringLike 'data/crm/*')"
)


def ask(access, who, operation, place):
    target = find_target(access, place)
    return decide(access, find_principal(access, who, target.folder.zone), operation, target)


def routes(access, operation, place):
    return {who.name: decision.by for who, decision in who_can(access, operation, find_target(access, place))}


@pytest.fixture(scope="module")
def access(plans):
    return AccessModel(Graph(plans["everything"].resources))


@pytest.mark.parametrize(
    ("who", "operation", "place", "allowed", "words"),
    [
        ("privacy-officers", "read", f"{SENSITIVE}/a/b.csv", True, "r-x to sales/enriched/crm/sensitive/readers"),
        ("privacy-officers", "list", f"{SENSITIVE}/a", True, "/data/crm/sensitive/a gives r-x"),
        ("privacy-officers", "write", SENSITIVE, False, "-wx is needed"),
        ("privacy-officers", "delete", f"{SENSITIVE}/b.csv", False, "-wx is needed"),
        ("analysts", "read", SENSITIVE, False, "/data/crm/sensitive gives --- to others"),
        ("analysts", "list", "sales:enriched/data/crm/", True, "sales/browsers"),
        ("analysts", "list", "sales:enriched", True, "sales/browsers"),
        ("analysts", "read", "sales:enriched/data/stray.csv", False, "--- to others"),
        ("data-scientists", "read", "sales:enriched/data/crm/general", True, "analysts in sales/enriched/"),
        ("partner", "write", "sales:inbox/data/crm/sensitive/new.zip", True, "writers"),
        ("partner", "list", "sales:inbox/data/crm", False, "r-x is needed"),
        ("integration:crm", "write", "sales:raw/data/crm/general/a.csv", True, "writers"),
        ("integration:crm", "delete", "sales:raw-crm/data/crm/general/a.csv", False, "write-once"),
        ("integration:crm", "delete", f"{SENSITIVE}/a.csv", True, "writers"),
        ("integration:crm", "delete", SENSITIVE, False, "/data/crm gives --x to others"),
        ("integration:crm", "write", "sales:raw/data/weblogs/general", False, "others"),
        ("product:finance/forecast", "read", "sales:enriched/data/weblogs/sensitive", True, "readers"),
        ("reviewer", "read", SENSITIVE, False, "others"),
        ("ci", "write", SENSITIVE, True, "a deployer holds Storage Blob Data Owner"),
        (guid(1), "delete", "sales:raw/data/crm/general/a.csv", False, "write-once"),
        ("auditor", "write", SENSITIVE, True, "author of factory sales (Data Factory Contributor) can act as integ"),
        ("auditor", "write", "finance:curated/data/forecast/general", False, "others"),
        ("crm-engineers", "write", SENSITIVE, False, "others"),  # an operator
    ],
)
def test_the_answer_and_its_deciding_step(access, who, operation, place, allowed, words):
    decision = ask(access, who, operation, place)

    assert decision.allowed is allowed
    assert words in decision.reason


def test_who_can_includes_the_routes_that_people_forget(plans):
    plan = plans["everything"]
    inputs = {
        "roleDefinitionId": f"{ROLES}/{DATA_READER}",
        "scope": one(plan, "storage:StorageAccount", "sales/refined").id,
    }
    purview = one(plan, "purview:Account", "_shared/purview")
    edited = Edited(plan).add("azure-native:authorization:RoleAssignment", "scan", inputs, principalId=purview)

    assert routes(AccessModel(edited.graph), "read", SENSITIVE) == {
        "Purview scanner": "role",
        "auditor": "factory",
        "ci": "role",
        "integration:sales/crm": "acl",
        "privacy-officers": "acl",
        "product:sales/churn": "acl",
    }


def test_who_can_lists_exactly_those_for_whom_can_says_yes(access):
    assert access.folders and list(access.principals.everyone())
    for folder in access.folders:
        for operation in ("read", "write", "list", "delete"):
            for target in (access.target_of(folder), access.target_of(folder, ("a.csv",))):
                expected = {
                    who for who in access.principals.everyone() if decide(access, who, operation, target).allowed
                }
                assert {who for who, _ in who_can(access, operation, target)} == expected


def test_a_role_comes_before_the_acl_and_gives_only_its_own_operations(plans):
    container = one(plans["dev"], "storage:BlobContainer", "sales/refined/enriched").id
    reader, writer = (
        AccessModel(Edited(plans["dev"]).assign(role, container, "analysts").graph)
        for role in (DATA_READER, DATA_CONTRIBUTOR)
    )

    assert ask(reader, "analysts", "read", SENSITIVE).by == "role"
    assert not ask(reader, "analysts", "write", SENSITIVE).allowed
    assert not ask(reader, "analysts", "read", "sales:curated/data/churn/sensitive").allowed
    assert ask(writer, "analysts", "write", SENSITIVE).allowed


def test_a_condition_narrows_a_role_and_then_the_acl_decides(plans):
    account = one(plans["dev"], "storage:StorageAccount", "sales/refined").id
    access = AccessModel(Edited(plans["dev"]).assign(DATA_READER, account, "analysts", condition=ONLY_CRM).graph)

    assert "whose condition holds" in ask(access, "analysts", "read", SENSITIVE).reason
    assert not ask(access, "analysts", "read", "sales:curated/data/churn/sensitive").allowed
    assert ask(access, "analysts", "list", "sales:curated/data/churn/sensitive").allowed
    assert ask(access, "analysts", "read", "sales:curated/data/churn/general").by == "acl"


@pytest.mark.parametrize(
    ("condition", "operation", "allowed"),
    [
        (f"!(ActionMatches{{'{BLOBS}/write'}})", "write", True),  # add/action creates a file too
        (f"ActionMatches{{'{BLOBS}/read'}}", "write", False),
        (f"@Resource[{BLOBS}:path] StringLike 'data/crm/sensitive/*.csv'", "read", True),
        (f"@Resource[{BLOBS}:path] StringLike '*.csv'", "read", True),
        (f"@Resource[{BLOBS}:path] StringEquals 'data/crm/sensitive/a.csv'", "read", True),
        (f"@Resource[{BLOBS}:path] StringLike 'data/crm/general/*.csv'", "read", False),
        (f"@Resource[{BLOBS}:path] StringNotLike 'data/crm/*'", "read", False),
    ],
)
def test_a_condition_denies_only_if_no_action_and_no_file_gets_through(plans, condition, operation, allowed):
    account = one(plans["dev"], "storage:StorageAccount", "sales/refined").id
    access = AccessModel(Edited(plans["dev"]).assign(DATA_CONTRIBUTOR, account, "analysts", condition=condition).graph)

    assert ask(access, "analysts", operation, SENSITIVE).allowed is allowed


def test_a_mask_can_cancel_a_grant(plans):
    access = AccessModel(Edited(plans["dev"]).set(*FOLDERS, "folders.2.acl.4.permissions", "r-x").graph)

    assert "its mask withholds -wx" in ask(access, "integration:crm", "write", SENSITIVE).reason


def test_a_folder_open_to_other_is_open_to_anyone(plans):
    edited = Edited(plans["dev"]).set(*FOLDERS, "folders.2.acl.5.permissions", "r-x")

    assert "(anyone in the tenant)" in routes(AccessModel(edited.graph), "list", SENSITIVE)


def test_an_identity_of_another_zone_needs_a_route(project):
    project.set("zones/finance/zone.yaml", network={"address_space": "10.30.0.0/24"})
    project.set("zones/finance/products/forecast.yaml", owner="f@example.com")
    project.set(CRM, enriched={"sensitive": {"readers": ["product:finance/forecast"]}})

    def caveats(stack):
        access = AccessModel(Graph(project.plan(stack).resources))
        names = ("product:finance/forecast", "product:churn")
        return [
            network_warning(access, find_principal(access, name, "sales"), find_target(access, SENSITIVE))
            for name in names
        ]

    assert caveats("dev") == ["zone finance has no network route to this data: it shares no hub with zone sales", None]
    assert caveats("prod") == ["zone finance reaches zone sales only if their hub routes between its spokes", None]


@pytest.mark.parametrize(
    ("who", "place", "words"),
    [
        ("analyts", SENSITIVE, "did you mean 'analysts'"),
        ("analysts", "sale:raw", "did you mean 'sales'"),
        ("analysts", "sales:enrichd/data", "did you mean 'enriched'"),
        ("analysts", "sales:enriched/crm/general", "did you mean 'data/crm/general'"),
        ("analysts", "sales:enriched/data/crm/sensitiv/a.csv", "did you mean 'data/crm/sensitive'"),
        ("analysts", "sales:enriched/data/crm/general/../sensitive", "ZONE:LAYER/PATH"),
        ("analysts", "raw/data", "ZONE:LAYER/PATH"),
    ],
)
def test_a_question_about_nothing_is_refused(access, who, place, words):
    with pytest.raises(BadQuestion, match=words):
        ask(access, who, "read", place)
