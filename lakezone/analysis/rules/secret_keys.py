"""Defines the rule about who can reach the secret keys of pseudonyms and erasures."""

from collections.abc import Iterator

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.roles import RoleDefinition, allows
from lakezone.plan.resource import Resource
from lakezone.resource_types.key_vault import CHANGE_SECRETS, SECRET_KEY_KIND, WRITE_SECRETS

from .own_controls import CREDENTIALS
from .rule import Violation, stack_rule


@stack_rule(
    "key-isolation",
    SECRET_KEY_KIND,
    reason="Whoever has such a key can find a known person in a general copy, or test whether that person was erased.",
    fix="Remove the role, or give it on one secret of your own and not on the vault or above it.",
    own_controls=CREDENTIALS,
)
def key_isolation(access: AccessModel) -> Iterator[Violation]:
    """Only its own integrations can read a pseudonym or erasure key, nobody can act as them, and no role changes it."""
    for key in access.graph.of(SECRET_KEY_KIND):
        yield from _through_roles(access, key)
        yield from _through_identities(access, key)


def _through_roles(access: AccessModel, key: Resource) -> Iterator[Violation]:
    for assignment in access.assignments_where(lambda role: role.reads_secrets or _changes_secrets(role)):
        holder, role = access.principals[assignment.holder], assignment.role
        is_expected = holder.name in key.inputs["readers"] and not _changes_secrets(role)
        if not is_expected and access.graph.covers(assignment.resource, key):
            verb = "may be able to" if role.is_unknown else "can"
            harm = "read" if role.reads_secrets and holder.name not in key.inputs["readers"] else "replace or delete"
            message = f"{holder.name} holds {role.name}, and {verb} {harm} the key {key.name}"
            yield Violation(assignment.resource, message)


def _through_identities(access: AccessModel, key: Resource) -> Iterator[Violation]:
    """Yields those who can act as one of the key's integrations, as a factory's author can, but no group's members."""
    readers = {who.key for who in access.principals.everyone() if who.name in key.inputs["readers"]}
    actors = access.actors_as(readers) - readers
    for actor in sorted(actors, key=lambda actor: access.principals[actor].name):
        if actors.isdisjoint(access.principals.groups_of(actor)):
            name = access.principals[actor].name
            reason = next(hop.reason for identity, hop in access.identities_of(actor).items() if identity in readers)
            yield Violation(key, f"{name} can read the key: {reason}", f"{key.name}/{name}")


def _changes_secrets(role: RoleDefinition) -> bool:
    return role.allows(WRITE_SECRETS) or any(allows(role.permissions, action, data=True) for action in CHANGE_SECRETS)
