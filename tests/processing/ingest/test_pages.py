"""A copy from an API that stopped at its first page is held."""

import json
from dataclasses import replace

import pytest

from lakezone.processing.ingest.pages import unfollowed_page
from lakezone.processing.spec import Holds
from tests.processing.feed import KEYED, Feed, day

CONTRACT = replace(KEYED, file_format=replace(KEYED.file_format, rows_at="data"))


def page(key, **more):
    return json.dumps({"data": [{"id": key, "amount": 10}], **more})


@pytest.fixture
def api(tmp_path):
    return Feed(tmp_path, CONTRACT, next_page_at=("meta", "next"))


@pytest.mark.parametrize(
    ("more", "place"),
    [
        ({"meta": {"next_cursor": "abc"}}, "meta.next_cursor"),
        ({"@odata.nextLink": "https://api.example.com/2"}, "@odata.nextLink"),
        ({"paging": {"next": {"after": "7"}}}, "paging.next"),
        ({"has_more": True}, "has_more"),
        ({"done": False}, "done"),
        ({"page": {"totalElements": 2}}, "page.totalElements"),
        ({"total_pages": 2}, "total_pages"),
    ],
)
def test_one_page_that_names_another_elsewhere_is_held(api, more, place):
    assert repr(place) in api.deliver(1, pages_json=f"\ufeff[{page(1, **more)}]").run().held[day(1)]

    assert api.configure(hold=Holds(more_pages=False)).run().rows() == [(1, 10)]


@pytest.mark.parametrize(
    "files",
    [
        {"a_json": page(1)},
        {"a_json": page(1, meta={"next": None, "cursor": "abc"})},
        {"a_json": page(1, has_more=False, next_cursor="", nextSyncToken="abc")},
        {"a_json": page(1, done=True, total_count=1, total_pages=1, total=250)},
        {"a_json": f"[{page(1, has_more=True)},{page(2)}]"},
        {"a_json": page(1, has_more=True), "b_json": page(2)},
    ],
)
def test_a_last_page_or_several_pages_are_published(api, files):
    assert "next_at" not in api.deliver(1, **files).run().held.get(day(1), "") and (1, 10) in api.rows()


@pytest.mark.parametrize(
    ("next_at", "more", "place"),
    [
        ("seite.wieter", {"seite": {"weiter": "abc"}}, "seite.weiter"),
        ("siete.weiter", {"seite": {"weiter": "abc"}}, "seite.weiter"),
        ("weiter", {"seite": {"weiter": 7}}, "seite.weiter"),
        ("body.scrollId", {"scroll_id": "abc"}, "scroll_id"),
        ("weiter", {"seite": {"weiter": None}}, ""),
        ("after_cursor", {"before_cursor": "abc"}, ""),
        ("links.next.href", {"links": {"self": {"href": "/1"}, "prev": {"href": "/0"}}}, ""),
        ("@odata.nextLink", {"@odata.deltaLink": "/delta", "@odata.context": "/about"}, ""),
    ],
)
def test_a_slip_in_next_at_is_found_whatever_words_the_api_has(tmp_path, next_at, more, place):
    (file := tmp_path / "page.json").write_text(page(1, **more))
    keys = (next_at,) if next_at.startswith("@") else tuple(next_at.split("."))

    assert unfollowed_page(file, keys) == place
