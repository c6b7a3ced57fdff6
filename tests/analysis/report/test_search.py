"""A search of the access matrix finds what a reader means."""

import json

import pytest
from playwright.sync_api import expect

from tests.analysis.report.inputs import SENSITIVE
from tests.analysis.report.reading import choose, listed_folders, matrix, search

pytestmark = pytest.mark.slow


def reached_by(data, principal, operations=("read", "write")):
    return [
        folder["label"]
        for folder in data["folders"]
        if any(grant["principal"] == principal for operation in operations for grant in folder[operation])
    ]


@pytest.fixture
def namesakes(everything):
    """Has the groups `analysts` and `web-analysts`, and an integration that is called `analysts` too."""
    text = json.dumps(everything.data).replace("privacy-officers", "web-analysts").replace("old-lake", "analysts")
    return json.loads(text)


def test_a_whole_name_means_that_principal_alone(visit_data, namesakes):
    page = visit_data(namesakes)
    expected = [label for label in reached_by(namesakes, "analysts") if label.endswith("/sensitive")]

    search(page, "analysts sensitive")
    assert listed_folders(page) == expected
    assert SENSITIVE in set(reached_by(namesakes, "web-analysts")) - set(expected)
    expect(page.locator("#access .reading")).to_contain_text("For the folders of that name, search for “analysts/”")
    search(page, "analysts/")
    assert {label.split("/")[2] for label in listed_folders(page)} == {"analysts"}


@pytest.mark.parametrize(("width", "marked"), [(360, "mark"), (1280, "th.sought")])
def test_a_chosen_principal_is_exact_and_marked(visit_data, namesakes, width, marked):
    page = visit_data(namesakes, width=width)

    choose(page, principal="analysts", operation="write")

    assert listed_folders(page) == reached_by(namesakes, "analysts", ["write"])[: 8 if width == 360 else 20] != []
    assert set(page.locator(f"#access {marked}").all_inner_texts()) == {"analysts"}


def test_names_and_paths_find_what_they_mean(visit, everything):
    page, data = visit(everything.file), everything.data
    orders = [folder["label"] for folder in data["folders"] if folder["path"] == "data/crm/sensitive"]
    account = everything.folder(SENSITIVE)["account"]

    for text, expected in {
        "product:churn": reached_by(data, "product:sales/churn")[:20],
        "Synapse workspace sales": reached_by(data, "Synapse workspace sales")[:20],
        "orders": orders,
        "sales/crm/orders": orders,
        f"{SENSITIVE}/": [SENSITIVE],
        SENSITIVE[:-4]: [SENSITIVE],
        f"{SENSITIVE}/orders/_delta_log/0.json": [SENSITIVE],
        "sales/enriched/crm/sensitive": [SENSITIVE],
        "sales:raw-crm/data/crm/general": ["sales:raw/data/crm/general"],
        f"abfss://enriched@{account}.dfs.core.windows.net/data/crm/sensitive/orders": [SENSITIVE],
    }.items():
        search(page, text)
        assert listed_folders(page) == expected != [], text


def test_a_search_and_its_filters_ask_about_the_same_principal(visit, everything):
    page = visit(everything.file)

    search(page, "PARTNER sales")
    assert {"sales:inbox/data/crm/sensitive", "sales:stream/data/clicks/general"} <= set(matrix(page))
    choose(page, operation="read")
    assert list(matrix(page)) == ["sales:inbox/data/crm/sensitive"]
    choose(page, route="role")
    expect(page.locator("#access .nothing")).to_contain_text("No such access has Role as its first route")


def test_only_a_known_principal_and_known_folders_give_no_access(visit, everything):
    page = visit(everything.file)

    for text, said in {
        "partner finance": "that match can be read or written by partner, as far as a plan can see",
        "partnre finance": "matches “partnre”. This says nothing about who has access",
        "partner sales:raw/data/nobody/general": "This says nothing about who has access",
        "partner finance crm": "No data folder matches all of these words and filters. This says nothing",
        "partn finance": "“partn” is only part of a name",
    }.items():
        search(page, text)
        expect(page.locator("#access .nothing")).to_contain_text(said)


def test_what_anyone_can_do_a_chosen_principal_can(visit_data, everything):
    data = json.loads(json.dumps(everything.data))
    data["principals"].append({"name": "(anyone)", "kind": "anyone"})
    folder = next(folder for folder in data["folders"] if folder["label"] == SENSITIVE)
    folder["read"].append(folder["read"][0] | {"principal": "(anyone)"})

    page = visit_data(data, address="access?access.principal=partner&access.layer=enriched&access.operation=read")

    assert listed_folders(page) == [SENSITIVE]
