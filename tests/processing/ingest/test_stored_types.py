"""A `number` with no size keeps ordinary values, and a stored table keeps its type."""

from decimal import Decimal

from deltalake import DeltaTable

from tests.processing.feed import Feed, column, contract

FLOAT_NOISE, LATITUDE = "0.30000000000000004", "51.50735091234"
NINE_PLACES = {"kind": "decimal", "precision": 38, "scale": 9}


def with_amount(*more, **amount):
    return contract(column("id"), column("amount", **NINE_PLACES, **amount), *more, key=("id",))


def types(feed):
    return {field.name: field.type.type for field in DeltaTable(feed.enriched).schema().fields}


def test_a_new_table_keeps_what_programs_write_of_a_float_and_its_checksum_stays(tmp_path):
    plain = with_amount(is_plain_number=True)
    feed = Feed(tmp_path, plain)
    feed.deliver(1, (1, FLOAT_NOISE)).run()

    feed.deliver(2, (2, LATITUDE)).run()

    assert feed.rows() == [(1, Decimal(FLOAT_NOISE)), (2, Decimal(LATITUDE))]
    assert feed.record(2)["contract"]["sha256"] == plain.checksum() == with_amount().checksum()


def test_a_stored_column_keeps_its_type_through_a_rebuild_and_a_new_one_beside_it_is_wider(tmp_path):
    feed = Feed(tmp_path, with_amount())
    feed.deliver(1, (1, "0.5")).run()
    feed.configure(contract=with_amount(column("rate", **NINE_PLACES, is_plain_number=True), is_plain_number=True))

    feed.deliver(2, (2, "1", LATITUDE), (3, LATITUDE, "1"), header="id,amount,rate").run()
    feed.configure(rebuild=1).run()

    assert (types(feed)["amount"], types(feed)["rate"]) == ("decimal(38,9)", "decimal(38,18)")
    assert feed.rows() == [(1, Decimal("0.5"), None), (2, 1, Decimal(LATITUDE))]
    assert "more than 9 digits after the point: set physicalType: double" in next(iter(feed.record(2)["reasons"]))


def test_a_product_of_two_that_overflows_says_what_to_do(tmp_path):
    feed = Feed(tmp_path, with_amount(is_plain_number=True))
    feed.deliver(1, (1, "200")).run()

    assert feed.produce("SELECT amount * amount AS square FROM orders", may_fail=True) is None
    assert "Cast them to fewer" in feed.events("failed", "cause")[0]


def test_a_date_with_a_time_is_a_timestamp_unless_it_is_stored_as_a_date(tmp_path):
    with_time = contract(column("id"), column("day", kind="timestamp", is_declared_as_date=True), key=("id",))
    stored = Feed(tmp_path / "stored", contract(column("id"), column("day", kind="date"), key=("id",)))
    stored.deliver(1, (1, "2027-01-01"), header="id,day").run()
    stored.configure(contract=with_time)
    new = Feed(tmp_path / "new", with_time)

    for feed in (stored, new):
        feed.deliver(2, (2, "2027-01-02"), header="id,day").run()

    assert (types(stored)["day"], len(stored.rows())) == ("date", 2)
    assert (types(new)["day"], len(new.rows())) == ("timestamp", 1)
