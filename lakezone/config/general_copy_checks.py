"""Checks a dataset's `general_copy`, by itself and against the contract."""

from collections.abc import Iterator

from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN, Contract
from lakezone.core.problems import Fault, KeyPath, quoted

from .sources import DatasetConfig

# The kinds of column that each treatment takes, and the same in words. `keep` takes any.
_TAKES = {
    "pseudonym": (("string", "integer", "decimal"), "text, a UUID, an integer or a decimal"),
    "year": (("date", "timestamp", "integer"), "a date, a timestamp or an integer"),
    "age": (("integer", "date", "timestamp"), "an integer age, or a birth date or timestamp"),
    "zip3": (("string", "integer"), "text or an integer"),
}


def general_copy_faults(dataset_path: KeyPath, dataset: DatasetConfig, contract: Contract | None) -> Iterator[Fault]:
    """Yields what makes a copy impossible. A column that only makes it unsafe is a finding, which can be excused."""
    if not (copy := dataset.general_copy):
        return
    path = (*dataset_path, "general_copy")
    if dataset.data_class != "sensitive":
        message = "does not apply: the dataset's own table is in the general folder"
        yield Fault(path, message, "set `class: sensitive`, or remove it", related=((*dataset_path, "class"),))
    kinds = {column.name: column.kind for column in contract.properties} if contract else {}
    for name, treatment in copy.columns.items():
        column_path = (*path, "columns", name)
        if name.lower() in (DELIVERY_COLUMN, LOADED_AT_COLUMN):
            yield Fault(column_path, "is the exact time of a delivery, which no general copy has", "remove it")
        elif name in kinds and treatment in _TAKES and kinds[name] not in _TAKES[treatment][0]:
            message = f"{treatment} takes {_TAKES[treatment][1]}, and {quoted(name)} is of the type {kinds[name]}"
            yield Fault(column_path, message, "leave the column out, or correct its type in the contract")
