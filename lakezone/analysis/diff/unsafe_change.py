"""A change that a reviewer must stop or accept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .snapshot import PlanSnapshot


@dataclass(frozen=True)
class UnsafeChange:
    id: str  # names this very change, so that accepting it accepts no other
    what: str
    instead: str
    zone: str | None  # if that whole zone is removed or rebuilt, this is not reported as well

    def to_json(self) -> dict[str, str]:
        return {"id": self.id, "what": self.what, "instead": self.instead}


# Takes the plan before a change and the plan after it. It may also yield a sentence on a change that is worth telling.
ChangeCheck = Callable[[PlanSnapshot, PlanSnapshot], Iterable[UnsafeChange | str]]
