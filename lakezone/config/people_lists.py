"""Finds each use of a list of people, under `suppress` or `erase`, and the list and the column that it names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lakezone.contracts.contract import Contract, Property, normalized_name
from lakezone.core.problems import Fault, KeyPath, quoted, suggestion

from .loader import ConfigReading
from .personal_data import EraseConfig, ListUseConfig, SuppressConfig
from .platform import PlatformConfig
from .product_checks import FoundDataset, find_input, possible_inputs
from .sources import DatasetConfig
from .table_checks import unknown_column

_A_LIST = "name an integration's dataset that has a contract"


@dataclass(frozen=True)
class PeopleListUse:
    """One entry of `suppress`, or an `erase`, with what it names."""

    path: KeyPath
    config: ListUseConfig
    user: FoundDataset  # the dataset whose config has the entry
    people: FoundDataset  # the list
    contract: Contract  # the list's
    list_key: Property

    @property
    def erases(self) -> bool:
        return isinstance(self.config, EraseConfig)

    @property
    def unless_between(self) -> list[str]:
        return (self.config.unless_between or []) if isinstance(self.config, SuppressConfig) else []

    @property
    def max_age_seconds(self) -> int | None:
        return self.config.max_age * 60 if self.config.max_age else self.contract.max_age_seconds


def find_list_uses(reading: ConfigReading, contracts: Mapping[KeyPath, Contract]) -> list[PeopleListUse]:
    """Returns the uses whose list and column are found, and adds the others to the reading's problems."""
    uses = []
    for path, config, user in _written_uses(reading.platform):
        if any(invalid[: len(path)] == path for invalid in reading.invalid_paths):
            continue  # an example may stand in for one of its keys
        people = _list_named(reading.platform, path, config, user)
        if isinstance(people, Fault):
            reading.add([people])
        elif contract := contracts.get(people.key):  # one that is missing has a problem of its own
            list_key = _list_key(path, config, contract)
            if isinstance(list_key, Fault):
                reading.add([list_key])
            else:
                uses.append(PeopleListUse(path, config, user, people, contract, list_key))
    return uses


def _written_uses(platform: PlatformConfig) -> Iterator[tuple[KeyPath, ListUseConfig, FoundDataset]]:
    for zone_name, zone in platform.zones.items():
        for owner_name, owner in (*zone.integrations.items(), *zone.products.items()):
            for name, dataset in () if owner.retired else owner.datasets.items():
                user = FoundDataset(zone_name, owner_name, name, dataset)
                if not isinstance(dataset, DatasetConfig):
                    for index, config in enumerate(dataset.suppress):
                        yield (*user.config_path, "suppress", index), config, user
                    continue
                if dataset.erase:
                    yield (*user.config_path, "erase"), dataset.erase, user
                for index, config in enumerate(dataset.general_copy.suppress if dataset.general_copy else ()):
                    yield (*user.config_path, "general_copy", "suppress", index), config, user


def _list_named(
    platform: PlatformConfig, use_path: KeyPath, config: ListUseConfig, user: FoundDataset
) -> FoundDataset | Fault:
    path, name = (*use_path, "list"), quoted(config.dataset)
    match find_input(platform, user.zone, config.dataset):  # an integration's dataset comes first
        case []:
            fix = suggestion(config.dataset, possible_inputs(platform, user.zone), _A_LIST)
            return Fault(path, f"{name} is not a dataset", fix)
        case [FoundDataset(is_copy=True), *_]:
            return Fault(path, f"{name} is a general copy, which may lack people and their ids", _A_LIST)
        case [FoundDataset(dataset=DatasetConfig(contract=None)) as people, *_]:
            message, fix = f"{name} has no contract, so it has no table", "give that dataset a `contract`"
            return Fault(path, message, fix, related=((*people.config_path, "contract"),))
        case [people, *_] if people.is_product:
            return Fault(path, f"{name} is a product's, whose SQL could lose people from it unseen", _A_LIST)
        case found:
            people = found[0]
    if platform.zones[people.zone].integrations[people.owner].retired:
        message = f"{name} belongs to a retired integration, so nobody is added to it any more"
        return Fault(path, message, f"name another list, or don't retire {people.owner}")
    return people


def _list_key(path: KeyPath, config: ListUseConfig, contract: Contract) -> Property | Fault:
    columns = {column.name: column for column in contract.properties}
    if config.list_key:
        return columns.get(config.list_key) or unknown_column((*path, "list_key"), config.list_key, contract)
    for name in (config.key, *columns):
        if name in columns and normalized_name(name) == normalized_name(config.key):
            return columns[name]
    if len(contract.primary_key) == 1:
        return columns[contract.primary_key[0]]
    message = f"is required: the list has no column {quoted(config.key)}, and no primary key of one column"
    return Fault((*path, "list_key"), message, f"add it, and {suggestion(config.key, columns)}")
