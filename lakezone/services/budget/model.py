"""Decides a budget's name, what it counts and whom it alerts."""

from collections.abc import Sequence
from typing import Any

from lakezone.core.name_templates import NameKind, NameRule
from lakezone.model.estate import Site

from .config import OWN_TAGS, BudgetConfig

BUDGET_NAME = NameKind(
    key="budget",
    title="budget",
    rule=NameRule(1, 63, r"[A-Za-z0-9_-]+", "letters, digits, hyphens and underscores"),
    inputs={"lakezone:Budget": "resourceId"},
    abbreviation="budget",
)


def budget_properties(config: BudgetConfig, site: Site, platform_alerts: Sequence[str]) -> dict[str, Any]:
    """Returns the properties as Resource Manager takes them, but for the start date, which the provider chooses."""
    thresholds = [*(("Actual", percent) for percent in config.alert_at), ("Forecasted", 100)]
    properties: dict[str, Any] = {
        "category": "Cost",
        "timeGrain": "Monthly",
        "amount": config.amount,
        "notifications": {
            f"{kind}_{percent}": {
                "enabled": True,
                "operator": "GreaterThan",
                "threshold": percent,
                "thresholdType": kind,
                "contactEmails": list(config.alerts or platform_alerts),
            }
            for kind, percent in thresholds
        },
    }
    if site.names.has_given_resource_group:
        own_tags = [(name, value) for name, value in site.tags.items() if name.lower() in OWN_TAGS]
        properties["filter"] = {
            "and": [{"tags": {"name": name, "operator": "In", "values": [value]}} for name, value in own_tags]
        }
    return properties
