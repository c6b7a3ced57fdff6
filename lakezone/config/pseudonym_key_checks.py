"""Checks who uses each shared pseudonym key, and that their jobs can reach the vault that holds it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from lakezone.core.naming import identity_name
from lakezone.core.problems import Fault, KeyPath, quoted, suggestion

from .platform import PlatformConfig
from .pseudonym_keys import PseudonymKeyConfig
from .zones import ZoneConfig


def shares_dns(first: ZoneConfig, second: ZoneConfig) -> bool:
    """Whether two zones may resolve names through the same private DNS zones, where a vault has only one address."""
    modes = {first.network.dns.mode, second.network.dns.mode}
    groups = {(zone.network.dns.resource_group_id or "").lower() for zone in (first, second)}
    return "own" not in modes and ("policy" in modes or len(groups) == 1)


def pseudonym_key_faults(platform: PlatformConfig) -> Iterator[Fault]:
    yield from _user_faults(platform)
    guests: defaultdict[str, dict[str, KeyPath]] = defaultdict(dict)  # the other zones that read each zone's vault
    for name, key in platform.pseudonym_keys.items():
        path = ("pseudonym_keys", name)
        zones = sorted({zone for zone, _ in key.integrations if zone in platform.zones})
        if fault := _zone_fault(platform, path, key, zones):
            yield fault
        elif (vault_zone := key.vault_zone or "") in platform.zones:
            guests[vault_zone] |= {zone: (*path, "users") for zone in zones if zone != vault_zone}
    for vault_zone, paths in guests.items():
        yield from _route_faults(platform, vault_zone, paths)


def _user_faults(platform: PlatformConfig) -> Iterator[Fault]:
    known = [
        identity_name("integration", zone_name, name)
        for zone_name, zone in platform.zones.items()
        for name in zone.integrations
    ]
    first_keys: dict[str, str] = {}
    for name, key in platform.pseudonym_keys.items():
        path = ("pseudonym_keys", name, "users")
        if not key.users:
            yield Fault(path, "is empty", "list the integrations that use the key, or remove it")
        for user in key.users:
            if user not in known:
                yield _unknown_user_fault(path, user, known)
            elif (first_key := first_keys.setdefault(user, name)) != name:
                message = f"{quoted(user)} also uses the key {first_key}, and an integration has one pseudonym key"
                yield Fault(path, message, "take it off one list, or put both keys' users on one", user)


def _unknown_user_fault(path: KeyPath, user: str, known: list[str]) -> Fault:
    if user.startswith("product:"):
        message = f"{quoted(user)} is a product, and only an integration may read a pseudonym key"
        return Fault(path, message, "take it off. A product joins general copies without their key", user)
    fix = suggestion(user, known, "write it as integration:<zone>/<name>")
    if same_name := [name for name in known if name.endswith(f"/{user.rpartition(':')[2]}")]:
        fix = f"did you mean {quoted(same_name[0])}?"
    return Fault(path, f"{quoted(user)} is not a known integration", fix, user)


def _zone_fault(platform: PlatformConfig, path: KeyPath, key: PseudonymKeyConfig, zones: list[str]) -> Fault | None:
    if key.zone and key.zone not in platform.zones:
        return Fault((*path, "zone"), f"{quoted(key.zone)} is not a zone", suggestion(key.zone, platform.zones))
    if not key.zone and len(zones) > 1:
        message = f"is required, since the key's users are in {' and '.join(zones)}"
        fix = "name the zone whose vault holds the key. If it is in use, that is the zone of its users so far"
        return Fault((*path, "zone"), message, fix)
    return None


def _route_faults(platform: PlatformConfig, vault_zone: str, guests: dict[str, KeyPath]) -> Iterator[Fault]:
    """A zone that shares the vault's DNS goes to the vault's own endpoint. Any other gets an endpoint of its own."""
    zones, with_endpoint = platform.zones, []
    for guest, path in sorted(guests.items()):
        if not shares_dns(zones[guest], zones[vault_zone]):
            with_endpoint.append(guest)
        elif not _may_be_joined(zones[guest], zones[vault_zone]):
            message = (
                f"the jobs of zone {guest} can't reach the vault of zone {vault_zone}: the zones share private DNS, "
                "which leads to that zone's network, and they share no hub"
            )
            yield Fault(path, message, f"join both to one hub, or give zone {guest} `network.dns.mode: own`")
    for first, second in combinations(with_endpoint, 2):
        if shares_dns(zones[first], zones[second]):
            message = (
                f"zones {first} and {second} would each get a private endpoint to the vault of zone {vault_zone}, "
                "and the private DNS that they share has room for only one"
            )
            yield Fault(guests[second], message, f"give zone {vault_zone} the same `network.dns`, and the same hub")


def _may_be_joined(first: ZoneConfig, second: ZoneConfig) -> bool:
    """What an existing network is connected to is its owner's to know."""
    networks = (first.network, second.network)
    if not all(network.hub or network.existing for network in networks):
        return False
    hubs = {network.hub.vnet_id.lower() for network in networks if network.hub}
    return len(hubs) <= 1
