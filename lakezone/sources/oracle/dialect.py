"""Oracle's dialect."""

from collections.abc import Iterator

from lakezone.contracts.contract import TEMPORAL_KINDS, Property
from lakezone.sources.databases import QueryDialect

_ISO_8601 = """YYYY-MM-DD"T"HH24:MI:SS"""


class OracleDialect(QueryDialect):
    table_form = "SCHEMA.TABLE"

    def name_length(self, name: str) -> int:
        return len(name.encode())

    def name_faults(self, name: str) -> Iterator[str]:
        yield from super().name_faults(name)
        if '"' in name:
            yield "holds a double quote, which no name in Oracle can"

    def value(self, column: str, wanted: Property) -> str:
        if wanted.kind in ("integer", "decimal"):  # the connector gives a NUMBER more digits than Parquet holds
            return f"TO_CHAR({column}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')"
        if wanted.kind == "boolean":  # a number, a letter or a BOOLEAN
            return f"TO_CHAR({column})"
        if wanted.kind == "float":
            return f"CAST({column} AS BINARY_DOUBLE)"
        if wanted.kind in TEMPORAL_KINDS or wanted.is_converted_to_text:
            # JSON has ISO 8601, with an offset if the column has one. No format of TO_CHAR suits every type of time.
            return f"JSON_VALUE(JSON_ARRAY({column}), '$[0]')"
        return column

    def time_literal(self, is_instant: bool) -> str:
        literal = f"TO_TIMESTAMP('{{}}', '{_ISO_8601}')"
        return f"FROM_TZ({literal}, '+00:00')" if is_instant else f"TO_DATE('{{}}', '{_ISO_8601}')"
