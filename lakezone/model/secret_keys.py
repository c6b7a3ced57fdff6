"""The secret keys of pseudonyms and erasures: which vault holds each, under what name, and who may read it.

A secret's name is in users' vaults. Changing it gives a new key, and so changes every pseudonym.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakezone.config.platform import PlatformConfig
from lakezone.config.pseudonym_key_checks import shares_dns
from lakezone.core.naming import Names, digest, identity_name

from .needs import Needs

_READABLE_LENGTH = 90  # of the 127 characters that a secret's name may have


@dataclass(frozen=True, order=True)
class SecretKeyModel:
    zone: str  # whose vault holds it
    name: str  # of the secret
    readers: tuple[tuple[str, str], ...]  # the zone and the name of each integration that needs it

    @property
    def reader_names(self) -> list[str]:
        return [identity_name("integration", zone, name) for zone, name in self.readers]


@dataclass(frozen=True)
class ZoneSecretKeys:
    held: tuple[SecretKeyModel, ...] = ()  # in the zone's own vault
    # The other zones whose vaults its jobs read, each with whether that takes a private endpoint in this zone.
    other_vaults: tuple[tuple[str, bool], ...] = ()


def pseudonym_key_url(platform: PlatformConfig, names_by_zone: Mapping[str, Names], zone: str, integration: str) -> str:
    """Returns the secret that keys an integration's pseudonyms: the one that it shares, or else its own."""
    vault_zone, secret = _pseudonym_secret(platform, zone, integration)
    return _url(names_by_zone[vault_zone], secret)


def erasure_key_url(platform: PlatformConfig, names_by_zone: Mapping[str, Names], zone: str, integration: str) -> str:
    """Returns the secret that keys the hashes by which an integration remembers whom it erased."""
    return _url(names_by_zone[zone], _secret_name("erasures", zone, integration))


def build_secret_keys(platform: PlatformConfig) -> dict[str, ZoneSecretKeys]:
    """Returns the keys that some job needs, by zone. A listed user that makes no pseudonym gets no access."""
    readers: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for secret, reader in _secrets_in_use(platform):
        readers[secret].append(reader)
    keys = sorted(SecretKeyModel(*secret, tuple(sorted(names))) for secret, names in readers.items())
    by_zone = {}
    for name, zone in platform.zones.items():
        read_in = {key.zone for key in keys if any(reader_zone == name for reader_zone, _ in key.readers)}
        by_zone[name] = ZoneSecretKeys(
            held=tuple(key for key in keys if key.zone == name),
            other_vaults=tuple(
                (other, not shares_dns(zone, platform.zones[other])) for other in sorted(read_in - {name})
            ),
        )
    return by_zone


def vault_label(zone: str) -> str:
    """Returns what the name of a private endpoint calls another zone's vault."""
    return f"vault-of-{zone}"


def secret_keys_needs(keys: ZoneSecretKeys, names: Names) -> Needs:
    with_endpoint = [zone for zone, has_endpoint in keys.other_vaults if has_endpoint]
    return Needs(
        names=tuple(name for zone in with_endpoint for name in names.of_private_endpoints(vault_label(zone), "vault")),
        private_endpoints=("vault",) * len(with_endpoint),
        role_assignments=tuple(f"{reader} reading {key.name}" for key in keys.held for reader in key.reader_names),
        manual_steps=tuple(
            f"Ask the network's owner to let the jobs of zone {names.zone} reach the private endpoint of the vault of "
            f"zone {zone} on TCP 443. They read a shared pseudonym key there."
            for zone, has_endpoint in keys.other_vaults
            if not has_endpoint
        ),
    )


def _secrets_in_use(platform: PlatformConfig) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """Yields the zone and the name of a secret, with those of an integration that needs it."""
    for zone_name, zone in platform.zones.items():
        for name, integration in zone.integrations.items():
            datasets = () if integration.retired else integration.datasets.values()
            if any(dataset.general_copy and dataset.general_copy.has_pseudonyms for dataset in datasets):
                yield _pseudonym_secret(platform, zone_name, name), (zone_name, name)
            if any(dataset.erase for dataset in datasets):
                yield (zone_name, _secret_name("erasures", zone_name, name)), (zone_name, name)


def _pseudonym_secret(platform: PlatformConfig, zone: str, integration: str) -> tuple[str, str]:
    for name, key in platform.pseudonym_keys.items():
        if (zone, integration) in key.integrations and (vault_zone := key.vault_zone or "") in platform.zones:
            return vault_zone, f"{_secret_name('pseudonyms-shared', vault_zone, name)}-v{key.version}"
    return zone, _secret_name("pseudonyms", zone, integration)


def _secret_name(kind: str, zone: str, name: str) -> str:
    """Returns a name that no other key has in any zone, since a local lake knows a key by its name alone."""
    return f"{kind}-{f'{zone}-{name}'[:_READABLE_LENGTH].rstrip('-')}-{digest(kind, zone, name)}"


def _url(names: Names, secret: str) -> str:
    return f"https://{names.vault()}.vault.azure.net/secrets/{secret}"
