"""Checks each product's SQL against its inputs' columns, and follows personal data through chains of products."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN, Contract
from lakezone.core.facts import ColumnSourceFacts, DeidentificationFacts, OutputColumnFacts
from lakezone.core.problems import Fault, KeyPath, Place, Problem, quoted, suggestion
from lakezone.lineage.columns import InputColumn, InputTable, Origin, SqlError, TracedColumn, TracedQuery

from .loader import ConfigReading
from .product_checks import FoundDataset, find_input
from .products import ProductDatasetConfig

# Stands for an input whose columns are not known: its owner is retired, or it has a problem of its own.
UNKNOWN_TABLE = InputTable((InputColumn("*", "any"),))


@dataclass(frozen=True)
class SqlFile:
    """A product's dataset, with its SQL."""

    dataset: FoundDataset
    config: ProductDatasetConfig
    file: str
    text: str

    @property
    def config_path(self) -> KeyPath:
        return self.dataset.config_path


@dataclass(frozen=True)
class DatasetLineage:
    """What the SQL of a product's dataset reads, and the columns that it gives."""

    inputs: dict[str, InputTable]  # by their names in the SQL
    has_sensitive_input: bool  # or one with a personal column
    query: TracedQuery
    columns: list[OutputColumnFacts]  # those of `query`, in order
    claim: DeidentificationFacts | None  # with each column spelt as the SQL spells it
    approved: set[str]  # the columns that are no longer personal, since the dataset is general and its claim names them

    def as_input(self) -> InputTable:
        """Returns its table as other products read it."""
        columns = [
            InputColumn(
                facts.name, traced.naming, facts.personal and facts.name not in self.approved, traced.is_plain_list
            )
            for traced, facts in zip(self.query.columns, self.columns, strict=True)
        ]
        return InputTable(tuple(columns))


def trace_products(
    sql_files: list[SqlFile], contracts: Mapping[KeyPath, Contract], reading: ConfigReading
) -> dict[KeyPath, DatasetLineage]:
    """Traces each dataset after those that it reads, and adds what is wrong to the reading's problems."""
    lineages: dict[KeyPath, DatasetLineage] = {}
    for sql in _inputs_first(sql_files, reading):
        if not _can_be_traced(sql, reading):
            continue
        inputs = _found_inputs(sql, reading)
        tables = {
            alias: UNKNOWN_TABLE if _is_invalid_copy(found, reading) else _table_of(found, contracts, lineages)
            for alias, found in inputs.items()
        }
        try:
            lineages[sql.dataset.key] = lineage = _lineage(sql, inputs, tables)
        except SqlError as error:
            message = f"the SQL of {sql.dataset.owner}/{sql.dataset.name}: {error}"
            reading.problems.append(Problem(Place(sql.file, error.line), message, error.fix))
        else:
            reading.add(_claim_faults(sql, lineage))
    return lineages


def _found_inputs(sql: SqlFile, reading: ConfigReading) -> dict[str, FoundDataset | None]:
    """Returns the dataset of each input, or None where its name does not lead to exactly one."""
    found = {alias: find_input(reading.platform, sql.dataset.zone, name) for alias, name in sql.config.inputs.items()}
    return {alias: matches[0] if len(matches) == 1 else None for alias, matches in sorted(found.items())}


def _inputs_first(sql_files: list[SqlFile], reading: ConfigReading) -> list[SqlFile]:
    by_key = {sql.dataset.key: sql for sql in sql_files}
    reads = {
        key: [found.key for found in _found_inputs(sql, reading).values() if found and found.is_product]
        for key, sql in by_key.items()
    }
    try:
        return [by_key[key] for key in TopologicalSorter(reads).static_order() if key in by_key]
    except CycleError:  # which is reported with the inputs
        return []


def _can_be_traced(sql: SqlFile, reading: ConfigReading) -> bool:
    """Says whether its inputs and its engine are known. If not, any problem in the SQL might be none."""
    needed = [(*sql.config_path, key) for key in ("inputs", "engine")]
    is_invalid = any(path[: len(key)] == key for path in reading.invalid_paths for key in needed)
    return "inputs" in sql.config.model_fields_set and not is_invalid


def _is_invalid_copy(found: FoundDataset | None, reading: ConfigReading) -> bool:
    if not found or not found.is_copy:
        return False
    path = (*found.config_path, "general_copy")
    return any(invalid[: len(path)] == path for invalid in reading.invalid_paths)


def _table_of(
    found: FoundDataset | None, contracts: Mapping[KeyPath, Contract], lineages: Mapping[KeyPath, DatasetLineage]
) -> InputTable:
    if found and found.is_copy:  # whose approver answers for its columns, so tracing stops here
        copy = found.general_copy
        return InputTable(tuple(map(InputColumn, copy.columns))) if copy else UNKNOWN_TABLE
    if found and found.is_product and found.key in lineages:
        return lineages[found.key].as_input()
    if found and not found.is_product and (contract := contracts.get(found.key)):
        columns = (
            InputColumn(column.name, is_personal=column.name in contract.personal) for column in contract.properties
        )
        return InputTable(tuple(columns), hidden=(DELIVERY_COLUMN, LOADED_AT_COLUMN))
    return UNKNOWN_TABLE


def _lineage(sql: SqlFile, inputs: dict[str, FoundDataset | None], tables: dict[str, InputTable]) -> DatasetLineage:
    from lakezone.lineage.trace import trace  # sqlglot is slow to load

    query = trace(sql.text, sql.config.engine, tables)
    personal = {
        Origin(alias, column.name) for alias, table in tables.items() for column in table.columns if column.is_personal
    }
    has_sensitive_input = bool(personal) or any(found.data_class == "sensitive" for found in inputs.values() if found)
    columns = [
        OutputColumnFacts(
            name=column.name,
            sources=_source_facts(column, inputs),
            traced=column.is_traced,
            personal=(has_sensitive_input and not column.is_traced)
            or any(origin in personal and how != "counted" for origin, how in column.sources),
        )
        for column in query.columns
    ]
    claim = _claim(sql.config, columns)
    approved = claim.approved_among(columns) if claim and sql.config.data_class == "general" else set()
    return DatasetLineage(tables, has_sensitive_input, query, columns, claim, approved)


def _source_facts(column: TracedColumn, inputs: dict[str, FoundDataset | None]) -> list[ColumnSourceFacts]:
    sources = (
        ColumnSourceFacts(dataset=found.id, column=origin.column, how=how)
        for origin, how in column.sources
        if (found := inputs[origin.table])
    )
    return list(dict.fromkeys(sources))  # two inputs may be one dataset


def _claim(config: ProductDatasetConfig, columns: list[OutputColumnFacts]) -> DeidentificationFacts | None:
    if not (claim := config.deidentified):
        return None
    spellings = {column.name.lower(): column.name for column in columns}
    reasons = {spellings.get(name.lower(), name): reason for name, reason in claim.columns.items()}
    return DeidentificationFacts(reason=claim.reason, approved_by=claim.approved_by, columns=reasons)


def _claim_faults(sql: SqlFile, lineage: DatasetLineage) -> Iterator[Fault]:
    """Yields a fault for each entry of `deidentified.columns` that can't be one of the output's columns."""
    if not sql.config.deidentified or any(column.naming == "any" for column in lineage.query.columns):
        return
    names = [column.name for column in lineage.columns]
    for name in sql.config.deidentified.columns:
        if name.lower() not in map(str.lower, names):
            message = f"{quoted(name)} is not a column that {sql.config.sql} gives"
            yield Fault((*sql.config_path, "deidentified", "columns", name), message, suggestion(name, names))
