"""SQL Server, or an Azure SQL Managed Instance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lakezone.core.data_origin import DataOrigin
from lakezone.sources.databases import PasswordDatabaseSource, TransactSql

from .config import SqlServerSourceConfig

if TYPE_CHECKING:
    from lakezone.analysis.diff.settings.meaning import Meanings
    from lakezone.components import IngestionRef
    from lakezone.sources.databases.resources import TableConnector


class SqlServerSource(PasswordDatabaseSource[SqlServerSourceConfig]):
    type = "sql_server"
    title = "SQL Server"
    config = SqlServerSourceConfig
    dialect = TransactSql()
    scheme = "mssql"
    endpoint_group = "managedInstance"

    def server_id(self, config: SqlServerSourceConfig) -> str | None:
        return config.server_id

    def table_origin(self, config: SqlServerSourceConfig, table: tuple[str, ...]) -> DataOrigin:
        if config.host.endswith(".database.windows.net"):
            return DataOrigin(
                table[-1], "/".join((f"mssql://{config.host}", config.database, *table)), "azure_sql_mi_table"
            )
        address = f"mssql://{config.host}/MSSQLSERVER"  # the default instance
        return DataOrigin(table[-1], "/".join((address, config.database, *table)), "mssql_table")

    def connector(self, config: SqlServerSourceConfig, ingestion: IngestionRef) -> TableConnector:
        from .resources import connector

        return connector(config, ingestion)

    def meanings(self) -> Meanings:
        from .meanings import MEANINGS

        return {**super().meanings(), **MEANINGS}


FEATURE = SqlServerSource()
