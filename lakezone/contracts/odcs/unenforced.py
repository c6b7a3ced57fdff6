"""Keeps the list of what a contract promises and lakezone does not check, so that nothing is skipped in silence."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn

from lakezone.core.problems import ConfigError, Problem
from lakezone.core.yaml_tree import Node

_HOW_TO_ALLOW = "to go on without it, set `unenforced: allow` on the dataset or pass --allow-unenforced"


class UnenforceableError(ConfigError):
    """The contract has a rule that ODCS allows and that lakezone can't check."""


def cannot_enforce(node: Node, rule: str, fix: str) -> NoReturn:
    """Refuses a rule, unless `Unenforced.unless_allowed` is around the call and lists it."""
    raise UnenforceableError(Problem(node.place, f"{rule} can't be enforced", fix))


@dataclass
class Unenforced:
    """The labels that each delivery's record lists as not checked."""

    allows_rules: bool  # whether the dataset goes on without a rule that lakezone can't run
    labels: list[str] = field(default_factory=list)

    def note(self, label: str) -> None:
        """Lists a statement that needs no setting, such as a relationship, which no check on a delivery could test."""
        self.labels.append(label)

    @contextmanager
    def unless_allowed(self, label: str) -> Iterator[None]:
        """Lists the rule that is read inside, if it can't be enforced and the dataset allows that."""
        try:
            yield
        except UnenforceableError as error:
            if not self.allows_rules:
                (problem,) = error.problems
                raise ConfigError(
                    Problem(problem.place, problem.message, f"{problem.fix}; or, {_HOW_TO_ALLOW}")
                ) from None
            self.labels.append(label)
