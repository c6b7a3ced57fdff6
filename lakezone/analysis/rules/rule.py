"""What a rule is, and the two ways to define one."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from lakezone.analysis.access.model import AccessModel
from lakezone.core.problems import KeyPath, Place
from lakezone.plan.graph import Graph
from lakezone.plan.resource import OWN_KIND_FOR, UNKNOWN, Resource, kind_of

Controls = Mapping[str, Sequence[str]]  # the ids of controls, by framework


@dataclass(frozen=True)
class Violation:
    """What a rule about the whole stack yields."""

    resource: Resource
    message: str
    scope: str | None = None  # what an exception names. By default it is the resource's name
    setting: KeyPath | None = None  # the key in the config that causes it


ResourceCheck = Callable[[Resource], Iterable[str] | None]
StackCheck = Callable[[AccessModel], Iterable[Violation] | None]
SettingFinder = Callable[[Graph, Resource], KeyPath | None]


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    reason: str
    fix: str
    subjects: Iterable[str] = ()  # the resources that it judges, as kinds or as whole Pulumi types
    # Azure's built-in policies that test the same, by the start of their ids. Microsoft maps those to controls.
    azure_policies: Sequence[str] = ()
    # Where no built-in policy does, the author's own choice of controls.
    own_controls: Controls = field(default_factory=dict)
    # A rule has one of these two checks.
    check_resource: ResourceCheck | None = None
    check_stack: StackCheck | None = None
    only_in_check: bool = False  # the policy pack leaves it to `lakezone check`
    find_setting: SettingFinder | None = None  # for a rule about single resources: the key behind a finding
    description: str = ""  # what it checks, for a rule that has no function

    def __post_init__(self) -> None:
        if (definitions := _definitions.get()) is not None:
            top_level = [frame for frame in traceback.extract_stack() if frame.name == "<module>"][-1]
            definitions[self] = Place(top_level.filename, top_level.lineno or 1)

    @property
    def checks(self) -> str:
        """What it checks, in a sentence: the first paragraph of its function's docstring, if that has one."""
        check = self.check_resource or self.check_stack
        docstring = inspect.getdoc(check) if check else self.description
        return " ".join((docstring or "").partition("\n\n")[0].split())

    @property
    def kinds(self) -> set[str]:
        """The kinds that it judges. Those of keys, memberships and managed endpoints include lakezone's own."""
        kinds = set(map(kind_of, self.subjects))
        return kinds | {OWN_KIND_FOR[kind] for kind in kinds & OWN_KIND_FOR.keys()}


_definitions: ContextVar[dict[Rule, Place] | None] = ContextVar("definitions", default=None)


@contextmanager
def recording_definitions() -> Iterator[dict[Rule, Place]]:
    """Records each rule that is defined meanwhile, with the top-level line of the module that was being imported."""
    definitions: dict[Rule, Place] = {}
    token = _definitions.set(definitions)
    try:
        yield definitions
    finally:
        _definitions.reset(token)


def resource_rule(
    id_: str,
    kinds: Iterable[str],
    *,
    reason: str,
    fix: str,
    azure_policies: Sequence[str] = (),
    own_controls: Controls | None = None,
    find_setting: SettingFinder | None = None,
) -> Callable[[ResourceCheck], Rule]:
    """Makes a rule of a function that takes one resource of these kinds, and yields a message for each thing wrong.

    The policy pack runs such a rule before the resource is created or changed.
    """
    return lambda check: Rule(
        id_,
        reason,
        fix,
        _as_subjects(kinds),
        azure_policies,
        own_controls or {},
        check_resource=check,
        find_setting=find_setting,
    )


def stack_rule(
    id_: str,
    kinds: Iterable[str] = (),
    *,
    reason: str,
    fix: str,
    azure_policies: Sequence[str] = (),
    own_controls: Controls | None = None,
) -> Callable[[StackCheck], Rule]:
    """Makes a rule of a function that takes the whole stack, and yields a `Violation` for each thing wrong.

    `kinds` only tells a framework's table whether the stack had anything for the rule to test.
    """
    return lambda check: Rule(
        id_, reason, fix, _as_subjects(kinds), azure_policies, own_controls or {}, check_stack=check
    )


def must_be(resource: Resource, path: str, *allowed: Any) -> Iterator[str]:
    """Yields a message unless the input at a dotted path has one of the allowed values. Text is compared without case.

    A value that is not known yet does not pass. One that is left to Azure's default passes only if None is allowed.
    """
    found = resource.value(path)
    if _without_case(found) in map(_without_case, allowed):
        return
    if found is None:
        state = "is not set"
    elif found == UNKNOWN:
        state = "is not known yet"
    else:
        state = f"is {_shown(found)}"
    yield f"{path} {state}, and must be {_shown(allowed[0])}"


def _as_subjects(kinds: Iterable[str]) -> Iterable[str]:
    """Takes one kind in place of a list of them. It copies an iterator, which could be read only once."""
    if isinstance(kinds, str):
        return (kinds,)
    return tuple(kinds) if isinstance(kinds, Iterator) else kinds


def _without_case(setting: Any) -> Any:
    return setting.lower() if isinstance(setting, str) else setting


def _shown(setting: Any) -> str:
    return str(setting).lower() if isinstance(setting, bool) else repr(setting)
