"""The dialect of MySQL and MariaDB."""

from lakezone.contracts.contract import JSON_KINDS, TEMPORAL_KINDS, Property
from lakezone.sources.databases import QueryDialect

_EPOCH = "CAST('1970-01-01' AS DATETIME(6))"


class MySqlDialect(QueryDialect):
    """A TIMESTAMP is shown in the session's zone, which the connector can't set. So it goes by way of Unix time."""

    table_form = "table"
    quotes = ("`", "`")
    longest_name = 64
    instant_margin = 60  # it is compared on the session's clock, which may repeat an hour

    def value(self, column: str, wanted: Property) -> str:
        if wanted.kind == "timestamp" and wanted.has_offset:
            in_utc = f"{_EPOCH} + INTERVAL (UNIX_TIMESTAMP({column}) * 1000000) MICROSECOND"
            # A zero date stays as it is, so that its row is rejected, and is not given the year 1970.
            return f"CONCAT(IF(YEAR({column}) = 0, {column}, {in_utc}), 'Z')"
        if wanted.kind in ("decimal", *TEMPORAL_KINDS, *JSON_KINDS) or wanted.is_converted_to_text:
            return f"CAST({column} AS CHAR)"
        return column

    def time_literal(self, is_instant: bool) -> str:
        literal = "CAST('{}' AS DATETIME)"
        return f"FROM_UNIXTIME(TIMESTAMPDIFF(SECOND, {_EPOCH}, {literal}))" if is_instant else literal
