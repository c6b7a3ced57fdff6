"""Finds the products that an erasure must reach, and warns of the retired owners whose tables it no longer does."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lakezone.config.platform import PlatformConfig
from lakezone.config.product_checks import find_input
from lakezone.core.reachability import reachable

_PRODUCT = "product:"  # tells a product's dataset from that of an integration of the same name


class ErasureReach:
    def __init__(self, platform: PlatformConfig) -> None:
        self._platform = platform

    def products_of(self, dataset_id: str) -> list[str]:
        """Returns the id of all that is made from an integration's dataset or its copy, by any chain of products."""
        return sorted(reader.removeprefix(_PRODUCT) for reader in reachable(dataset_id, self._readers))

    def warnings(self, zone: str) -> Iterator[str]:
        """Yields a warning for each table that keeps the people whom a dataset of this zone erases from now on."""
        for owner, integration in self._platform.zones[zone].integrations.items():
            for name in (name for name, dataset in integration.datasets.items() if dataset.erase):
                if integration.retired:
                    yield (
                        f"{owner} is retired, so nobody is erased from {owner}/{name} any more, and its rows stay. "
                        "Delete its data, or don't retire it."
                    )
                    continue
                for product_id in self.products_of(f"{zone}/{owner}/{name}"):
                    product_zone, product, _ = product_id.split("/")
                    if self._platform.zones[product_zone].products[product].retired:
                        yield (
                            f"{product} is retired, so the people who are erased from {owner}/{name} stay in "
                            f"{product_id}. Delete that table, and remove the dataset from the product's file."
                        )

    @cached_property
    def _readers(self) -> dict[str, list[str]]:
        """The products' datasets that read each dataset or its copy."""
        readers: defaultdict[str, list[str]] = defaultdict(list)
        for zone_name, zone in self._platform.zones.items():
            for product_name, product in zone.products.items():
                for name, dataset in product.datasets.items():
                    for reference in dataset.inputs.values():
                        for found in find_input(self._platform, zone_name, reference):
                            input_id = (_PRODUCT if found.is_product else "") + "/".join(found.key)
                            readers[input_id].append(f"{_PRODUCT}{zone_name}/{product_name}/{name}")
        return readers
