"""The secret keys of pseudonyms and erasures, and the roles and routes by which integrations read them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pulumi

from lakezone.model.roles import SECRET_USER
from lakezone.model.secret_keys import SecretKeyModel, vault_label
from lakezone.providers.secret_key import SecretKey

from .base import Component, known
from .private_endpoints import add_private_endpoint
from .references import PrincipalRef, Resources, VaultRef, ZoneRef
from .roles import assign_role, wait_for_roles

ReadyByOwner = Mapping[str, Resources]  # what an owner's job needs before it can read its keys, by the owner's key


def create_secret_keys(keys: Iterable[SecretKeyModel], vault: VaultRef, parent: Component) -> dict[str, SecretKey]:
    """Creates the keys that a vault holds, and returns them by name.

    A key that leaves the config stays in the vault, where no role opens it. Pulumi's `protect` would refuse a rotation.
    """
    return {
        key.name: SecretKey(
            f"{key.zone}/{key.name}",
            {
                "resourceId": known(vault.resource, f"{vault.resource_id}/secrets/{key.name}"),
                "readers": key.reader_names,
            },
            parent.child(retain_on_delete=True, depends_on=vault.changes.last),
        )
        for key in keys
    }


def allow_reading_keys(zone: ZoneRef, holder: ZoneRef) -> ReadyByOwner:
    """Gives each of a zone's integrations a role on each key that it needs from the vault of `holder`."""
    identities = {owner.model.identity.principal: owner for owner in zone.owners.values() if owner.model.identity}
    assignments, owner_keys = [], []
    for key in holder.model.secret_keys.held:
        for owner in (identities[name] for name in key.reader_names if name in identities):
            assert owner.identity
            reader = PrincipalRef(owner.model.key, owner.identity.principal_id)
            secret, opts = holder.secret_keys[key.name], holder.component.child()
            assignments.append(
                assign_role(f"{key.zone}/{key.name}", holder.resource_group, secret, SECRET_USER, reader, opts)
            )
            owner_keys.append(owner.model.key)
    if not assignments:
        return {}
    wait = wait_for_roles(f"{zone.name}/secret-keys-of-{holder.name}", assignments, zone.component)
    return dict.fromkeys(owner_keys, (wait,))


def reach_other_vaults(zone: ZoneRef, zones: Mapping[str, ZoneRef]) -> ReadyByOwner:
    """Lets a zone's integrations read the keys that other zones hold."""
    ready: defaultdict[str, list[pulumi.Resource]] = defaultdict(list)
    for name, has_endpoint in zone.model.secret_keys.other_vaults:
        vault, label, route = zones[name].vault, vault_label(name), []
        if has_endpoint:
            opts = zone.component.child(depends_on=vault.changes.last)
            route = add_private_endpoint(f"{zone.name}/{label}", zone.network, vault.resource, label, "vault", opts)
            vault.changes.add(*route)
        for owner_key, roles in allow_reading_keys(zone, zones[name]).items():
            ready[owner_key] += [*route, *roles]
    return ready
