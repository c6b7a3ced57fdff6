"""Describes the columns of a general copy for the rules, and decides which of them the job may write."""

from collections.abc import Mapping
from datetime import date

from lakezone.config.personal_data import GeneralCopyConfig
from lakezone.config.platform import PlatformConfig
from lakezone.contracts.contract import JSON_KINDS, Contract, Property
from lakezone.contracts.value_limits import value_limit
from lakezone.core.privacy_facts import COPIED_COLUMNS_RULE, CopiedColumnFacts
from lakezone.core.today import judging_day

from .planned_columns import excused_until

_TREATED_TYPES = {"pseudonym": "VARCHAR", "year": "INTEGER", "age": "INTEGER", "zip3": "VARCHAR"}


def copied_columns(
    platform: PlatformConfig, dataset_id: str, copy: GeneralCopyConfig, contract: Contract, types: Mapping[str, str]
) -> list[CopiedColumnFacts]:
    """Returns every listed column, in order. `types` has the SQL type of each of the contract's.

    One that is a finding is withheld unless an exception excuses it today, since not every deployment runs the rules.
    """
    properties = {column.name: column for column in contract.properties}
    columns = []
    for name, treatment in copy.columns.items():
        source = properties.get(name)
        column = CopiedColumnFacts(
            name=name,
            treatment=treatment,
            type=_TREATED_TYPES.get(treatment) or types.get(name, "unknown"),
            source_kind=source.kind if source else None,
            personal=name in contract.personal,
            is_in_a_key=any(name in key for key in contract.keys),
            is_free_text=bool(source and _is_free_text(source)),
            value_limit=value_limit(source) if source else None,
            text_format=source.format if source and source.kind == "string" else None,
            is_labelled_not_personal=name in contract.not_personal,
            is_withheld=False,
        )
        if column.needs_an_exception:
            is_expired = last_excused_day(platform, dataset_id, name) < judging_day().isoformat()
            column = column.model_copy(update={"is_withheld": is_expired})
        columns.append(column)
    return columns


def last_excused_day(platform: PlatformConfig, dataset_id: str, column: str) -> str:
    """Returns the last day on which an exception lets a column into the copy. With none, that is long past."""
    return excused_until(platform, COPIED_COLUMNS_RULE, f"{dataset_id}/{column}") or date.min.isoformat()


def _is_free_text(column: Property) -> bool:
    """Whether the contract lets it hold any words: it is nested, or is text that nothing limits to codes."""
    return column.kind in JSON_KINDS or (column.kind == "string" and not value_limit(column))
