"""The secret keys of pseudonyms and erasures: which vault holds each, under what name, and who may read it.

A secret's name is in users' vaults. Changing it gives a new key, and so changes every pseudonym.
"""

from collections.abc import Mapping

from lakezone.config.platform import PlatformConfig
from lakezone.core.naming import Names, digest

_READABLE_LENGTH = 90  # of the 127 characters that a secret's name may have


def pseudonym_key_url(platform: PlatformConfig, names_by_zone: Mapping[str, Names], zone: str, integration: str) -> str:
    """Returns the secret that keys an integration's pseudonyms: the one that it shares, or else its own."""
    for name, key in platform.pseudonym_keys.items():
        if (zone, integration) in key.integrations and key.vault_zone in names_by_zone:
            secret = f"{_secret_name('pseudonyms-shared', key.vault_zone, name)}-v{key.version}"
            return _url(names_by_zone[key.vault_zone], secret)
    return _url(names_by_zone[zone], _secret_name("pseudonyms", zone, integration))


def erasure_key_url(platform: PlatformConfig, names_by_zone: Mapping[str, Names], zone: str, integration: str) -> str:
    """Returns the secret that keys the hashes by which an integration remembers whom it erased."""
    return _url(names_by_zone[zone], _secret_name("erasures", zone, integration))


def _secret_name(kind: str, zone: str, name: str) -> str:
    """Returns a name that no other key has in any zone, since a local lake knows a key by its name alone."""
    return f"{kind}-{f'{zone}-{name}'[:_READABLE_LENGTH].rstrip('-')}-{digest(kind, zone, name)}"


def _url(names: Names, secret: str) -> str:
    return f"https://{names.vault()}.vault.azure.net/secrets/{secret}"
