"""Every rule: the core's, those of sources and services, and the project's own."""

from collections.abc import Iterable, Sequence
from types import ModuleType

from lakezone import registry
from lakezone.analysis.extension import feature_analyses
from lakezone.features import Feature

from . import (
    connections,
    consumers,
    copies,
    data_access,
    data_flow,
    firewall,
    pipelines,
    privacy,
    readability,
    secret_keys,
    settings,
    tables,
    write_once,
)
from .own_controls import REVIEWED_EXCEPTIONS
from .rule import Rule

# These two judge the exceptions, after the other rules have run. No exception excuses them.
EXCEPTION_EXPIRED = Rule(
    "exception-expired",
    reason="An exception is a debt with a date.",
    fix="Fix what it excuses, or review it and give it a new date.",
    own_controls=REVIEWED_EXCEPTIONS,
    description="No exception is past its date.",
)
EXCEPTION_UNUSED = Rule(
    "exception-unused",
    reason="An exception that excuses nothing today would hide a new finding tomorrow.",
    fix="Remove it, or move it to the file of the environment that needs it.",
    own_controls=REVIEWED_EXCEPTIONS,
    description="Every exception covers at least one finding.",
    only_in_check=True,  # a run with --target shows the pack only a part of the stack
)


def excusable_rules(project_rules: Sequence[Rule] = ()) -> list[Rule]:
    """Returns the rules that judge resources, in the order of the reference: from infrastructure to data."""
    return [
        *rules_in(settings),
        *rules_in(firewall),
        *rules_in(connections),
        *_rules_of(registry.shared_services()),
        *rules_in(readability),
        *rules_in(data_access),
        *rules_in(copies),
        *_rules_of(registry.sources()),
        *rules_in(pipelines),
        *rules_in(secret_keys),
        *rules_in(data_flow),
        *rules_in(privacy),
        *rules_in(tables),
        *rules_in(write_once),
        *_rules_of(registry.zone_services()),
        *rules_in(consumers),
        *_rules_of(registry.consumers()),
        *project_rules,
    ]


def all_rules(project_rules: Sequence[Rule] = ()) -> list[Rule]:
    return [*excusable_rules(project_rules), EXCEPTION_EXPIRED, EXCEPTION_UNUSED]


def rules_in(module: ModuleType) -> list[Rule]:
    """Returns the rules that a module defines, in their order there."""
    return [value for value in vars(module).values() if isinstance(value, Rule)]


def _rules_of(features: Iterable[Feature]) -> list[Rule]:
    return [rule for analysis in feature_analyses(features) for rule in analysis.rules]
