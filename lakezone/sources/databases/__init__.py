"""What every source shares whose tables Data Factory queries: its keys, its checks, its queries and its pipelines.

A database subclasses `DatabaseSource`, or `PasswordDatabaseSource` if it has a user, and supplies a dialect and a
connector. A source that has tables and is no database server subclasses `TableSource`.
"""

from .config import DatabaseConfig, PasswordDatabaseConfig, TableSourceConfig
from .dialect import QueryDialect
from .source import DatabaseSource, PasswordDatabaseSource, TableSource
from .transact_sql import TransactSql

__all__ = [
    "DatabaseConfig",
    "DatabaseSource",
    "PasswordDatabaseConfig",
    "PasswordDatabaseSource",
    "QueryDialect",
    "TableSource",
    "TableSourceConfig",
    "TransactSql",
]
