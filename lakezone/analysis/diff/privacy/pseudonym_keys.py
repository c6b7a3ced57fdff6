"""Changes to the key of an integration's pseudonyms, and to who shares it."""

from collections import defaultdict
from collections.abc import Iterator

from lakezone.analysis.diff.settings.words import listed
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.core.naming import digest

from .planned_tables import PlannedTables, owner_of


def changed(before: PlannedTables, after: PlannedTables) -> Iterator[UnsafeChange]:
    """Finds integrations that get another key. Those that go to the same one, as in a rotation, are one change."""
    old_keys, new_keys = _keys(before), _keys(after)
    for secret, users in _users(new_keys).items():
        if moved := [user for user in users if old_keys.get(user, secret) != secret]:
            what = (
                f"The pseudonyms of {listed(moved)} get another key, {secret}, so every one of them changes. The "
                "general copies are made again, and no longer join with pseudonyms that anyone has kept."
            )
            former = {old_keys[user] for user in moved}
            if parted := sorted(user for user, key in old_keys.items() if key in former and user not in users):
                what += f" Nor do they join with those of {listed(parted)} any more."
            instead = "Tell the copies' readers, then accept this. If you only added a user, set `zone` as it was."
            yield UnsafeChange(f"pseudonym-key:{secret}:{digest(*moved)}", what, instead, zone=None)


def newly_shared(before: PlannedTables, after: PlannedTables) -> Iterator[UnsafeChange]:
    old_keys = _keys(before)
    for secret, users in _users(_keys(after)).items():
        # An integration that had no key was by itself.
        if len({old_keys.get(user, user) for user in users}) > 1:
            what = (
                f"The integrations {', '.join(users)} now share the pseudonym key {secret}. Whoever reads more than "
                "one of their general copies can join them person by person, and each of their jobs can read the key."
            )
            instead = "Have the copies' approvers confirm that they are safe when joined, then accept this."
            yield UnsafeChange(f"key-shared:{secret}:{digest(*users)}", what, instead, zone=None)


def _keys(tables: PlannedTables) -> dict[str, str]:
    """Returns the name of each integration's secret, by zone/owner."""
    return {owner_of(name): copy.key_url.rpartition("/")[2] for name, copy in tables.copies.items() if copy.key_url}


def _users(keys: dict[str, str]) -> dict[str, list[str]]:
    users: defaultdict[str, list[str]] = defaultdict(list)
    for user, secret in sorted(keys.items()):
        users[secret].append(user)
    return users
