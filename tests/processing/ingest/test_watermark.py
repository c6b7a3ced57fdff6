"""Each delivery of a database shows it as of the delivery's stamp, so the later one wins."""

import pytest

from lakezone.processing.spec import Changes
from tests.processing.feed import AMOUNT, Feed, column, contract, day

HEADER = "id,amount,seq"
COLUMNS = (column("id"), AMOUNT, column("seq"))
WHOLE = {"whole": True}


@pytest.fixture
def source(tmp_path):
    feed = Feed(tmp_path, contract(*COLUMNS, key=("id",)), changes=Changes(), watermark="seq")
    return feed.deliver(1, (1, 10, 5), (2, 20, 5), header=HEADER, marker=WHOLE).run()


def test_a_change_wins_though_its_watermark_has_gone_back(source):
    assert source.deliver(2, (1, 11, 4), header=HEADER).run().rows() == [(1, 11, 4), (2, 20, 5)]


def test_after_a_restore_a_whole_copy_makes_the_table_equal_its_source(source):
    rows = [(1, 9, 2), (2, 20, 5)]

    assert source.deliver(2, *rows, header=HEADER, marker=WHOLE).run().rows() == rows
    assert source.events("missed", "rows") == [1]


def test_a_repeat_changes_nothing_and_still_beats_a_late_window(source):
    assert source.deliver(3, (1, 10, 5), header=HEADER).run().rows("_delivery") == [(day(1),), (day(1),)]

    assert source.deliver(2, (1, 11, 6), header=HEADER).run().rows() == [(1, 10, 5), (2, 20, 5)]


@pytest.mark.parametrize(("number", "row"), [(3, (1, 10, 5)), (1, (1, 9, 4))], ids=["a repeat", "a late change"])
def test_a_key_that_one_delivery_deleted_and_inserted_again_stays(tmp_path, number, row):
    changes = Changes(deleted_when=(("amount", ("0",)),))
    feed = Feed(tmp_path, contract(*COLUMNS, key=("id",)), changes=changes, watermark="seq")
    feed.deliver(2, (1, 0, 5), (1, 10, 5), header=HEADER).run()

    assert feed.deliver(number, row, header=HEADER).run().rows() == [(1, 10, 5)]


def test_copies_from_before_a_required_column_do_not_hold_a_rebuild(source):
    source.configure(contract=contract(*COLUMNS, column("more", required=True), key=("id",)))
    source.deliver(2, (1, 10, 5, 7), (2, 20, 5, 7), header=f"{HEADER},more", marker=WHOLE).run()
    expected = [(1, 10, 5, 7), (2, 20, 5, 7)]

    source.deliver(3, (1, 99, 6, 7), header=f"{HEADER},more").run()

    assert source.configure(discard=(day(3),)).run().rows() == expected and not source.held
    assert source.configure(rebuild=1).run().rows() == expected and not source.held


@pytest.fixture
def widened(source):
    """The first whole copy with a new required column rejects key 2, which has a row, and key 3, which has none."""
    source.configure(contract=contract(*COLUMNS, column("more", required=True), key=("id",)))
    rows = [(1, 10, 5, 7), (2, -1, 6, 7), (3, -1, 6, 7), (4, 40, 6, 7), (5, 50, 6, 7)]
    return source.deliver(2, *rows, header=f"{HEADER},more", marker=WHOLE).run()


def test_a_rejected_row_in_the_first_copy_with_a_required_column_does_not_hold_a_rebuild(widened):
    expected = [(1, 10, 5, 7), (2, 20, 5, None), (4, 40, 6, 7), (5, 50, 6, 7)]
    widened.deliver(3, (1, 99, 7, 7), header=f"{HEADER},more").run()

    assert widened.configure(discard=(day(3),)).run().rows() == expected and not widened.held
    assert widened.configure(rebuild=1).run().rows() == expected and not widened.held


@pytest.mark.parametrize("marker", [None, WHOLE], ids=["replaced", "deleted"])
def test_a_discard_is_held_if_it_can_not_bring_back_the_row_of_a_rejected_key(widened, marker):
    rows = [(1, 10, 5, 7), (4, 40, 6, 7), (5, 50, 6, 7)] if marker else [(2, 99, 7, 7)]
    before = widened.deliver(3, *rows, header=f"{HEADER},more", marker=marker).run().rows()

    assert widened.configure(discard=(day(3),)).run().rows() == before and "last good rows" in widened.held[""]


def test_a_stricter_rule_still_holds_a_rebuild_after_a_whole_copy(source):
    source.configure(contract=contract(column("id"), column("amount", bounds=(("<", "20"),)), COLUMNS[2], key=("id",)))
    source.deliver(2, (1, 10, 5), (2, 20, 5), header=HEADER, marker=WHOLE).run()

    assert "would lose rows" in source.configure(rebuild=1).run().held[""]
