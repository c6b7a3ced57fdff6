"""Makes a plan from lakezone 0.1 look like today's: its resources get today's types, and its keys get places."""

from dataclasses import replace
from pathlib import Path

from lakezone.config.overrides import Override
from lakezone.core import type_tokens as tokens
from lakezone.core.facts import OwnerFacts, ZoneFacts
from lakezone.core.problems import KeyPath, Place
from lakezone.core.yaml_tree import Node

from .graph import Graph
from .resource import Resource

# By the parent's type and the old type. A resource of the user's own program has another parent, and keeps its type.
_NEW_TYPES = {
    ("lakezone:index:Keys", tokens.AZURE_NATIVE_KEY): tokens.VAULT_KEY,
    ("lakezone:index:Memberships", tokens.AZUREAD_MEMBER): tokens.MEMBERSHIP,
    ("lakezone:index:Runtime", tokens.AZURE_NATIVE_ENDPOINT): tokens.MANAGED_ENDPOINT,
}


def migrated(resources: list[Resource]) -> list[Resource]:
    """Returns the resources with today's types and URNs, and with their dependencies updated to match."""
    types = {resource.urn: resource.type for resource in resources}
    retyped: dict[str, Resource] = {}  # by the old URN
    for resource in resources:
        parent_type = types.get(resource.parent or "", "")
        if new_type := _NEW_TYPES.get((parent_type, resource.type)):
            retyped[resource.urn] = _with_type(resource, new_type)
    if not retyped:
        return resources

    def new_urns(urns: list[str]) -> list[str]:
        return [retyped[urn].urn if urn in retyped else urn for urn in urns]

    return [
        replace(
            retyped.get(resource.urn, resource),
            depends_on=new_urns(resource.depends_on),
            property_dependencies={key: new_urns(urns) for key, urns in resource.property_dependencies.items()},
        )
        for resource in resources
    ]


def _with_type(resource: Resource, new_type: str) -> Resource:
    """Returns the resource as the dynamic provider of the new type would register it."""
    inputs = resource.inputs
    if new_type != tokens.MEMBERSHIP:
        inputs = {"resourceId": resource.id, "properties": inputs["properties"]}
    urn = resource.urn.replace(f"${resource.type}::", f"${new_type}::")
    return replace(resource, urn=urn, type=new_type, inputs=inputs, provider=None)


def usual_places(graph: Graph, in_force: dict[str, list[str]], overrides: list[Override]) -> Node:
    """Returns an outline of the config, for a plan that has no places.

    A key that the environment overrides has its real line. Any other is on the first line of its usual file.
    """
    overridden: dict[str, Place] = {}
    for override in overrides:
        file, _, line = override.place.rpartition(":")
        overridden[override.key] = Place(file, int(line))
    folder = next((Path(place.file).parent.parent for place in overridden.values()), Path("config"))

    document = Node({}, Place(str(folder / "platform.yaml")))
    for _, facts in graph.all_facts(ZoneFacts):
        _put(document, ("zones", facts.zone), Node({}, Place(str(folder / "zones" / facts.zone / "zone.yaml"))))
    for _, owner in graph.all_facts(OwnerFacts):
        _put(document, owner.config_path, Node({}, Place(f"{folder.joinpath(*map(str, owner.config_path))}.yaml")))
    for key, names in (dict.fromkeys(overridden, ()) | in_force).items():
        path = tuple(key.split("."))
        place = overridden.get(key) or document.nearest(path).place
        _put(document, path, Node([Node(name, place) for name in names], place))
    return document


def _put(parent: Node, path: KeyPath, node: Node) -> None:
    """Adds a node to an outline, with the maps above it."""
    for key in path[:-1]:
        parent = parent.entries.setdefault(str(key), Node({}, parent.place))
    parent.entries.setdefault(str(path[-1]), node)
