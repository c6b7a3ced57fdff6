"""Checks the inputs of products' datasets."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from lakezone.core.layers import DataClass, Layer, OwnerKind, dataset_folder
from lakezone.core.privacy_facts import COPY_SUFFIX
from lakezone.core.problems import Fault, KeyPath, quoted, suggestion

from .personal_data import GeneralCopyConfig
from .platform import PlatformConfig
from .products import ProductDatasetConfig
from .sources import DatasetConfig


@dataclass(frozen=True)
class FoundDataset:
    """A dataset that a product's input or a list's name leads to, or that dataset's general copy."""

    zone: str
    owner: str
    name: str
    dataset: DatasetConfig | ProductDatasetConfig
    is_copy: bool = False

    @property
    def key(self) -> tuple[str, str, str]:
        return (self.zone, self.owner, self.name)

    @property
    def is_product(self) -> bool:
        return isinstance(self.dataset, ProductDatasetConfig)

    @property
    def id(self) -> str:
        return "/".join(self.key) + (COPY_SUFFIX if self.is_copy else "")

    @property
    def config_path(self) -> KeyPath:
        return (
            "zones",
            self.zone,
            "products" if self.is_product else "integrations",
            self.owner,
            "datasets",
            self.name,
        )

    @property
    def data_class(self) -> DataClass:
        return "general" if self.is_copy else self.dataset.data_class

    @property
    def layer(self) -> Layer:
        return "curated" if self.is_product else "enriched"

    @property
    def folder(self) -> str:
        return dataset_folder(self.owner, self.data_class, self.name)

    def belongs_to(self, kind: OwnerKind, zone: str, owner: str) -> bool:
        return ("product" if self.is_product else "integration", self.zone, self.owner) == (kind, zone, owner)

    @property
    def general_copy(self) -> GeneralCopyConfig | None:
        """The config of the copy, if this is one."""
        return self.dataset.general_copy if self.is_copy and isinstance(self.dataset, DatasetConfig) else None


def find_input(platform: PlatformConfig, zone: str, reference: str) -> list[FoundDataset]:
    """Returns the datasets that match an input written in this zone.

    There are two if an integration and a product have the same name, and both have a dataset of that name.
    """
    zone, owner, name = _split_input(zone, reference)
    if zone not in platform.zones:
        return []
    sections = (platform.zones[zone].integrations, platform.zones[zone].products)
    is_copy = reference.endswith(COPY_SUFFIX)
    found = [
        FoundDataset(zone, owner, name, section[owner].datasets[name], is_copy)
        for section in sections
        if owner in section and name in section[owner].datasets
    ]
    return found[:1] if is_copy else found  # only an integration's dataset has a copy


def _split_input(default_zone: str, reference: str) -> list[str]:
    """Returns the zone, owner and dataset of `<owner>/<dataset>` or `<zone>/<owner>/<dataset>`."""
    return [default_zone, *reference.removesuffix(COPY_SUFFIX).split("/")][-3:]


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
                fix = suggestion(reference, possible_inputs(platform, zone), "name one under an owner's `datasets`")
                yield Fault(input_path, f"{quoted(reference)} is not a dataset", fix, related=contract_paths)
            case [_, _]:
                message = f"{quoted(reference)} is both an integration's and a product's"
                yield Fault(input_path, message, "rename one dataset")
            case [FoundDataset(dataset=DatasetConfig(contract=None))]:
                message = f"{quoted(reference)} has no contract, so none of it reaches enriched"
                yield Fault(input_path, message, "give that dataset a `contract`", related=contract_paths)
            case [FoundDataset(is_copy=True, general_copy=None) as found]:
                fix = f"remove {COPY_SUFFIX}" + ("" if found.is_product else ", or give that dataset a `general_copy`")
                message = f"{quoted(reference.removesuffix(COPY_SUFFIX))} has no general copy"
                yield Fault(input_path, message, fix, related=((*found.config_path, "general_copy"),))


def possible_inputs(platform: PlatformConfig, reading_zone: str) -> Iterator[str]:
    """Yields the name of every dataset, as a product in the reading zone would write it."""
    for zone_name, zone in platform.zones.items():
        prefix = "" if zone_name == reading_zone else f"{zone_name}/"
        for owner_name, owner in (*zone.integrations.items(), *zone.products.items()):
            for dataset_name, dataset in owner.datasets.items():
                yield f"{prefix}{owner_name}/{dataset_name}"
                if isinstance(dataset, DatasetConfig) and dataset.general_copy:
                    yield f"{prefix}{owner_name}/{dataset_name}{COPY_SUFFIX}"
