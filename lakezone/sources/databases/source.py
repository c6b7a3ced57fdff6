"""The base classes of a source whose tables Data Factory queries."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, TypeVar

from lakezone.config.source_checks import SourceLocation
from lakezone.config.sources import ChangesConfig, DatasetConfig
from lakezone.contracts.contract import Contract
from lakezone.core.data_origin import DataOrigin
from lakezone.core.facts import SourceFacts
from lakezone.core.naming import digest
from lakezone.core.problems import Fault, KeyPath
from lakezone.core.resource_id import ResourceId
from lakezone.core.source_folders import SourceFolder
from lakezone.features import Source
from lakezone.model.estate import ZoneModel
from lakezone.model.ingestion import IntegrationOutline
from lakezone.model.needs import FactoryEndpoint, Needs, combined

from . import checks, model
from .config import DatabaseConfig, PasswordDatabaseConfig, TableKeys, TableSourceConfig
from .dialect import QueryDialect
from .query import table_sql
from .table_names import name_parts
from .watermarks import watermark_column

if TYPE_CHECKING:
    from lakezone.analysis.diff.settings.meaning import Meanings
    from lakezone.analysis.extension import Analysis
    from lakezone.components import IngestionRef

    from .resources import TableConnector

TableConfigT = TypeVar("TableConfigT", bound=TableSourceConfig)
DatabaseConfigT = TypeVar("DatabaseConfigT", bound=DatabaseConfig)
PasswordConfigT = TypeVar("PasswordConfigT", bound=PasswordDatabaseConfig)


class TableSource(Source[TableConfigT]):
    """Gives an integration two pipelines that copy all its tables into raw, and a trigger for each schedule."""

    brings_files = False
    dataset_keys = TableKeys
    path_key = "table"

    dialect: ClassVar[QueryDialect]

    has_secret: ClassVar[bool] = True
    """False if the source signs in with the integration's identity."""

    @abstractmethod
    def connector(self, config: TableConfigT, ingestion: IngestionRef) -> TableConnector:
        """Says how Data Factory signs in to the source, and how it runs a query there."""

    @abstractmethod
    def describe(self, config: TableConfigT) -> SourceFacts: ...

    @abstractmethod
    def table_origin(self, config: TableConfigT, table: tuple[str, ...]) -> DataOrigin:
        """Names a table for a catalogue, given the parts of its name."""

    @abstractmethod
    def access_step(self, config: TableConfigT, tables: Sequence[str], identity: str) -> str:
        """Says what the source's owner must do so that the integration may read the tables, whose names are quoted."""

    def origin(self, config: TableConfigT, dataset: DatasetConfig) -> DataOrigin | None:
        table = model.keys_in(dataset).table
        return self.table_origin(config, name_parts(table)) if table else None

    def copied_folder(self, source: SourceFacts, path: str) -> SourceFolder:
        """Takes the source to ignore letter case, since it can't be asked."""
        return SourceFolder(_address(source).casefold(), name_parts(path.casefold()) if path else ())

    def check(self, config: TableConfigT, location: SourceLocation) -> Iterator[Fault]:
        for name in location.integration.datasets:
            yield from checks.dataset_faults(location, name, self.dialect)
        yield from checks.queue_faults(location, config.tables_at_once)

    def check_contract(self, dataset: DatasetConfig, contract: Contract, path: KeyPath) -> Iterator[Fault]:
        return checks.contract_faults(path, dataset, contract, self.dialect)

    def changes(self, dataset: DatasetConfig, contract: Contract) -> ChangesConfig | None:
        """The later delivery wins, since each is stamped with the time of its query.

        The watermark can't decide that. It goes back when the clocks do, or when the database is restored.
        """
        return (dataset.changes or ChangesConfig()) if self.watermark(dataset, contract) else None

    def watermark(self, dataset: DatasetConfig, contract: Contract) -> str | None:
        column = watermark_column(dataset, contract) if isinstance(dataset, TableKeys) else None
        return column.name if column else None

    def needs(self, config: TableConfigT, integration: IntegrationOutline) -> Needs:
        names = filter(None, (model.keys_in(dataset.config).table for dataset in integration.datasets))
        tables = sorted({table_sql(name, self.dialect) for name in names})
        steps = [self.access_step(config, tables, integration.identity.azure_name)] if tables else []
        if config.runtime == "self_hosted":
            steps.append(
                f"Install 64-bit Java and the Visual C++ 2010 runtime on each machine of the self-hosted runtime of "
                f"zone {integration.zone}, which writes the tables of {integration.name} as Parquet."
            )
        return Needs(
            secret=self.has_secret,
            self_hosted_runtime=config.runtime == "self_hosted",
            factory_objects=model.table_objects(integration.name, integration.datasets),
            manual_steps=tuple(steps),
        )

    def check_zone(self, zone: ZoneModel) -> Iterator[Fault]:
        for owner in zone.owners:
            job = zone.job_of(owner)
            if not job or not any(use.source is self for use in owner.sources):
                continue
            size = len(json.dumps(model.table_entries(job.validated, self.dialect, address="")))
            if size > model.MAX_TABLE_LIST_BYTES:
                message = f"their queries take {size:,} bytes, and a pipeline holds {model.MAX_TABLE_LIST_BYTES:,}"
                fix = "move some to a second integration with the same source, or leave columns out of the contract"
                yield Fault((*owner.config_path, "datasets"), message, fix)

    def build_pipelines(self, config: TableConfigT, ingestion: IngestionRef) -> None:
        from .resources import build_table_copies

        address = _address(self.describe(config))
        tables = model.table_entries(ingestion.validated, self.dialect, address)
        build_table_copies(self.connector(config, ingestion), tables, config.tables_at_once, ingestion)

    def analysis(self) -> Analysis:
        from .analysis import ANALYSIS

        return ANALYSIS

    def meanings(self) -> Meanings:
        from .meanings import MEANINGS

        return MEANINGS


class DatabaseSource(TableSource[DatabaseConfigT]):
    """A database on a server, which a private endpoint can reach if the server is one of Azure's."""

    scheme: ClassVar[str]
    """What a catalogue starts the server's address with. Two types of source for one kind of server share it."""

    endpoint_group: ClassVar[str] = ""
    """The group id of a private endpoint to the resource that `server_id` names."""

    def server_id(self, config: DatabaseConfigT) -> str | None:
        """Returns the server's resource id, if the config has one."""
        return None

    def describe(self, config: DatabaseConfigT) -> SourceFacts:
        return SourceFacts(
            type=self.type, url=f"{self.scheme}://{config.host}:{config.port_in_use}", store=config.database
        )

    def check(self, config: DatabaseConfigT, location: SourceLocation) -> Iterator[Fault]:
        yield from super().check(config, location)
        server_id, path = self.server_id(config), location.path("source", "server_id")
        if server_id and config.runtime == "self_hosted":
            message = "does not apply: the self-hosted runtime reaches the server through your own network"
            yield Fault(path, message, "remove one of them", related=(location.path("source", "runtime"),))
        elif server_id and ResourceId(server_id).name.lower() != config.host.partition(".")[0]:
            message = f"is not the id of {config.host}, which `host` names"
            yield Fault(path, message, "correct one of them", related=(location.path("source", "host"),))

    def needs(self, config: DatabaseConfigT, integration: IntegrationOutline) -> Needs:
        needs = super().needs(config, integration)
        if not (server_id := self.server_id(config)):
            return needs
        endpoint = FactoryEndpoint(f"source-{digest(server_id.lower())}", self.endpoint_group, outside_id=server_id)
        return combined([needs, Needs(factory_endpoints=(endpoint,))])


class PasswordDatabaseSource(DatabaseSource[PasswordConfigT]):
    """A database that is read as one of its own users."""

    def access_step(self, config: PasswordConfigT, tables: Sequence[str], identity: str) -> str:
        grants = self.dialect.grants(tables, self.dialect.quote(config.user))
        return f"Ask the owner of {config.host} to run this in database {config.database}: {grants}"


def _address(source: SourceFacts) -> str:
    return "/".join(filter(None, (source.url, source.store)))
