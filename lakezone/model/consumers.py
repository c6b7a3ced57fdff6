"""The principals that are consumers, and what each of them reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lakezone.config.consumer_checks import missing_keys
from lakezone.config.platform import PlatformConfig
from lakezone.config.schema import consumer_types
from lakezone.core.layers import ACCOUNT_LAYERS, AccountKind, DataClass, Layer
from lakezone.core.naming import Names
from lakezone.core.reachability import reachable
from lakezone.features import Consumer

from .folders import FolderModel, OwnedLayer
from .needs import Needs
from .owners import OwnerModel
from .principals import GroupModel
from .table_copies import COPIES_ACCOUNT, TableCopies

# Readers also get into the layers that borrow these layers' groups, which hold no data to analyse.
_ANALYSED_LAYERS: tuple[Layer, ...] = ("raw", "stream", "enriched", "curated", "workspace")


@dataclass(frozen=True)
class ConsumerModel:
    """An entry of `principals` whose type is a consumer's."""

    name: str
    feature: Consumer
    config: Any  # an instance of the feature's config class
    object_id: str
    users: tuple[str, ...]

    @property
    def firewall_id(self) -> str:
        return self.feature.firewall_id(self.config)


@dataclass(frozen=True)
class ReadablePlace:
    """A table that a consumer reads, or a data folder that holds no tables."""

    zone: str
    layer: Layer
    owner: str
    data_class: DataClass
    table: str | None
    account: str  # its name in Azure
    container: str  # for a copy, this is the consumer's own
    path: str


@dataclass(frozen=True)
class ConsumerInZone:
    """What one consumer reads in one zone."""

    consumer: ConsumerModel
    accounts: tuple[AccountKind, ...]  # those where it reads, whose firewalls admit it
    places: tuple[ReadablePlace, ...]


@dataclass(frozen=True)
class ConsumerReach:
    """What a consumer's feature is told: all that it reads in the environment."""

    name: str
    names: Names  # of the environment
    users: tuple[str, ...]
    places: tuple[ReadablePlace, ...]


def build_consumers(platform: PlatformConfig) -> tuple[ConsumerModel, ...]:
    """Leaves out an entry that lacks a key, which is a config error."""
    types = consumer_types()
    return tuple(
        ConsumerModel(name, feature, entry, entry.object_id, tuple(entry.users))
        for name, entry in sorted(platform.principals.items())
        if (feature := types.get(entry.type)) and entry.object_id and not missing_keys(entry, feature)
    )


def consumers_in_zone(
    platform: PlatformConfig,
    names: Names,
    owners: Sequence[OwnerModel],
    groups: Sequence[GroupModel],
    copies: Sequence[TableCopies],
) -> Iterator[ConsumerInZone]:
    """Yields each consumer that reads in a zone. `groups` are the zone's own, and those of `principals`."""
    if not (consumers := build_consumers(platform)):
        return
    groups_by_member: defaultdict[str, list[str]] = defaultdict(list)
    for group in (*groups, *(group for owner in owners for group in owner.groups)):
        for member in group.members:
            groups_by_member[member].append(group.key)
    for consumer in consumers:
        own_copies = [entry for entry in copies if entry.consumer == consumer.name]
        folders = list(_folders_open_to(reachable(consumer.name, groups_by_member), owners))
        places = [place for entry in own_copies for place in _copied_tables(entry, names)]
        places += [place for found in folders for place in _places_in(platform, names, *found)]
        kinds = {owned.account for _, owned, _ in folders} | {COPIES_ACCOUNT for _ in own_copies}
        if kinds:
            yield ConsumerInZone(consumer, tuple(kind for kind in ACCOUNT_LAYERS if kind in kinds), tuple(places))


def consumers_needs(
    platform: PlatformConfig, zone: str, consumers: Sequence[ConsumerInZone], copies: Sequence[TableCopies]
) -> Needs:
    delegations = (f"{use.consumer.name} delegating on {kind}" for use in consumers for kind in use.accounts)
    on_copies = (f"{verb} {entry.container}" for entry in copies for verb in ("reading", "writing"))
    return Needs(role_assignments=(*delegations, *on_copies), warnings=tuple(_empty_grants(platform, zone)))


def _empty_grants(platform: PlatformConfig, zone: str) -> Iterator[str]:
    """Finds a consumer of copies that is listed for a folder with no tables, where a reader might expect files."""
    types = consumer_types()
    for name, product in platform.zones[zone].products.items():
        with_tables = product.table_folders()
        for layer, data_class, _, listed in () if product.retired else product.grants():
            for reader in () if (layer, data_class) in with_tables else listed:
                consumer = reader in platform.principals and types.get(platform.principals[reader].type)
                if consumer and consumer.reads_copies:
                    yield (
                        f"{reader} gets nothing from the {data_class} folder of product {name}. A {consumer.title} "
                        f"reads only copies of tables, and the product has no {data_class} dataset."
                    )


def _folders_open_to(
    groups: frozenset[str], owners: Sequence[OwnerModel]
) -> Iterator[tuple[OwnerModel, OwnedLayer, FolderModel]]:
    for owner in owners:
        for owned in owner.layers:
            for folder in owned.data_folders if owned.layer in _ANALYSED_LAYERS else ():
                if any(entry.group in groups for entry in folder.acl):
                    yield owner, owned, folder


def _places_in(
    platform: PlatformConfig, names: Names, owner: OwnerModel, owned: OwnedLayer, folder: FolderModel
) -> Iterator[ReadablePlace]:
    assert folder.data_class
    account = names.storage_account(owned.account)
    for table in _tables_in(platform, owner, folder.data_class) if folder.holds_tables else [None]:
        path = f"{folder.path}/{table}" if table else folder.path
        yield ReadablePlace(
            owner.zone, owned.layer, owner.name, folder.data_class, table, account, owned.container, path
        )


def _tables_in(platform: PlatformConfig, owner: OwnerModel, data_class: DataClass) -> list[str]:
    """Reads the config, since a retired owner's model has no datasets, and its tables stay."""
    zone = platform.zones[owner.zone]
    if owner.kind == "product":
        classes = {name: dataset.data_class for name, dataset in zone.products[owner.name].datasets.items()}
    else:
        datasets = zone.integrations[owner.name].datasets
        classes = {name: dataset.data_class for name, dataset in datasets.items() if dataset.contract}
        if data_class == "general" and not owner.retired:  # whose job deletes its general copies
            classes |= {name: "general" for name in classes if datasets[name].general_copy}
    return sorted(name for name in classes if classes[name] == data_class)


def _copied_tables(copies: TableCopies, names: Names) -> Iterator[ReadablePlace]:
    product, account = copies.product, names.storage_account(COPIES_ACCOUNT)
    for table in copies.datasets:
        path = f"{copies.folder}/{table}"
        yield ReadablePlace(
            product.zone, "curated", product.name, copies.data_class, table, account, copies.container, path
        )
