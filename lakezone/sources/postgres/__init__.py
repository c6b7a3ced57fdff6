"""PostgreSQL 12 or later, in Azure or anywhere else."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lakezone.core.data_origin import DataOrigin
from lakezone.sources.databases import PasswordDatabaseSource

from .config import PostgresSourceConfig
from .dialect import PostgresDialect

if TYPE_CHECKING:
    from lakezone.analysis.diff.settings.meaning import Meanings
    from lakezone.components import IngestionRef
    from lakezone.sources.databases.resources import TableConnector


class PostgresSource(PasswordDatabaseSource[PostgresSourceConfig]):
    type = "postgres"
    title = "PostgreSQL"
    config = PostgresSourceConfig
    dialect = PostgresDialect()
    scheme = "postgresql"
    endpoint_group = "postgresqlServer"

    def server_id(self, config: PostgresSourceConfig) -> str | None:
        return config.server_id

    def table_origin(self, config: PostgresSourceConfig, table: tuple[str, ...]) -> DataOrigin:
        if config.host.endswith(".postgres.database.azure.com"):
            name = "/".join((f"postgresql://{config.host}", config.database, *table))
            return DataOrigin(table[-1], name, "azure_postgresql_table")
        database = f"postgresql://servers/{config.host}:{config.port_in_use}/dbs/{config.database}"
        return DataOrigin(table[-1], f"{database}/schemas/{table[0]}/tables/{table[-1]}", "postgresql_table")

    def access_step(self, config: PostgresSourceConfig, tables: Sequence[str], identity: str) -> str:
        grants = self.dialect.grants(tables, self.dialect.quote(config.user))
        return (
            f"Ask the owner of {config.host} to give {config.user} USAGE on the tables' schemas, "
            f"and to run this in database {config.database}: {grants}"
        )

    def connector(self, config: PostgresSourceConfig, ingestion: IngestionRef) -> TableConnector:
        from .resources import connector

        return connector(config, ingestion)

    def meanings(self) -> Meanings:
        from .meanings import MEANINGS

        return {**super().meanings(), **MEANINGS}


FEATURE = PostgresSource()
