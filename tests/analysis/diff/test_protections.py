"""What `diff` says about firewalls, soft delete, labels and exceptions, and that an ordinary change passes."""

import pytest

from lakezone.analysis.diff.compare import compare
from lakezone.cli.diff_view import as_text
from tests.support.project import (
    BY_REGION_SQL,
    CRM,
    HUB,
    ORDERS_CONTRACT,
    PLATFORM,
    REVENUE,
    S3_SOURCE,
    STACK_FILE,
    ZONE,
)
from tests.support.snapshots import snapshot_of, snapshot_of_plan

EXCEPTION = {"rule": "deidentification", "scope": "sales", "reason": "later", "expires": "2999-01-01"}


def ids(base, head):
    return [change.id for change in compare(base, head).unsafe]


def test_each_weaker_protection_is_unsafe_even_against_a_plan_with_no_settings(example, planned_example):
    example.set(ZONE, accounts={"raw": {"allowed_ips": "20.1.1.0/24", "soft_delete_days": 1}})
    example.set(PLATFORM, exceptions=[EXCEPTION]).set(REVENUE, datasets={"by_region": {"deidentified": None}})
    example.replace(ORDERS_CONTRACT, "classification: pii, ", "").set(
        STACK_FILE, config={"lakezone:allowRemoval": "sales"}
    )
    base, head = snapshot_of_plan(planned_example), snapshot_of(example)

    diff = compare(base, head)

    assert [change.id for change in diff.unsafe] == [
        "firewall:sales/raw:ltshyoqh",
        "soft-delete:sales/raw:1",
        "allow-removal:sales",
        "exception:deidentification:sales:2999-01-01",
        "personal:sales/crm/orders:email",
    ]
    assert "only private endpoints" in diff.unsafe[0].what and "excuses sales/revenue/by_region" in diff.unsafe[3].what
    from_old_plan = compare(snapshot_of_plan(planned_example, lambda plan: plan.pop("settings")), head)
    assert from_old_plan.unsafe == diff.unsafe and "--base-config" in from_old_plan.notes[0]
    assert ids(head, base) == []


@pytest.mark.slow
def test_a_firewall_may_get_narrower_or_be_written_otherwise_but_not_wider(example):
    def with_network(**keys):
        return snapshot_of(example.set(ZONE, network=keys))

    halves = with_network(allowed_ips=["20.1.1.0/25", "20.1.1.128/25"])
    whole, address = with_network(allowed_ips="20.1.1.0/24"), with_network(allowed_ips="20.1.1.7")

    assert ids(halves, whole) == ids(whole, address) == []
    (wider,) = compare(address, whole).unsafe
    assert wider.what == "The firewall of sales/raw, sales/refined, sales/workspace now lets in 20.1.1.0/24."
    (subnet,) = compare(address, with_network(allowed_subnets=f"{HUB}/subnets/a")).unsafe
    assert f"{HUB}/subnets/a" in subnet.what


@pytest.mark.slow
def test_an_old_exception_hides_no_new_finding(example):
    base = snapshot_of(example.set(PLATFORM, exceptions=[EXCEPTION]))

    head = snapshot_of(example.set(REVENUE, datasets={"by_region": {"deidentified": None}}))

    (change,) = compare(base, head).unsafe
    assert change.id.startswith("excused:deidentification:sales/revenue/by_region:")
    narrower = snapshot_of(
        example.set(PLATFORM, exceptions=[EXCEPTION | {"scope": "sales/revenue", "expires": "2998-01-01"}])
    )
    assert ids(head, narrower) == []
    assert ids(narrower, head) == ["exception:deidentification:sales:2999-01-01"]


@pytest.mark.slow
def test_a_class_is_not_lowered_by_moving_its_path_to_another_owner_at_once_or_later(example, example_snapshot):
    retired = snapshot_of(example.set(CRM, retired=True))
    orders = {"class": "general", "path": "orders"}
    example.set("zones/sales/integrations/crm2.yaml", owner="a@example.com", source=S3_SOURCE, datasets={"all": orders})

    head = snapshot_of(example)

    assert "class:sales/crm2/all:general" in ids(example_snapshot, head)
    assert ids(retired, head) == ["class:sales/crm2/all:general"]


@pytest.mark.slow
def test_a_label_is_not_shed_by_a_second_contract_on_the_same_files(example, example_snapshot):
    unlabelled = (example.config / ORDERS_CONTRACT).read_text().replace("classification: pii, ", "")
    example.write("zones/sales/contracts/again.odcs.yaml", unlabelled)
    again = {"class": "sensitive", "path": "orders", "contract": "again.odcs.yaml"}

    assert ids(example_snapshot, snapshot_of(example.set(CRM, datasets={"again": again}))) == [
        "personal:sales/crm/again:email"
    ]


@pytest.mark.slow
def test_new_sql_under_an_exception_is_unsafe_as_under_a_claim(example):
    example.set(PLATFORM, exceptions=[EXCEPTION]).set(REVENUE, datasets={"by_region": {"deidentified": None}})
    base = snapshot_of(example)

    (id_,) = ids(base, snapshot_of(example.replace(BY_REGION_SQL, "sum(", "max(")))

    assert id_.startswith("deidentified:sales/revenue/by_region:")


def test_an_ordinary_change_passes_and_shows_only_the_access_that_matters(example, example_snapshot):
    ledger = {"class": "general", "path": "ledger", "schedule": {"every": "1h", "start": "2027-02-01"}}
    erp = {"source": S3_SOURCE, "datasets": {"ledger": ledger}, "enriched": {"general": {"readers": "analysts"}}}
    example.set("zones/sales/integrations/erp.yaml", owner="erp@example.com", **erp)
    example.set(CRM, datasets={"orders": {"hold": {"rejected_above": "5%"}}})
    example.replace(ORDERS_CONTRACT, "minimum: 0", "minimum: 1")

    diff = compare(example_snapshot, snapshot_of(example))

    text = as_text(diff)
    assert diff.unsafe == [] and len(diff.access) > 20
    assert text.index("Changes") < text.index("Access") < text.index("Resources")
    assert text[text.index("Access") + 1 : text.index("Resources") - 1] == [
        "  sales:enriched/data/erp/general: analysts gains read",
        "  sales:metadata/data/erp/general: analysts gains read",
        "  Not listed: the usual access of the owner's own identity, the deployers and the scanner to 8 new or removed "
        "folders.",
    ]
    assert "  Column amount of sales/crm/orders: `limits` gains >= 1.00, and loses >= 0.00." in text
