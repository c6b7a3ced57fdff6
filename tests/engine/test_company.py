"""The company's example deploys on the real engine, under its own names and beside what it was handed."""

import pytest
from pulumi import automation

from tests.engine.test_first_deployment import deploy_and_compare
from tests.support.company import FINANCE_SUBSCRIPTION, GIVEN_GROUP, HANDED_OUT, SPOKE, as_the_company
from tests.support.fake_budgets import FakeBudgets
from tests.support.project import HUB

pytestmark = pytest.mark.slow


def test_the_company_deploys_and_then_has_nothing_to_do(engine):
    as_the_company(engine.project)
    engine.arm.seed(*HANDED_OUT)
    engine.arm.existing_peerings = {(SPOKE, HUB), (HUB, SPOKE)}
    engine.arm.dns_policy = True
    budgets = FakeBudgets(engine.cloud)
    stack = engine.stack("prod")
    stack.set_config("secrets.clinical.claims", automation.ConfigValue("test-only", secret=True), path=True)

    zones = deploy_and_compare(engine, stack)["zones"]

    assert zones["clinical"]["accounts"]["raw"] == "stacmeclinrawprod01"
    assert zones["clinical"]["network"]["id"] == SPOKE
    assert zones["finance"]["resource_group"] == "rg-finance-prod-weu"
    assert {id_.partition("/providers/")[0] for id_ in budgets.by_id} == {
        GIVEN_GROUP,
        f"/subscriptions/{FINANCE_SUBSCRIPTION}/resourceGroups/rg-finance-prod-weu",
    }
    assert [id_ for _, _, id_ in engine.arm.calls if id_ in HANDED_OUT] == []
