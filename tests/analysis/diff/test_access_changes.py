"""The indirect routes that `diff` shows."""

import pytest

from lakezone.analysis.diff.compare import compare
from lakezone.cli.diff_view import as_text
from tests.support.project import CRM, REVENUE, ZONE
from tests.support.snapshots import snapshot_of

ORDERS = "sales:enriched/data/crm/sensitive"


def lines(base, head):
    return [line.strip() for line in as_text(compare(base, head))]


def test_a_product_that_passes_an_input_on_shows_as_access_and_hides_no_later_grant(example, example_snapshot):
    copy = {"class": "sensitive", "inputs": {"orders": "crm/orders"}, "sql": "copy.sql"}
    example.write("zones/sales/transforms/copy.sql", "SELECT * FROM orders")
    passed_on = snapshot_of(
        example.set(REVENUE, datasets={"copy": copy}, curated={"sensitive": {"readers": "analysts"}})
    )
    granted = snapshot_of(example.replace(CRM, "[privacy-officers,", "[analysts, privacy-officers,"))

    assert f"{ORDERS}: analysts gains read through a product that passes it on" in lines(example_snapshot, passed_on)
    assert f"{ORDERS}: analysts gains read" in lines(passed_on, granted)
    assert f"{ORDERS}: analysts loses read, and keeps it through a product that passes it on" in lines(
        granted, passed_on
    )


@pytest.mark.slow
def test_an_inboxs_writer_gains_raw_and_a_retired_owner_stays_open_to_general_readers(example):
    base = snapshot_of(example.set(ZONE, general_readers={"curated": "shops"}))

    head = snapshot_of(example.set(CRM, inbox={"sensitive": {"writers": "analysts"}}).set(REVENUE, retired=True))

    assert "sales:raw/data/crm/sensitive: analysts gains write through its inbox" in lines(base, head)
    assert "revenue is retired, and sales:curated/data/revenue/general stays open to shops." in lines(base, head)
