"""The dialect that SQL Server and Azure SQL share."""

from lakezone.contracts.contract import TEMPORAL_KINDS, Property

from .dialect import QueryDialect


class TransactSql(QueryDialect):
    quotes = ("[", "]")

    def value(self, column: str, wanted: Property) -> str:
        if wanted.kind == "decimal":
            return f"CONVERT(varchar(50), {column}, 2)"  # without style 2, `money` is rounded to cents
        if wanted.kind in TEMPORAL_KINDS:
            return f"CONVERT(varchar(40), {column}, 126)"  # ISO 8601
        return _any_type_as_text(column) if wanted.is_converted_to_text else column

    def time_literal(self, is_instant: bool) -> str:
        return "CAST('{}+00:00' AS datetimeoffset)" if is_instant else "CAST('{}' AS datetime2)"


def _any_type_as_text(column: str) -> str:
    """No one style is exact for every type, and SQL can't ask the type of every column. So it goes by the text.

    Style 126 is for dates and times, 3 has all 17 digits of a float, and 2 has all four decimals of `money`. Text and
    the other numbers are the same in each.
    """
    as_time, as_float, as_other = (f"CONVERT(nvarchar(max), {column}, {style})" for style in (126, 3, 2))
    return (
        f"CASE WHEN {as_time} LIKE '%[0-9][-:][0-9]%' THEN {as_time} "
        f"WHEN {as_float} LIKE '%e[-+]%' THEN {as_float} ELSE {as_other} END"
    )
