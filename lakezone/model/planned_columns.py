"""Tells a product's job which columns its SQL was traced with, and which of them it may publish."""

from collections.abc import Collection

from lakezone.config.platform import PlatformConfig
from lakezone.config.product_checks import FoundDataset
from lakezone.config.product_columns import DatasetLineage
from lakezone.core.facts import PERSONAL_COLUMNS_RULE, PolicyException
from lakezone.lineage.columns import Origin
from lakezone.processing.spec import ColumnPlan, PlannedColumn


def column_plan(
    platform: PlatformConfig, found: FoundDataset, lineage: DatasetLineage, keys: Collection[Origin] = ()
) -> ColumnPlan | None:
    """Returns None if no input is sensitive or has a personal column, since the job then has nothing to keep out.

    `keys` are the columns by which people are suppressed. The job needs them, even if the SQL doesn't.
    """
    if not lineage.has_sensitive_input:
        return None
    used = {*lineage.query.used, *keys}
    inputs = {
        alias: tuple(
            PlannedColumn(column.name, column.naming, column.is_personal, Origin(alias, column.name) in used)
            for column in table.columns
        )
        for alias, table in lineage.inputs.items()
    }
    is_general = found.dataset.data_class == "general"
    last_day = excused_until(platform, PERSONAL_COLUMNS_RULE, found.id)
    return ColumnPlan(inputs, _output(lineage, is_general), is_general, last_day)


def _output(lineage: DatasetLineage, is_general: bool) -> tuple[PlannedColumn, ...]:
    """Returns the output's columns. Of those that `*` stands for, a claim may approve some by name and not the rest."""
    approved = lineage.claim.columns if lineage.claim and is_general else {}
    columns = [
        PlannedColumn(facts.name, traced.naming, facts.personal and facts.name not in approved)
        for traced, facts in zip(lineage.query.columns, lineage.columns, strict=True)
    ]
    names = {column.name for column in columns}
    return (*columns, *(PlannedColumn(name) for name in approved if name not in names))


def excused_until(platform: PlatformConfig, rule: str, scope: str) -> str | None:
    """Returns the last day on which an exception covers a finding, or None if none does."""
    exceptions = (PolicyException(**dict(exception)) for exception in platform.exceptions)
    return max((entry.expires for entry in exceptions if entry.covers(rule, scope)), default=None)
