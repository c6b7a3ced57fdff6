"""Finds the place and the principal that a question on the command line names."""

from lakezone.config.principal_checks import qualified
from lakezone.core.layers import TOP_FOLDER
from lakezone.core.problems import quoted, suggestion

from .folders import ManagedFolder
from .model import AccessModel, Target
from .principals import CALLER_NAME, Principal


class BadQuestion(Exception):
    """A question names something that the plan does not have."""


def find_target(access: AccessModel, text: str) -> Target:
    """Reads `ZONE:LAYER/PATH`. A container's name can stand for the layer."""
    zone, colon, rest = text.partition(":")
    layer, *parts = [part for part in rest.split("/") if part] or [""]
    if not colon or not layer or {".", ".."} & set(parts):
        raise BadQuestion(f"{quoted(text)} is not a place. Write ZONE:LAYER/PATH, as in sales:raw/data/crm/general")
    in_zone = [folder for folder in access.folders if folder.zone == zone]
    if not in_zone:
        raise _no_such("zone", zone, {folder.zone for folder in access.folders})
    in_layer = [folder for folder in in_zone if layer in (folder.layer, folder.container_name)]
    if not in_layer:
        raise _no_such("layer", layer, {folder.layer for folder in in_zone})

    path = "/".join(parts)
    above = (folder for folder in in_layer if not folder.path or f"{path}/".startswith(f"{folder.path}/"))
    # A write-once integration's folders are in a container of their own, which has a root too.
    deepest = max(above, key=lambda folder: (len(folder.path), folder.container_name == layer))
    depth = len(deepest.path.split("/")) if deepest.path else 0
    below = tuple(parts[depth:])
    is_a_file = len(below) == 1 and "." in below[0]
    if below and not deepest.data_class and not is_a_file:
        raise BadQuestion(f"{quoted(path)} is in no folder of {zone}:{layer}: {_path_suggestion(parts, in_layer)}")
    return access.target_of(deepest, below)


def find_principal(access: AccessModel, text: str, zone: str | None = None) -> Principal:
    """Finds a principal by its name or its object id.

    An owner that is named without a zone is in `zone`, or else in the only zone that has one of that name.
    """
    holders = (access.principals[assignment.holder] for assignment in access.all_assignments)
    everyone = [*access.principals.everyone(), *(who for who in holders if who.kind != "lake_group")]
    by_name = {who.name: who for who in everyone} | {who.key: who for who in everyone if not who.created}
    if CALLER_NAME in by_name:
        by_name.setdefault("caller", by_name[CALLER_NAME])
    zones = [zone] if zone else {folder.zone for folder in access.folders}
    names = sorted({qualified(text, zone) for zone in zones} & by_name.keys())
    if len(names) > 1:
        raise BadQuestion(f"{quoted(text)} is in several zones. Write one of: {', '.join(names)}")
    if found := by_name.get(names[0] if names else text) or by_name.get(text.lower()):
        return found
    raise _no_such("principal", text, {who.name.replace(f":{zone}/", ":") for who in everyone if who.in_config})


def _path_suggestion(parts: list[str], folders: list[ManagedFolder]) -> str:
    paths = {folder.path for folder in folders if folder.path}
    if "/".join([TOP_FOLDER, *parts[:2]]) in paths:  # the top folder was left out
        return f"did you mean {quoted('/'.join([TOP_FOLDER, *parts]))}?"
    return suggestion("/".join(parts[:3]), sorted(paths))


def _no_such(what: str, text: str, choices: set[str]) -> BadQuestion:
    return BadQuestion(f"There is no {what} {quoted(text)}: {suggestion(text, sorted(choices))}")
