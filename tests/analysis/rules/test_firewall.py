"""A firewall's ranges are judged by how many addresses they let in together."""

import pytest

from lakezone.analysis.rules.evaluate import evaluate_resource
from lakezone.analysis.rules.firewall import account_firewall
from tests.support.graphs import Edited


def findings(plan, ranges, accounts=("raw",)):
    edited = Edited(plan)
    rules = [{"iPAddressOrRange": address} for address in ranges]
    for account in accounts:
        edited.set("storage:StorageAccount", f"sales/{account}", "networkRuleSet.ipRules", rules)
    graph = edited.graph
    raw = next(account for account in graph.of("storage:StorageAccount") if account.name == "sales/raw")
    return evaluate_resource(account_firewall, raw, graph)


@pytest.mark.parametrize(
    ("ranges", "passes"),
    [
        (["20.0.0.0/8"], False),
        (["20.0.0.0/11"], False),
        (["20.0.0.0/12"], True),
        (["20.0.0.0/12", "20.1.0.0/16", "20.1.2.3"], True),
        (["20.0.0.0/12", "21.1.2.3"], False),
        ([f"{first}.0.0.0/16" for first in range(20, 36)], True),
        ([f"{first}.0.0.0/16" for first in range(20, 37)], False),
        (["anywhere"], False),
    ],
)
def test_the_ranges_together_may_be_as_wide_as_a_slash_12(plans, ranges, passes):
    assert len(findings(plans["dev"], ranges)) == (0 if passes else 1)


def test_a_finding_names_the_key_of_the_account_or_of_the_network(plans):
    (own,) = findings(plans["dev"], ["20.0.0.0/8"])
    (shared,) = findings(plans["dev"], ["20.0.0.0/8"], accounts=("raw", "refined", "workspace"))

    assert own.setting == ("zones", "sales", "accounts", "raw", "allowed_ips")
    assert shared.setting == ("zones", "sales", "network", "allowed_ips")
    assert "16,777,216 addresses (20.0.0.0/8)" in own.message
