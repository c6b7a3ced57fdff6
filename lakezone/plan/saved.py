"""Reads the output of `lakezone plan --json`, from this release or an earlier one."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from lakezone.config.overrides import Override
from lakezone.core.facts import FactsError, OwnerFacts, PrincipalFacts
from lakezone.core.problems import quoted
from lakezone.core.yaml_tree import Node

from .graph import Graph
from .migration import migrated, usual_places
from .places import Places
from .records import FORMAT, Plan, PlannedPrincipal
from .resource import Resource

_STACK = "pulumi:Stack"


class SavedPlanError(Exception):
    """A file is not a plan that this lakezone can read, or is not the plan that was asked for."""


class _PlanJson(BaseModel):
    """The keys of `plan --json` that are read. A plan from lakezone 0.1 lacks those with a default."""

    model_config = ConfigDict(defer_build=True)

    project: str
    stack: str
    resources: list[Resource]
    principals: dict[str, PlannedPrincipal]
    groups: dict[str, str]
    outputs: dict[str, Any]
    warnings: list[str]
    notes: list[str]
    overrides: list[Override]
    in_force: dict[str, list[str]]
    settings: dict[str, Any] | None = None
    places: dict[str, Any] | None = None
    has_project_rules: bool = False


@dataclass(frozen=True)
class SavedPlan:
    plan: Plan  # its resources have today's types
    document: Node  # the merged config, for pointing at lines
    knows_lines: bool  # if not, `document` only has the file in which each key usually is
    overrides: list[Override]
    in_force: dict[str, list[str]]
    settings: dict[str, Any] | None  # None in a plan from before settings were recorded
    has_project_rules: bool

    @classmethod
    def read(cls, file: Path, stack: str | None = None) -> Self:
        """Reads a file in UTF-8, UTF-16 or UTF-32. If a stack is given, the plan must be of that one."""
        try:
            parsed = json.loads(file.read_bytes())
        except OSError as error:
            raise SavedPlanError(f"{file} can't be read: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise SavedPlanError(
                f"{file} is not JSON, or is cut short ({error}). Write it with `lakezone plan --json`."
            ) from None
        saved = cls.from_json(parsed, str(file))
        if stack is not None and saved.plan.stack != stack:
            planned = quoted(saved.plan.stack)
            raise SavedPlanError(
                f"{file} is a plan of stack {planned}, not of {quoted(stack)}. Pass --stack {planned}."
            )
        return saved

    @classmethod
    def from_json(cls, parsed: Any, source: str) -> Self:
        """Reads parsed JSON. `source` says where it came from, for an error."""
        if not isinstance(parsed, dict) or "format" not in parsed or "judged_on" in parsed:  # that is a report's data
            raise SavedPlanError(f"{source} is not the output of `lakezone plan --json`.")
        if parsed["format"] != FORMAT:
            raise SavedPlanError(f"{source} has format {parsed['format']!r}, and this lakezone reads {FORMAT}.")
        try:
            return cls._of(_PlanJson.model_validate(parsed))
        except ValidationError as failure:
            error = failure.errors()[0]
            why = f"{'.'.join(map(str, error['loc']))}: {error['msg']}"
        except (FactsError, KeyError, ValueError) as error:
            why = str(error)
        raise SavedPlanError(f"{source} is not a whole plan ({why}). Write it again with `plan --json`.")

    @classmethod
    def _of(cls, saved: _PlanJson) -> Self:
        resources = migrated(saved.resources)
        graph = Graph(resources)
        if not graph.of(_STACK):  # every rule would pass on it
            raise ValueError("resources: the stack is not among them")
        if saved.places is None:
            places = Places(usual_places(graph, saved.in_force, saved.overrides), {})
        else:
            places = Places.from_json(saved.places)
        outputs = _outputs(saved, graph)
        return cls(
            plan=Plan(saved.project, saved.stack, resources, outputs, saved.warnings, saved.notes, {**places.program}),
            document=places.config,
            knows_lines=saved.places is not None,
            overrides=saved.overrides,
            in_force=saved.in_force,
            settings=saved.settings,
            has_project_rules=saved.has_project_rules,
        )


def _outputs(saved: _PlanJson, graph: Graph) -> dict[str, dict[str, Any]]:
    """Returns the outputs that the JSON keeps, by URN: the stack's, and the ids of groups and principals."""
    outputs = {graph.of(_STACK)[0].urn: saved.outputs}
    for group in graph.of("azuread:Group"):
        if group.name in saved.groups:
            outputs[group.urn] = {"objectId": saved.groups[group.name]}
    for resource in graph.of(PrincipalFacts.KIND, OwnerFacts.KIND):
        if principal := saved.principals.get(str(resource.value("principal"))):
            outputs[resource.urn] = {"objectId": principal.object_id}
    return outputs
