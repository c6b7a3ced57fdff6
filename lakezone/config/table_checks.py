"""Checks the keys that say how deliveries change a dataset's table, by themselves and against its contract."""

import re
from collections.abc import Iterator, Mapping

from lakezone import registry
from lakezone.contracts.contract import JSON_KINDS, Contract, Property, normalized_name
from lakezone.contracts.odcs.values import canonical_text
from lakezone.core.problems import Fault, KeyPath, quoted, suggestion

from .general_copy_checks import general_copy_faults
from .owners import IntegrationConfig
from .platform import PlatformConfig
from .sources import ChangesConfig, DatasetConfig
from .table_values import FOLDER_DELIVERY
from .view_checks import view_faults

_TABLE_KEYS = (
    *("object", "unenforced", "files", "changes", "resent", "hold", "accept", "discard", "rebuild", "engine"),
    *("view", "general_copy", "erase"),
)
_MASTER_HOLDS = ("rejected_files", "missing_files")
_SIZE_HOLDS = ("shrinks_by", "empty")  # of master data, and of a whole delivery to a table with a key
_MASTER_REPLACES = "each delivery of master data replaces the whole table"
ADD_A_KEY = "mark the key's properties with `primaryKey: true` in the contract"


def table_faults(platform: PlatformConfig, contracts: Mapping[KeyPath, Contract]) -> Iterator[Fault]:
    """Yields the faults in every integration's datasets. `contracts` has those that could be read."""
    for zone_name, zone in platform.zones.items():
        for owner, integration in zone.integrations.items():
            if integration.retired:
                continue
            for name, dataset in integration.datasets.items():
                path = ("zones", zone_name, "integrations", owner, "datasets", name)
                if not dataset.contract:
                    yield from _faults_without_contract(path, dataset)
                    continue
                yield from _kind_faults(path, dataset)
                yield from _delivery_name_faults(path, dataset, _is_stream(integration))
                contract = contracts.get((zone_name, owner, name))
                yield from general_copy_faults(path, dataset, contract)
                if dataset.view:
                    yield from view_faults(path, dataset, integration)
                elif contract and dataset.kind == "transactional":
                    yield from _key_faults(path, dataset, contract)
                for source in registry.sources():
                    if contract and source.config_in(integration):
                        yield from source.check_contract(dataset, contract, path)


def _is_stream(integration: IntegrationConfig) -> bool:
    return any(source.lands_in == "stream" and source.config_in(integration) for source in registry.sources())


def _faults_without_contract(path: KeyPath, dataset: DatasetConfig) -> Iterator[Fault]:
    for key in _TABLE_KEYS:
        if key in dataset.model_fields_set:
            message = "does not apply: a dataset without a contract has no table"
            yield Fault((*path, key), message, "add a `contract`, or remove it", related=((*path, "contract"),))


def _kind_faults(path: KeyPath, dataset: DatasetConfig) -> Iterator[Fault]:
    """Checks for keys that only the other kind of dataset uses."""
    kind = ((*path, "kind"),)
    if dataset.kind == "master":
        for key, is_used in (("changes", dataset.changes), ("resent", dataset.resent), ("engine", dataset.is_staged)):
            if is_used:
                fix = "remove it, or use `kind: transactional`"
                yield Fault((*path, key), f"does not apply: {_MASTER_REPLACES}", fix, related=kind)
        return
    for key in _MASTER_HOLDS:
        if key in dataset.hold.model_fields_set:
            fix = "remove it, or set `kind: master` if each delivery is a whole snapshot"
            yield Fault((*path, "hold", key), "does not apply: only master data is held for this", fix, related=kind)


def _delivery_name_faults(path: KeyPath, dataset: DatasetConfig, is_stream: bool) -> Iterator[Fault]:
    source = (*path[:-2], "source")
    for key, names in (("accept", dataset.accept), ("discard", dataset.discard)):
        for name in names:
            if name.startswith(("rebuild=", "column=")):
                continue
            is_folder = re.fullmatch(FOLDER_DELIVERY, name) is not None
            if is_stream and is_folder:
                message = f"{quoted(name)} is a folder, and each delivery of a stream is one file"
                fix = "give the Capture file's path from `year=` on, without .avro"
                yield Fault((*path, key), message, fix, item=name, related=(source,))
            elif not is_stream and not is_folder:
                message = f"{quoted(name)} is not the folder of a delivery"
                fix = "end the name at its `hour=` or `minute=` folder"
                yield Fault((*path, key), message, fix, item=name, related=(source,))
    for name in dataset.discard:
        if name in dataset.accept:
            yield Fault((*path, "discard"), f"{quoted(name)} is also under `accept`", "keep it in one list", item=name)


def _key_faults(path: KeyPath, dataset: DatasetConfig, contract: Contract) -> Iterator[Fault]:
    """Checks the keys of a transactional dataset that need a primary key, or that need it to have none."""
    # If one of these is invalid, the dataset may be of another kind, or be meant to have another object.
    related = ((*path, "kind"), (*path, "object"))
    if contract.primary_key:
        if dataset.resent:
            message = "does not apply: a row that is sent again replaces the one with its primary key"
            yield Fault((*path, "resent"), message, "remove it", related=related)
        if dataset.changes:
            yield from _changes_faults((*path, "changes"), dataset.changes, contract)
        return
    for key in _SIZE_HOLDS:
        if key in dataset.hold.model_fields_set:
            message = "does not apply: only master data, or a whole delivery with a primary key, is held for this"
            fix = "remove it, or set `kind: master` if each delivery is a whole snapshot"
            yield Fault((*path, "hold", key), message, fix, related=related)
    if dataset.changes:
        message = "needs a primary key, and the contract has none"
        yield Fault((*path, "changes"), message, f"{ADD_A_KEY}, or remove this", related=related)
    if dataset.is_staged:
        message = "Spark has nothing to merge: without a primary key, deliveries are only appended"
        yield Fault((*path, "engine"), message, f"remove it, or {ADD_A_KEY}", related=related)


def _changes_faults(path: KeyPath, changes: ChangesConfig, contract: Contract) -> Iterator[Fault]:
    columns = {column.name: column for column in contract.properties}
    if name := changes.order_by:
        order_path, fix = (*path, "order_by"), "use a column that grows with each change, such as a timestamp"
        if name not in columns:
            yield unknown_column(order_path, name, contract)
        elif columns[name].kind in JSON_KINDS:
            yield Fault(order_path, f"{quoted(name)} is an {columns[name].kind}, and those have no order", fix)
        elif name in contract.primary_key:
            yield Fault(order_path, f"{quoted(name)} is part of the primary key, so a key's rows all share it", fix)
    for name, values in changes.deleted_when.items():
        column_path = (*path, "deleted_when", name)
        if name not in columns:
            yield unknown_column(column_path, name, contract)
        elif not values:
            yield Fault(column_path, "has no value", "write the value that marks a deleted row, as in `{op: D}`")
        else:
            for value in values:
                yield from _deletion_value_faults(column_path, value, columns[name], contract)


def unknown_column(path: KeyPath, name: str, contract: Contract) -> Fault:
    """Returns the fault of a key that names no property of the contract."""
    fix = suggestion(name, (column.name for column in contract.properties))
    for column in contract.properties:
        if normalized_name(name) in map(normalized_name, (column.source, *column.renamed_from)):
            fix = f"did you mean {quoted(column.name)}?"
    return Fault(path, f"the contract has no property named {quoted(name)}", fix)


def _deletion_value_faults(path: KeyPath, value: str, column: Property, contract: Contract) -> Iterator[Fault]:
    """Checks that a good row can have the value. If none can, no key would ever be deleted."""
    try:
        canonical = canonical_text(value, column)
    except ValueError as error:
        yield Fault(path, str(error), "correct the value, or the property's type in the contract", item=value)
        return
    for allowed in (column.valid_values, column.reference_values):
        if allowed is not None and canonical not in allowed:
            fix = suggestion(value, allowed, "correct it, or add it to the property's values in the contract")
            yield Fault(path, f"{quoted(value)} is not a valid value of {quoted(column.name)}", fix, item=value)
            return
    if value in column.forbidden_values or value in contract.file_format.null_values:
        message = f"the contract reads {quoted(value)} in {quoted(column.name)} as a missing value"
        yield Fault(path, message, "use another value, or take it out of missingValues and nullValues", item=value)
