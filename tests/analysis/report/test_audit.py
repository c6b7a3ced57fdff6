"""What an auditor follows on the page: findings, rules, controls, owners and columns."""

import pytest
from playwright.sync_api import expect

from lakezone.analysis.report.flows import datasets, deidentifications
from tests.analysis.report.inputs import HOSTILE, chain_of_products

pytestmark = pytest.mark.slow

FINDING = {"rule": "account-transport", "scope": "own", "message": "TLS 1.0", "fix": "", "file": "a.py", "line": 1}


def without_findings(data, **changes):
    frameworks = [
        framework
        | {
            "unmapped": [],
            "controls": [row | {"status": "no findings", "findings": 0} for row in framework["controls"]],
        }
        for framework in data["frameworks"]
    ]
    return data | {"findings": [], "excused": [], "warnings": [], "frameworks": frameworks} | changes


def test_a_finding_its_rule_and_its_controls_link_both_ways(visit_data, everything):
    page = visit_data(everything.data | {"findings": [*everything.data["findings"], FINDING]})
    dialog = page.get_by_role("dialog")
    checks = next(rule["checks"] for rule in everything.data["rules"] if rule["id"] == "account-transport")
    assert checks

    page.locator("#findings").get_by_role("link", name="account-transport").click()
    expect(dialog).to_contain_text(checks)
    dialog.get_by_role("link", name="CC6.7").click()
    expect(dialog).to_contain_text("Control CC6.7")
    expect(dialog).to_contain_text(checks)
    expect(dialog).to_contain_text("TLS 1.0")
    dialog.get_by_role("link", name="account-transport").first.click()
    dialog.get_by_role("link", name="own", exact=True).click()

    expect(dialog).to_be_hidden()
    expect(page.locator("#findings > .pages").first.locator("tbody tr")).to_have_count(1)
    expect(page.locator("#findings").get_by_text("TLS 1.0")).to_be_in_viewport()


def test_nothing_is_green_while_the_plan_has_warnings(visit_data, everything):
    clean = visit_data(without_findings(everything.data))
    warned = visit_data(
        without_findings(everything.data, warnings=["A secret is missing"]), "controls?framework:soc2=open"
    )

    expect(clean.locator(".good")).to_have_count(1 + len(everything.data["frameworks"]))
    expect(warned.locator(".good")).to_have_count(0)
    warned.locator("#controls").get_by_role("link", name="1 warning").click()
    expect(warned.get_by_text("A secret is missing")).to_be_in_viewport()


def test_a_framework_is_not_green_while_a_finding_maps_to_none_of_its_controls(visit_data, everything):
    data = without_findings(everything.data, findings=[FINDING])
    data["frameworks"][0]["unmapped"] = [{key: FINDING[key] for key in ("rule", "scope", "message")}]
    first, second = visit_data(data).locator(".frameworks details").all()[:2]

    first.locator("summary").click()

    expect(first.locator("summary")).to_contain_text("1 finding outside its controls")
    expect(first).to_contain_text("TLS 1.0")
    expect(first.locator(".good")).to_have_count(0)
    expect(second.locator(".good")).to_have_count(1)


def test_an_integration_and_a_product_of_one_name_keep_their_own_contacts(visit_data, everything):
    namesake = {"zone": "sales", "kind": "product", "owner": "crm", "contact": "other@example.com", "retired": False}
    contact = next(owner["contact"] for owner in everything.data["owners"] if owner["owner"] == "crm")
    data = everything.data | {"owners": [*everything.data["owners"], namesake]}

    page = visit_data(data, "owners?owners.search=:crm&folder=sales:raw/data/crm/general")

    expect(page.get_by_role("dialog")).to_contain_text(contact)
    expect(page.locator("#owners tbody tr")).to_contain_text([contact, "other@example.com"])


def test_a_flow_shows_each_column_back_to_its_source(visit_data, everything):
    rows = datasets(chain_of_products(HOSTILE))
    page = visit_data(everything.data | {"datasets": rows, "deidentifications": deidentifications(rows)})

    expect(page.locator("#deidentified")).to_contain_text(f"provider: {HOSTILE}")
    page.locator("#deidentified").get_by_role("link", name="sales/shop/top").click()

    expect(page.locator(".flow summary")).to_have_text("4 columns1 counted2 personal1 approved1 untraced")
    buyers, provider, _, guess = (row.locator("td") for row in page.locator(".flow tbody tr").all())
    expect(buyers).to_have_text(
        ["buyers counted", "counted from sales/shop/base.who personal", "counted from sales/crm/orders.email personal"]
    )
    expect(provider.first).to_have_text(f"provider personalapprovedApproved: {HOSTILE}")
    expect(guess.last).to_contain_text("It may have sources that can't be traced")
