"""Oracle Database 19c or later."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lakezone.core.data_origin import DataOrigin
from lakezone.sources.databases import PasswordDatabaseSource

from .config import OracleSourceConfig
from .dialect import OracleDialect

if TYPE_CHECKING:
    from lakezone.components import IngestionRef
    from lakezone.sources.databases.resources import TableConnector


class OracleSource(PasswordDatabaseSource[OracleSourceConfig]):
    type = "oracle"
    title = "Oracle"
    config = OracleSourceConfig
    dialect = OracleDialect()
    scheme = "oracle"

    def table_origin(self, config: OracleSourceConfig, table: tuple[str, ...]) -> DataOrigin:
        return DataOrigin(table[-1], "/".join((f"oracle://{config.host}", *table)), "oracle_table")

    def access_step(self, config: OracleSourceConfig, tables: Sequence[str], identity: str) -> str:
        grants = self.dialect.grants(tables, self.dialect.quote(config.user.upper()))
        return f"Ask the owner of {config.host} to run this in service {config.database}: {grants}"

    def connector(self, config: OracleSourceConfig, ingestion: IngestionRef) -> TableConnector:
        from .resources import connector

        return connector(config, ingestion)


FEATURE = OracleSource()
