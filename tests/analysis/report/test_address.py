"""The address restores what a reader sees, and Back undoes a step."""

from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.analysis.report.inputs import HOSTILE, SENSITIVE
from tests.analysis.report.reading import choose, listed_folders, search, start_printing

pytestmark = pytest.mark.slow


def address_of(page):
    """`page.url` may not have heard yet of a change that the script made."""
    return page.evaluate("location.href")


def reopened(visit, file, page, **options):
    return visit(file, address=urlsplit(address_of(page)).fragment, **options)


def test_a_copied_address_restores_searches_filters_pages_views_and_folds(visit, large):
    page = visit(large)
    untouched = page.locator("main").inner_text()

    page.get_by_label("Search flows").fill("src4")
    page.locator("#owners").get_by_role("button", name="Next").click()
    page.locator("#folders summary", has_text="finance").first.click()
    page.locator("#folders summary", has_text="sales").first.click()
    page.locator("#folders summary", has_text="enriched").last.click()
    page.locator("#folders input:visible").fill("src49")
    page.locator("summary", has_text="SOC 2").click()
    search(page, "enriched")
    choose(page, principal="privacy-officers", operation="read", view="list")
    page.locator("#access").get_by_role("button", name="Next").click()
    copy = reopened(visit, large, page)

    assert copy.locator("main").inner_text() == page.locator("main").inner_text() != untouched
    expect(copy.get_by_label("principal", exact=True)).to_have_value("privacy-officers")
    expect(copy.locator("#access h2")).to_be_in_viewport()
    assert listed_folders(reopened(visit, large, page, width=360)) == listed_folders(page)[:8]


def test_back_closes_a_dialog_and_keeps_the_search(visit, everything):
    page = visit(everything.file)
    search(page, SENSITIVE)
    before = address_of(page)

    page.locator(".matrix a").click()
    copy = reopened(visit, everything.file, page)
    for opened in (page, copy):
        expect(opened.get_by_role("dialog")).to_contain_text(SENSITIVE)
        opened.go_back()
        expect(opened.get_by_role("dialog")).to_be_hidden()
        assert (address_of(opened), listed_folders(opened)) == (before, [SENSITIVE])
    page.go_forward()
    page.reload()
    page.get_by_role("button", name="Close").click()
    expect(page).to_have_url(before)


def test_escape_leaves_a_chain_of_dialogs_at_once(visit, everything):
    page = visit(everything.file, address="findings?rule=account-transport")
    dialog = page.get_by_role("dialog")

    dialog.get_by_role("link", name="CC6.7").click()
    expect(dialog).to_contain_text("Control CC6.7")
    page.keyboard.press("Escape")

    expect(page).to_have_url(f"{everything.file.as_uri()}#findings")
    expect(dialog).to_be_hidden()


def test_a_link_to_a_section_keeps_the_filters_and_a_link_to_a_list_replaces_its_own(visit, everything):
    page = visit(everything.file, address="access?access.layer=inbox&flows.search=ledger")

    page.locator("nav").get_by_role("link", name="Owners").click()
    expect(page.get_by_label("layer")).to_have_value("inbox")
    page.locator("#owners tr", has_text="sales/churn").get_by_role("link", name="Its folders").click()
    assert {label.split("/")[2] for label in listed_folders(page)} == {"churn"}
    expect(page.get_by_label("Search flows")).to_have_value("ledger")
    page.go_back()
    expect(page.get_by_label("layer")).to_have_value("inbox")


@pytest.mark.parametrize("text", [HOSTILE, "__proto__", "%"])
def test_what_an_address_holds_stays_text_and_is_never_taken_for_no_access(visit, everything, text):
    keys = ["access.search", "access.principal", "access.view", "access.from", "findings.rule", "rules", "folder", text]
    page = visit(everything.file, address=f"data?{urlencode(dict.fromkeys(keys, text))}")

    expect(page.get_by_role("dialog")).to_contain_text("This report has no such folder")
    page.keyboard.press("Escape")
    expect(page.locator("#access .nothing")).to_have_text(f"This list has no principal “{text}” to filter by.")
    expect(page.locator("img, [onerror], main script")).to_have_count(0)
    page.locator("#access").get_by_role("button", name="Clear").click()
    assert len(listed_folders(page)) == 20


def test_a_printout_says_what_it_was_filtered_by(visit, everything):
    page = visit(everything.file, address="access?access.search=crm&access.principal=partner&access.operation=write")
    said = "The data folders are filtered by search “crm”, principal “partner”, operation “Write”."

    expect(page.get_by_text(said)).to_be_hidden()
    start_printing(page)

    for section in ("overview", "access"):
        expect(page.locator(f"#{section}").get_by_text(said)).to_be_visible()
