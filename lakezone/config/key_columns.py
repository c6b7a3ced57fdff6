"""Finds the column that holds people's ids in a product's input, and follows it back to the integrations' columns."""

from collections.abc import Mapping
from dataclasses import dataclass

from lakezone.contracts.contract import Contract, Property
from lakezone.core.problems import KeyPath
from lakezone.lineage.columns import InputTable

from .platform import PlatformConfig
from .product_checks import FoundDataset, find_input
from .product_columns import DatasetLineage
from .sources import DatasetConfig


@dataclass(frozen=True)
class KeyOrigin:
    """A column of an integration's table, or of a general copy, that a key is made from."""

    table: FoundDataset
    name: str
    column: Property | None  # None if the contract lacks it
    is_unchanged: bool  # whether every product on the way only copies it

    @property
    def treatment(self) -> str:
        copy = self.table.general_copy
        return copy.columns.get(self.name, "keep") if copy else "keep"


def column_named(table: InputTable, name: str) -> str | None:
    """Returns the table's own spelling of a column's name. SQL ignores case, so this does too."""
    named = (column.name for column in table.columns if column.naming == "named")
    return next((spelling for spelling in named if spelling.lower() == name.lower()), None)


@dataclass(frozen=True)
class KeyTracer:
    platform: PlatformConfig
    contracts: Mapping[KeyPath, Contract]
    lineages: Mapping[KeyPath, DatasetLineage]

    def origins(self, table: FoundDataset, name: str) -> list[KeyOrigin]:
        """Returns the columns that the plan could trace a column to. A count of a column holds none of its values."""
        origins, seen = [], set()
        waiting = [(table, name, True)]
        while waiting:
            table, name, is_unchanged = waiting.pop()
            if (step := (table.id, table.is_product, name, is_unchanged)) in seen:
                continue
            seen.add(step)
            if isinstance(table.dataset, DatasetConfig):
                contract = self.contracts.get(table.key)
                columns = {column.name: column for column in contract.properties} if contract else {}
                origins.append(KeyOrigin(table, name, columns.get(name), is_unchanged))
            elif lineage := self.lineages.get(table.key):
                waiting += (
                    (source, origin.column, is_unchanged and how == "copied")
                    for column in lineage.query.columns
                    if column.name == name
                    for origin, how in column.sources
                    if how != "counted"
                    for source in find_input(self.platform, table.zone, table.dataset.inputs[origin.table])
                )
        return origins
