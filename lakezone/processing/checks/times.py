"""Builds the SQL that reads a date or a time exactly, and says why a text is none. `text` is an SQL expression."""

from collections.abc import Iterator

from lakezone.contracts.contract import FileFormat, Property, sql_type
from lakezone.contracts.text_forms import EPOCH_FORMATS, ISO_DATE, ISO_TIME, UTC_OFFSET, UTC_WORD, date_format
from lakezone.processing.database import if_matches_sql, literal

_MIDNIGHT = rf"[T ]00:00(:00(\.0+)?)?( ?(Z|{UTC_WORD}|\+00(:?00)?))?"  # as .NET and databases write a plain date
_PAST_MICROSECONDS = r"(:[0-9]{2}\.[0-9]{6})[0-9]+"
_LARGEST_MICROSECONDS = 2**62  # DuckDB fails on a number beyond its timestamps. The years are checked afterwards


def temporal_sql(text: str, column: Property, file_format: FileFormat, is_typed_in_file: bool) -> str:
    truncates = file_format.truncates_sub_microseconds
    if not column.format or is_typed_in_file:
        return _iso_sql(f"regexp_replace({text}, '{_PAST_MICROSECONDS}', '\\1')" if truncates else text, column)
    if column.format in EPOCH_FORMATS:
        return _epoch_sql(text, EPOCH_FORMATS[column.format], truncates)
    return _formatted_sql(text, column, column.format, truncates)


def why_no_time(text: str, column: Property, file_format: FileFormat) -> Iterator[tuple[str, str]]:
    """Yields conditions on a text that is no value of the column, each with the cause and its cure."""
    if column.kind != "date" and not file_format.truncates_sub_microseconds:
        has_more_digits = rf"regexp_matches({text}, '[0-9]\.[0-9]{{6}}0*[1-9]')"
        yield has_more_digits, "has digits past the microsecond: to cut them off, set subMicroseconds: truncate"
    if column.kind == "timestamp" and not column.format:
        cure = f"if it counts from 1970, set its format to one of {', '.join(EPOCH_FORMATS)}"
        yield rf"regexp_full_match({text}, '[0-9]{{9,}}(\.[0-9]+)?')", f"is a number: {cure}"
    if column.kind == "date" and not column.format:
        has_a_time = f"regexp_matches({text}, '^{ISO_DATE}[T ][0-9]') AND NOT regexp_matches({text}, '{_MIDNIGHT}$')"
        yield has_a_time, "has a time of day, which a date would lose: set logicalType: timestamp"


def _iso_sql(text: str, column: Property) -> str:
    if column.kind == "time":
        return if_matches_sql(text, ISO_TIME, f"TRY_CAST({text} AS TIME)")
    if column.kind == "date":
        plain = if_matches_sql(text, ISO_DATE, f"TRY_CAST({text} AS DATE)")
        return f"coalesce({plain}, {if_matches_sql(text, ISO_DATE + _MIDNIGHT, f'TRY_CAST({text}[:10] AS DATE)')})"
    regex = f"{ISO_DATE}[T ]{ISO_TIME}"
    without_offset = if_matches_sql(text, regex, _from_local_time_sql(f"TRY_CAST({text} AS TIMESTAMP)", column))
    # Most timestamps are in UTC, and reading those as instants would take many times as long.
    in_utc = f" ?(Z|{UTC_WORD}|[+]00(:?00)?)"
    local_part = f"regexp_replace({text}, '{in_utc}$', '')"
    with_seconds = rf"regexp_replace(regexp_replace({text}, ' ([+-])', '\1'), '^(.{{16}})([+-])', '\1:00\2')"
    with_offset = [
        if_matches_sql(text, regex + in_utc, f"TRY_CAST({local_part} AS TIMESTAMP)"),
        if_matches_sql(text, f"{regex} ?{UTC_OFFSET}", _in_utc_sql(f"TRY_CAST({with_seconds} AS TIMESTAMPTZ)")),
    ]
    ways = {None: [without_offset, *with_offset], True: with_offset, False: [without_offset]}[column.has_offset]
    if column.is_declared_as_date:  # so a day with no time is one of its values too
        ways.append(if_matches_sql(text, ISO_DATE, f"TRY_CAST({text} AS TIMESTAMP)"))
    return f"coalesce({', '.join(ways)})"


def _formatted_sql(text: str, column: Property, pattern: str, truncates: bool) -> str:
    declared, rewritten = date_format(pattern, column.kind), text
    for regex, replacement in declared.rewrites:
        rewritten = f"regexp_replace({rewritten}, {literal(regex)}, {literal(replacement)})"
    parsed = f"try_strptime({rewritten}, {literal(declared.strptime)})"
    value = _in_utc_sql(parsed) if "%z" in declared.strptime else _from_local_time_sql(parsed, column)
    return if_matches_sql(text, declared.regex if truncates else declared.exact_regex or declared.regex, value)


def _epoch_sql(text: str, microseconds_in_unit: int, truncates: bool) -> str:
    exact_digits = len(str(microseconds_in_unit)) - 1
    regex = rf"-?[0-9]{{1,18}}(\.{'[0-9]+' if truncates else f'[0-9]{{0,{exact_digits}}}0*'})?"
    # The point is moved in the text, since a decimal that wide is slow to parse.
    digits = f"split_part({text}, '.', 1) || rpad(split_part({text}, '.', 2), {exact_digits}, '0')"
    microseconds = f"TRY_CAST({digits} AS BIGINT)"
    is_in_range = f"{microseconds} BETWEEN -{_LARGEST_MICROSECONDS} AND {_LARGEST_MICROSECONDS}"
    return if_matches_sql(text, regex, f"CASE WHEN {is_in_range} THEN make_timestamp({microseconds}) END")


def _in_utc_sql(instant: str) -> str:
    """Turns a TIMESTAMPTZ into a TIMESTAMP in UTC."""
    return f"make_timestamp(epoch_us({instant}))"


def _from_local_time_sql(local_time: str, column: Property) -> str:
    """Moves a timestamp from the property's time zone to UTC. It is null in an hour that the zone's clocks skip."""
    if column.kind != "timestamp" or column.timezone == "UTC":
        return f"({local_time})::{sql_type(column)}"
    zone = literal(column.timezone)
    instant = f"timezone({zone}, {local_time})"
    return f"CASE WHEN timezone({zone}, {instant}) = {local_time} THEN {_in_utc_sql(instant)} END"
