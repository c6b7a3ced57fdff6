"""Changes that give a deployed resource or group another name."""

from collections import defaultdict
from collections.abc import Iterator

from lakezone.config.schema import name_kinds
from lakezone.core.name_kinds import GROUP
from lakezone.core.name_templates import NameKind
from lakezone.core.naming import digest
from lakezone.core.resource_id import ResourceId

from .snapshot import PlanSnapshot
from .unsafe_change import UnsafeChange

_REPLACED = "Azure can't rename one. The deployment would fail, or else delete it with all that it holds or grants."
_GROUP_RENAMED = "Entra keeps its members, but whatever finds the group by its name would stop finding it."
_INSTEAD = "Undo that. To use a template for new zones only, put it under `naming` in those zones' files."
_CHOSEN_BY_AZURE = "(chosen by Azure)"


def renamed(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds new names, and reports them once for each kind of name in each zone."""
    for kind in name_kinds():
        by_zone: defaultdict[str | None, list[tuple[str, str]]] = defaultdict(list)
        for old, new in base.kept_in(head, *kind.inputs):
            old_name, new_name = (_name_in(side.value(kind.inputs[old.kind], _CHOSEN_BY_AZURE)) for side in (old, new))
            # A protected resource that gets a new id is reported as replaced.
            if old_name != new_name and not (old.protect and old.id != new.id):
                by_zone[base.graph.zone_of(old)].append((old_name, new_name))
        for zone, renames in by_zone.items():
            yield _change(kind, zone, sorted(renames))


def _name_in(value: object) -> str:
    """One of lakezone's own resources has its name at the end of an id."""
    return id_.name if (id_ := ResourceId.parse(value)) else str(value)


def _change(kind: NameKind, zone: str | None, renames: list[tuple[str, str]]) -> UnsafeChange:
    old_name, new_name = renames[0]
    others = f", and {len(renames) - 1} more get new names too" if len(renames) > 1 else ""
    harm = _GROUP_RENAMED if kind is GROUP else _REPLACED
    id_ = f"new-name:{zone or 'shared'}:{kind.key}:{digest(*(new for _, new in renames))}"
    return UnsafeChange(id_, f"The {kind.title} {old_name} becomes {new_name}{others}. {harm}", _INSTEAD, zone)
