"""Checks that each use of a list of people can match ids, and can't let a person through unseen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from lakezone.contracts.contract import Property
from lakezone.core.problems import Fault, KeyPath, quoted, suggestion
from lakezone.lineage.columns import InputTable

from .key_columns import KeyTracer, column_named
from .people_lists import PeopleListUse
from .personal_data import ProductSuppressConfig
from .product_checks import FoundDataset, find_input
from .product_columns import UNKNOWN_TABLE, DatasetLineage
from .sources import DatasetConfig
from .table_checks import unknown_column

_KEY_TYPES = {"string": "text", "integer": "a number", "decimal": "a number"}


def list_faults(uses: Sequence[PeopleListUse], tracer: KeyTracer) -> Iterator[Fault]:
    if circle := list(_circle_faults(uses)):
        yield from circle
        return
    for use in uses:
        yield from _faults_of_the_list(use)
        if not use.user.is_product:
            if contract := tracer.contracts.get(use.user.key):
                column = next((column for column in contract.properties if column.name == use.config.key), None)
                if column:
                    yield from _type_faults(use, column, quoted(column.name))
                else:
                    yield unknown_column((*use.path, "key"), use.config.key, contract)
        elif lineage := tracer.lineages.get(use.user.key):
            yield from _choice_of_inputs_faults(use, lineage, tracer)
            for alias, key in filtered_inputs(use, lineage).items():
                for table in _input_named(use, alias, tracer):
                    yield from _input_faults(use, alias, table, key, tracer)


def filtered_inputs(use: PeopleListUse, lineage: DatasetLineage) -> dict[str, str]:
    """Returns the inputs that a product's list applies to, each with its own spelling of the key.

    One whose columns the plan doesn't know counts as having the key, so the job refuses it if it hasn't.
    """
    named = use.config.inputs if isinstance(use.config, ProductSuppressConfig) else None
    return {
        alias: spelling or use.config.key
        for alias, table in lineage.inputs.items()
        if named is None or alias in named
        if (spelling := column_named(table, use.config.key)) or _has_unknown_columns(table)
    }


def _has_unknown_columns(table: InputTable) -> bool:
    return any(column.naming == "any" for column in table.columns)


def _input_named(use: PeopleListUse, alias: str, tracer: KeyTracer) -> list[FoundDataset]:
    assert not isinstance(use.user.dataset, DatasetConfig)
    return find_input(tracer.platform, use.user.zone, use.user.dataset.inputs[alias])


def _faults_of_the_list(use: PeopleListUse) -> Iterator[Fault]:
    assert isinstance(use.people.dataset, DatasetConfig)
    hold = use.people.dataset.hold
    for key, is_loose in (("rejected_above", hold.rejected_above), ("rejected_files", hold.rejected_files == "allow")):
        if is_loose:
            message = "can't be loosened on a list of people: a rejected row or file may name someone"
            yield Fault((*use.people.config_path, "hold", key), message, "remove it from this dataset")
    if use.people.dataset.erase:
        message = "can't be set on a list of people: whoever is erased from a list would no longer be left out"
        fix = "remove it. Write `erase: null` if the integration's `defaults` set it"
        yield Fault((*use.people.config_path, "erase"), message, fix)
    if use.list_key.kind not in _KEY_TYPES:
        message = f"the list's column {quoted(use.list_key.name)} is of the type {use.list_key.kind}, so it is no id"
        yield Fault((*use.path, "list_key"), message, "name a column of text, integers or decimals")
    kinds = {column.name: column.kind for column in use.contract.properties}
    for name in use.unless_between:
        path = (*use.path, "unless_between")
        if name not in kinds:
            yield unknown_column(path, name, use.contract)
        elif kinds[name] not in ("date", "timestamp"):
            message = f"the list's column {quoted(name)} is of the type {kinds[name]}"
            yield Fault(path, message, "name two date or timestamp columns of the list")


def _type_faults(use: PeopleListUse, column: Property, subject: str) -> Iterator[Fault]:
    path, own_type, list_type = (*use.path, "key"), _KEY_TYPES.get(column.kind), _KEY_TYPES.get(use.list_key.kind)
    if not own_type:
        message = f"{subject} is of the type {column.kind}, so it is no id"
        yield Fault(path, message, "name a column of text, integers or decimals")
    elif list_type and own_type != list_type:
        message = f"{subject} is {own_type}, and {quoted(use.list_key.name)} of {use.config.dataset} is {list_type}"
        yield Fault(path, message, "give both the same type in their contracts, or name other columns")


def _choice_of_inputs_faults(use: PeopleListUse, lineage: DatasetLineage, tracer: KeyTracer) -> Iterator[Fault]:
    assert isinstance(use.config, ProductSuppressConfig)
    named, key, path = use.config.inputs, quoted(use.config.key), (*use.path, "inputs")
    filtered = filtered_inputs(use, lineage)
    if named == []:
        yield Fault(path, "is empty, so nobody would be left out", "name an input, or remove the key")
    elif named:
        for alias in named:
            if alias not in lineage.inputs:
                yield Fault(path, f"{quoted(alias)} is not an input", suggestion(alias, lineage.inputs))
            elif alias not in filtered:
                fix = "give it an entry of its own, with the `key` that it has"
                yield Fault(path, f"the input {alias} has no column {key}", fix)
    elif not filtered:
        names = sorted({column.name for table in lineage.inputs.values() for column in table.columns})
        yield Fault((*use.path, "key"), f"no input has a column {key}", suggestion(use.config.key, names))
    else:
        fix = "list the inputs to filter under `inputs`. An input with another key needs an entry of its own"
        for alias, table in lineage.inputs.items():
            if table is UNKNOWN_TABLE or column_named(table, use.config.key):
                continue
            if _has_unknown_columns(table):
                yield Fault(use.path, f"the plan can't tell whether the input {alias} has a column {key}", fix)
            elif any(found.data_class == "sensitive" for found in _input_named(use, alias, tracer)):
                message = f"the sensitive input {alias} has no column {key}, so nobody would be left out of it"
                yield Fault(use.path, message, fix)


def _input_faults(
    use: PeopleListUse,
    alias: str,
    table: FoundDataset,
    key: str,
    tracer: KeyTracer,
) -> Iterator[Fault]:
    """Checks the key of one input. Only the job can tell the type of one that a product computes."""
    origins, subject = tracer.origins(table, key), f"{quoted(key)} of the input {alias}"
    masked = [origin for origin in origins if origin.treatment != "keep"]
    for origin in masked:
        if origin.is_unchanged or masked == origins:
            how = "a pseudonym" if origin.treatment == "pseudonym" else f"coarsened by `{origin.treatment}`"
            message = f"{subject} is {how} in {origin.table.id}, so it would never match an id on the list"
            fix = "put `suppress` under that `general_copy`, and filter only other `inputs` here"
            yield Fault((*use.path, "key"), message, fix)
    for origin in origins:
        if origin.column and origin.is_unchanged and origin not in masked:
            yield from _type_faults(use, origin.column, subject)


def _circle_faults(uses: Sequence[PeopleListUse]) -> Iterator[Fault]:
    lists_of: defaultdict[str, dict[str, KeyPath]] = defaultdict(dict)
    for use in uses:
        if not use.user.is_product:
            lists_of[use.user.id][use.people.id] = use.path
    try:
        TopologicalSorter(lists_of).prepare()
    except CycleError as error:
        circle = error.args[1]
        message = f"the lists go round in a circle: {' filters '.join(circle)}"
        fix = "remove one of these uses"
        yield Fault((*lists_of[circle[1]][circle[0]], "list"), message, fix)
