"""Works out an owner's lineage: the path of each of its datasets, and of their columns.

It holds names, types and labels. Nothing here may take a row's value, a secret or any text of a query.
"""

from collections.abc import Iterable, Mapping

from lakezone.azure.data_map import ANY_DATASET
from lakezone.azure.lineage_graph import Asset, Column, LineageGraph, OwnedTable, Step, StepInput
from lakezone.config.product_columns import DatasetLineage
from lakezone.contracts.contract import DELIVERY_COLUMN, LOADED_AT_COLUMN
from lakezone.core.data_origin import DataOrigin
from lakezone.core.facts import InputFacts, ProducedDatasetFacts
from lakezone.core.layers import LAYER_ACCOUNT, AccountKind, Layer, dataset_folder
from lakezone.core.privacy_facts import GeneralCopyFacts
from lakezone.core.store_origins import lake_origin
from lakezone.model.estate import ZoneModel
from lakezone.model.ingestion import DatasetModel
from lakezone.model.jobs import ValidatedDataset
from lakezone.model.owners import OwnerModel

_ADDED_COLUMNS = (Column(DELIVERY_COLUMN, "VARCHAR", False), Column(LOADED_AT_COLUMN, "TIMESTAMP", False))
_UNKNOWN_TYPE = "unknown"  # of a product's column, which only running its SQL tells


def lineage_prefix(zone: ZoneModel, owner: OwnerModel) -> str:
    """Starts the qualified names of an owner's own entities. No two stacks have a storage account of one name."""
    return f"lakezone://{_account_name(zone, 'refined')}/{owner.kind}/{owner.name}/"


def owner_lineage(zone: ZoneModel, owner: OwnerModel, zones: Mapping[str, ZoneModel]) -> LineageGraph:
    """Returns the owner's tables and steps. A retired owner and a workspace have none."""
    builder, job = _GraphBuilder(zone, owner), zone.job_of(owner)
    validated = {dataset.dataset.name: dataset for dataset in job.validated} if job else {}
    for dataset in owner.datasets:
        builder.add_arriving(dataset, validated.get(dataset.name))
    if job:
        for produced in job.produced:
            builder.add_produced(produced, job.lineages[produced.name], zones)
    return LineageGraph(tuple(builder.tables), tuple(builder.steps))


class _GraphBuilder:
    def __init__(self, zone: ZoneModel, owner: OwnerModel) -> None:
        self._zone, self._owner = zone, owner
        self.tables: list[OwnedTable] = []
        self.steps: list[Step] = []

    def add_arriving(self, dataset: DatasetModel, validated: ValidatedDataset | None) -> None:
        """Adds an integration's dataset: from its sources to where it lands, and with a contract on to enriched."""
        zone, owner = self._zone, self._owner
        properties = validated.contract.properties if validated else ()
        types, personal = (validated.columns, validated.personal) if validated else ({}, ())
        delivered = [Column(column.source, types[column.name], column.name in personal) for column in properties]

        uses = (use.source.origin_in_zone(use.config, dataset, owner.name, zone.site.names) for use in owner.sources)
        sources = [_asset(origin) for origin in uses if origin]
        for layer in dict.fromkeys((owner.landing_layer, owner.deliveries.layer)):  # two for a write-once stream
            folder = _folder(zone, layer, dataset.folder, owner.layer(layer).container)
            inputs = [_copy_of(source, delivered) for source in sources]
            self._add(dataset.name, layer, "Delivers the data as it is.", inputs, folder, delivered)
            sources = [folder]

        if validated:
            columns = [Column(column.name, types[column.name], column.name in personal) for column in properties]
            renamed = StepInput(sources[0], tuple((column.source, column.name) for column in properties))
            enriched = _folder(zone, "enriched", dataset.folder)
            description = "Checks each delivery against the data contract, and applies its good rows."
            self._add(dataset.name, "enriched", description, [renamed], enriched, [*columns, *_ADDED_COLUMNS])
            if validated.general_copy:
                self._add_general_copy(dataset.name, validated.general_copy, enriched)

    def _add_general_copy(self, dataset: str, copy: GeneralCopyFacts, table: Asset) -> None:
        written = copy.written_columns
        columns = [Column(column.name, column.type, column.passes_on_personal_data) for column in written]
        source = StepInput(table, tuple((column.name, column.name) for column in written if column.source_kind))
        folder = _folder(self._zone, "enriched", dataset_folder(self._owner.name, "general", dataset))
        description = "Copies the approved columns, each kept, pseudonymised or coarsened."
        self._add(dataset, "general", description, [source], folder, columns)

    def add_produced(
        self, dataset: ProducedDatasetFacts, lineage: DatasetLineage, zones: Mapping[str, ZoneModel]
    ) -> None:
        """Adds a product's dataset: from its inputs to curated, and on to the warehouse if it is loaded there."""
        zone, product = self._zone, self._owner.name
        # An expression with no alias is named by its own text, which may hold a literal.
        named = [column for column in lineage.as_input().columns if column.naming == "named"]
        columns = [Column(column.name, _UNKNOWN_TYPE, column.is_personal) for column in named]
        inputs = [
            StepInput(
                _folder(zones[read.zone], read.layer, dataset_folder(read.owner, read.data_class, read.dataset)),
                _traced_mappings(lineage, read),
            )
            for read in dataset.inputs
        ]
        curated = _folder(zone, "curated", dataset_folder(product, dataset.data_class, dataset.name))
        self._add(dataset.name, "curated", "Runs the product's SQL.", inputs, curated, columns)

        for use in zone.services if dataset.warehouse else ():
            if table := use.service.warehouse_table(use.config, zone.site.names, product, dataset.name):
                description = "Loads the curated table into the warehouse."
                self._add(dataset.name, "warehouse", description, [_copy_of(curated, columns)], _asset(table), columns)

    def _add(
        self, dataset: str, stage: str, description: str, inputs: list[StepInput], asset: Asset, columns: list[Column]
    ) -> None:
        """Adds a table, and the step that makes it from other tables."""
        self.tables.append(OwnedTable(asset, tuple({column.name: column for column in columns}.values())))
        mappings: dict[Asset, tuple[tuple[str, str], ...]] = {}  # a query may read one table under two names
        for source in inputs:
            mappings[source.asset] = tuple(dict.fromkeys((*mappings.get(source.asset, ()), *source.mappings)))
        if mappings:
            name = f"{self._owner.name}/{dataset} to {stage}"
            merged = tuple(StepInput(*item) for item in mappings.items())
            self.steps.append(
                Step(f"{dataset}/{stage}", name, f"{description} Owner: {self._owner.contact}", merged, asset)
            )


def _traced_mappings(lineage: DatasetLineage, read: InputFacts) -> tuple[tuple[str, str], ...]:
    """Returns the pairs of a column of one input and an output column that is made from it, where both have names."""
    table = lineage.inputs[read.alias]
    names = {*(column.name for column in table.columns if column.naming == "named"), *table.hidden}
    return tuple(
        (origin.column, column.name)
        for column in lineage.query.columns
        for origin, _ in column.sources
        if column.naming == "named" and origin.table == read.alias and origin.column in names
    )


def _copy_of(asset: Asset, columns: Iterable[Column]) -> StepInput:
    return StepInput(asset, tuple((column.name, column.name) for column in columns))


def _folder(zone: ZoneModel, layer: Layer, path: str, container: str | None = None) -> Asset:
    return _asset(lake_origin(_account_name(zone, LAYER_ACCOUNT[layer]), container or layer, path))


def _account_name(zone: ZoneModel, kind: AccountKind) -> str:
    return next(account.name for account in zone.accounts if account.kind == kind)


def _asset(origin: DataOrigin) -> Asset:
    return Asset(origin.type_name or ANY_DATASET, origin.qualified_name, origin.name)
