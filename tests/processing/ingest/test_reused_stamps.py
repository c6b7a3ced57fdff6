"""A stamp that is marked again after its delivery has expired takes no rows out of the table."""

import pytest

from tests.processing.feed import KEYED, UNKEYED, Feed, day

ROWS = [(1, 10), (2, 20)]


@pytest.fixture(params=[KEYED, UNKEYED], ids=["keyed", "appended"])
def expired(request, tmp_path):
    return Feed(tmp_path, request.param).deliver(1, *ROWS).run().expire(1).run()


def test_other_files_under_an_expired_stamp_are_reported_and_replace_nothing_until_accepted(expired):
    assert expired.deliver(1, (3, 30), (4, 40), (5, 50)).run().rows() == ROWS
    assert "marked again after raw had lost it" in expired.events("stray", "cause")[0]

    expired.days_ahead = 8
    assert expired.configure(rebuild=1).run().rows() == ROWS
    assert not expired.held and not expired.events("stray", "cause")

    assert expired.configure(accept=(day(1),)).run().rows() == [(3, 30), (4, 40), (5, 50)]


def test_a_delivery_that_is_restored_can_be_corrected_again(expired):
    assert expired.deliver(1, *ROWS).run().rows() == ROWS and not expired.events("stray", "cause")

    assert expired.deliver(1, (1, 10), (2, 222)).run().rows() == [(1, 10), (2, 222)]
