"""MySQL or MariaDB, in Azure or anywhere else."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lakezone.core.data_origin import DataOrigin
from lakezone.sources.databases import PasswordDatabaseSource

from .config import MySqlSourceConfig
from .dialect import MySqlDialect

if TYPE_CHECKING:
    from lakezone.analysis.diff.settings.meaning import Meanings
    from lakezone.components import IngestionRef
    from lakezone.sources.databases.resources import TableConnector


class MySqlSource(PasswordDatabaseSource[MySqlSourceConfig]):
    type = "mysql"
    title = "MySQL"
    config = MySqlSourceConfig
    dialect = MySqlDialect()
    scheme = "mysql"
    endpoint_group = "mysqlServer"

    def server_id(self, config: MySqlSourceConfig) -> str | None:
        return config.server_id

    def table_origin(self, config: MySqlSourceConfig, table: tuple[str, ...]) -> DataOrigin:
        is_in_azure = config.host.endswith(".mysql.database.azure.com")
        name = "/".join((f"mysql://{config.host}", config.database, *table))
        return DataOrigin(table[-1], name, "azure_mysql_table" if is_in_azure else "mysql_table")

    def connector(self, config: MySqlSourceConfig, ingestion: IngestionRef) -> TableConnector:
        from .resources import connector

        return connector(config, ingestion)

    def meanings(self) -> Meanings:
        from .meanings import MEANINGS

        return {**super().meanings(), **MEANINGS}


FEATURE = MySqlSource()
