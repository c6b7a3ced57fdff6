"""Finds what a change to a key means: the core's keys, and those of sources and services."""

from functools import cache

from lakezone import registry
from lakezone.config.naming import NamingConfig
from lakezone.config.section import keys_of
from lakezone.features import Feature

from . import contract_keys, owner_keys, platform_keys, privacy_keys
from .meaning import NAME, UNCLASSIFIED, Meaning, Meanings


def meaning_of(section: type, key: str) -> Meaning:
    """Returns the meaning of a key of a config's section or of a contract. A class inherits those of its bases."""
    return _meanings_in(section, registry.features()).get(key, UNCLASSIFIED)


@cache
def _meanings_in(section: type, features: tuple[Feature, ...]) -> dict[str, Meaning]:
    if issubclass(section, NamingConfig):
        return dict.fromkeys(keys_of(section), NAME)
    tables: list[Meanings] = [keys.MEANINGS for keys in (platform_keys, owner_keys, privacy_keys, contract_keys)]
    tables += [feature.meanings() for feature in features]
    return {
        key: meaning
        for base in reversed(section.__mro__)
        for table in tables
        for key, meaning in table.get(base, {}).items()
    }
