"""A fact that is missing, renamed or of another type is an error, and never a pass."""

from datetime import date

import pytest

from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.rules.evaluate import evaluate
from lakezone.core.facts import FactsError, OwnerFacts
from lakezone.plan.saved import SavedPlanError
from tests.support.graphs import GONE, Edited

CRM = ("Owner", "sales/integration/crm")
CHURN = ("Owner", "sales/product/churn")
DAMAGE = [
    (CRM, "datasets", GONE),
    (CRM, "datasets.0.personal", GONE),
    (CRM, "datasets.0.class", "public"),
    (CRM, "datasets.0.personal_columns", ["email"]),
    (CRM, "datasets.0.data_class", "general"),
    (CHURN, "datasets.1.inputs", GONE),
    (CHURN, "datasets.1.warehouse", GONE),
    (CHURN, "datasets.1.inputs.0.class", GONE),
    (CHURN, "retired", GONE),
]


@pytest.mark.parametrize(("owner", "path", "value"), DAMAGE)
def test_damaged_facts_are_an_error_that_names_the_resource(plans, owner, path, value):
    graph = Edited(plans["everything"]).set(*owner, path, value).graph

    with pytest.raises(FactsError, match=f"lakezone:Owner {owner[1]} can't be read"):
        graph.all_facts(OwnerFacts)


def test_a_rule_that_needs_damaged_facts_fails_and_diff_refuses_the_plan(plans):
    edited = Edited(plans["everything"]).set(*CRM, "datasets.0.personal", GONE)
    resources = [vars(resource) for resource in edited.by_urn.values()]
    saved = plans["everything"].to_json() | {"resources": resources, "overrides": [], "in_force": {}}

    messages = {finding.rule.id: finding.message for finding in evaluate(edited.graph, date(2027, 1, 1))}

    assert "could not be judged" in messages["personal-data"]
    with pytest.raises(SavedPlanError, match="is not a whole plan"):
        PlanSnapshot.read(saved, "the file")
