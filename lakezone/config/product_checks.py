"""Checks the inputs of products' datasets."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from lakezone.core.problems import Fault, KeyPath, quoted, suggestion

from .platform import PlatformConfig
from .products import ProductDatasetConfig
from .sources import DatasetConfig


@dataclass(frozen=True)
class FoundDataset:
    """A dataset that a product's input names."""

    zone: str
    owner: str
    name: str
    dataset: DatasetConfig | ProductDatasetConfig

    @property
    def key(self) -> tuple[str, str, str]:
        return (self.zone, self.owner, self.name)

    @property
    def is_product(self) -> bool:
        return isinstance(self.dataset, ProductDatasetConfig)


def find_input(platform: PlatformConfig, zone: str, reference: str) -> list[FoundDataset]:
    """Returns the datasets that match an input written in this zone.

    There are two if an integration and a product have the same name, and both have a dataset of that name.
    """
    zone, owner, name = _split_input(zone, reference)
    if zone not in platform.zones:
        return []
    sections = (platform.zones[zone].integrations, platform.zones[zone].products)
    return [
        FoundDataset(zone, owner, name, section[owner].datasets[name])
        for section in sections
        if owner in section and name in section[owner].datasets
    ]


def _split_input(default_zone: str, reference: str) -> list[str]:
    """Returns the zone, owner and dataset of `<owner>/<dataset>` or `<zone>/<owner>/<dataset>`."""
    return [default_zone, *reference.split("/")][-3:]


def product_faults(platform: PlatformConfig) -> Iterator[Fault]:
    """Yields a fault for each input that a product can't read, and one if inputs form a cycle."""
    dependencies: dict[KeyPath, set[KeyPath]] = {}
    for zone_name, zone in platform.zones.items():
        for product_name, product in zone.products.items():
            product_path = ("zones", zone_name, "products", product_name)
            for name, dataset in product.datasets.items():
                dataset_path = (*product_path, "datasets", name)
                yield from _input_faults(platform, zone_name, dataset_path, dataset)
                for found in _inputs_from_products(platform, zone_name, dataset):
                    producer_path = ("zones", found.zone, "products", found.owner)
                    if producer_path == product_path:
                        dependencies.setdefault(dataset_path, set()).add((*product_path, "datasets", found.name))
                    else:
                        # One product's pipeline starts the next one's. So two products can't read each other,
                        # even through different datasets.
                        dependencies.setdefault(product_path, set()).add(producer_path)
    try:
        TopologicalSorter(dependencies).prepare()
    except CycleError as error:
        cycle = error.args[1]
        message = f"its inputs go round in a circle: {' feeds '.join(path[-1] for path in cycle)}"
        yield Fault(cycle[0], message, "remove one of these inputs")


def _inputs_from_products(platform: PlatformConfig, zone: str, dataset: ProductDatasetConfig) -> Iterator[FoundDataset]:
    for reference in dataset.inputs.values():
        for found in find_input(platform, zone, reference):
            if found.is_product:
                yield found


def _input_faults(platform: PlatformConfig, zone: str, path: KeyPath, dataset: ProductDatasetConfig) -> Iterator[Fault]:
    """Checks that a dataset has inputs, and that each names exactly one dataset that a product can read."""
    if "inputs" not in dataset.model_fields_set:
        yield Fault((*path, "inputs"), "is required", "add it, as in `inputs: {orders: crm/orders}`")
    for alias, reference in dataset.inputs.items():
        input_path = (*path, "inputs", alias)
        input_zone, owner, name = _split_input(zone, reference)
        contract_paths = tuple(
            ("zones", input_zone, section, owner, "datasets", name, "contract")
            for section in ("integrations", "products")
        )
        match find_input(platform, zone, reference):
            case []:
                fix = suggestion(reference, _possible_inputs(platform, zone), "name one under an owner's `datasets`")
                yield Fault(input_path, f"{quoted(reference)} is not a dataset", fix, related=contract_paths)
            case [_, _]:
                message = f"{quoted(reference)} is both an integration's and a product's"
                yield Fault(input_path, message, "rename one dataset")
            case [FoundDataset(dataset=DatasetConfig(contract=None))]:
                message = f"{quoted(reference)} has no contract, so none of it reaches enriched"
                yield Fault(input_path, message, "give that dataset a `contract`", related=contract_paths)


def _possible_inputs(platform: PlatformConfig, reading_zone: str) -> Iterator[str]:
    """Yields the name of every dataset, as a product in the reading zone would write it."""
    for zone_name, zone in platform.zones.items():
        prefix = "" if zone_name == reading_zone else f"{zone_name}/"
        for owner_name, owner in (*zone.integrations.items(), *zone.products.items()):
            for dataset_name in owner.datasets:
                yield f"{prefix}{owner_name}/{dataset_name}"
