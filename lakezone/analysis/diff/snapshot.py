"""One side of a comparison, read from the JSON of a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from pydantic import ValidationError

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.rules.rule import Rule
from lakezone.config.overrides import ACCEPTED_CHANGES_KEY, Override
from lakezone.config.recorded_settings import RecordedSettings
from lakezone.core.facts import FactsError, OwnerFacts, PlatformFacts
from lakezone.core.problems import Place
from lakezone.core.yaml_tree import Node
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.plan.saved import SavedPlan

_NO_CONFIG = Node({}, Place("config"))


class DiffError(Exception):
    """A side of the comparison can't be planned or read."""


@dataclass(frozen=True)
class PlanSnapshot:
    stack: str
    access: AccessModel
    overrides: list[Override]
    in_force: dict[str, list[str]]
    accepted: set[str]  # the ids under `accepted_changes`
    settings: RecordedSettings | None  # a plan from lakezone 0.1 has none
    document: Node = _NO_CONFIG  # for pointing at lines
    project_rules: Sequence[Rule] = ()
    read_at: datetime = field(default_factory=lambda: datetime.now(UTC))  # decides which windows have run

    @classmethod
    def read(cls, plan: Any, source: str) -> Self:
        """Reads parsed JSON. `source` says where it came from, for an error."""
        return cls.of(SavedPlan.from_json(plan, source), source)

    @classmethod
    def of(cls, saved: SavedPlan, source: str) -> Self:
        graph = saved.plan.graph
        try:
            accepted = {id_ for _, platform in graph.all_facts(PlatformFacts) for id_ in platform.accepted_changes}
            settings = RecordedSettings.model_validate(saved.settings) if saved.settings else None
            return cls(
                saved.plan.stack,
                AccessModel(graph),
                saved.overrides,
                saved.in_force,
                accepted,
                settings,
                saved.document,
            )
        except (FactsError, KeyError, ValidationError) as error:
            raise DiffError(f"{source} is not a whole plan ({error}). Write it again with `plan --json`.") from None

    @classmethod
    def empty(cls, stack: str) -> Self:
        return cls(stack, AccessModel(Graph(())), [], {}, set(), None)

    @property
    def graph(self) -> Graph:
        return self.access.graph

    @property
    def hidden_acceptances(self) -> set[str]:
        """The accepted changes that the environment's own list replaces."""
        return {id_ for override in self.overrides if override.key == ACCEPTED_CHANGES_KEY for id_ in override.written}

    def kept_in(self, head: "PlanSnapshot", *kinds: str) -> list[tuple[Resource, Resource]]:
        """Returns the resources of these kinds that are on both sides, each as it was and as it will be."""
        return [(old, new) for old in self.graph.of(*kinds) if (new := head.graph.by_urn.get(old.urn))]

    def owners_kept_in(self, head: "PlanSnapshot") -> list[tuple[OwnerFacts, OwnerFacts]]:
        """Returns the owners that are on both sides, each as it was and as it will be."""
        pairs = self.kept_in(head, OwnerFacts.KIND)
        return [(self.graph.facts(old, OwnerFacts), head.graph.facts(new, OwnerFacts)) for old, new in pairs]
