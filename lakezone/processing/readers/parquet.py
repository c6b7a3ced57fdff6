"""Reads Parquet. Its values are checked as text, like those of any other file, so that a cast can't round them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from pyarrow import ArrowException, ArrowInvalid, ArrowNotImplementedError, parquet

from lakezone.contracts.contract import JSON_KINDS, TEMPORAL_KINDS, Contract, Property
from lakezone.processing.database import (
    Database,
    identifier,
    literal,
    parquet_columns,
    query_integer,
    read_parquet_sql,
)
from lakezone.processing.errors import UnreadableFileError

from .columns import column_positions, column_set
from .limits import MAX_UNPACKED_BYTES, MIB
from .parquet_inexact import InexactColumn, InexactType, find_inexact_columns, loses_digits, write_exact_text
from .rows import FileRows, pick_lines

MAX_ROWS = 200_000_000  # a limit on bytes is not enough, since a few bytes can describe any number of equal rows


def read_parquet_rows(database: Database, file: Path, contract: Contract, scratch: Path) -> FileRows:
    """Returns a query that gives a Parquet file's values as text, with every digit kept."""
    cursor = database.cursor()  # for `originals`, which runs while `database` is busy
    column_types = parquet_columns(database, file)
    row_count = _count_rows_within_limits(database, file)
    all_names = list(column_types)
    names = {index: all_names[position] for index, position in column_positions(all_names, contract).items()}
    properties = {name: contract.properties[index] for index, name in names.items()}  # by their names in the file
    _check_pages(database, file)

    inexact_columns = find_inexact_columns(database, file)
    with _arrow_errors_as_damage():
        _refuse_nested_inexact_values(file, inexact_columns, properties)
        inexact_columns = [column for column in inexact_columns if not column.is_nested]
        source = _source_with_exact_text(file, inexact_columns, scratch)
    for column in inexact_columns:
        if column.type is InexactType.DECIMAL:  # DuckDB takes it for a DOUBLE
            column_types[column.name] = "DECIMAL(76)"
    texts = {name: _text_sql(name, column_types[name], wanted) for name, wanted in properties.items()}
    for column in inexact_columns:
        if column.type is InexactType.INT96 and column.name in properties:
            texts[column.name] += _int96_offset_sql(properties[column.name])

    values = ""
    for index in range(len(contract.properties)):
        text = texts[names[index]] if index in names else "NULL::VARCHAR"
        values += f", {text} AS v{index}"
    faults = [
        _not_text_fault_sql(name, texts[name], wanted)
        for name, wanted in properties.items()
        if column_types[name] == "BLOB"
    ]
    fault = f"coalesce({', '.join([*faults, 'NULL::VARCHAR'])})"

    def originals(indexes: Iterable[int]) -> Iterator[tuple[int, str]]:
        texts_file = scratch / "texts.jsonl"
        try:
            cursor.execute(f"COPY (FROM {source}) TO {literal(texts_file)} (FORMAT json)")
        except duckdb.Error:  # the damage is in an ignored column, since the others have been read once already
            used_columns = ", ".join(map(identifier, properties))
            cursor.execute(f"COPY (SELECT {used_columns} FROM {source}) TO {literal(texts_file)} (FORMAT json)")
        with texts_file.open("rb") as stream:
            for index, line in pick_lines(stream, indexes):
                yield index + 1, line.decode().rstrip("\n")

    typed_in_file = (index for index, name in names.items() if _is_typed(column_types[name], properties[name]))
    return FileRows(
        f"SELECT {fault} AS fault{values} FROM {source}",
        originals,
        row_count,
        "application/vnd.apache.parquet",
        typed_in_file=frozenset(typed_in_file),
        place_unit="row",
        ignored_columns=tuple(name for name in column_types if name not in properties),
        column_set=column_set(all_names, contract),
    )


def _count_rows_within_limits(database: Database, file: Path) -> int:
    path = literal(file)
    size = query_integer(database, f"SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata({path})")
    row_count = query_integer(database, f"SELECT num_rows FROM parquet_file_metadata({path})")
    if size > MAX_UNPACKED_BYTES or row_count > MAX_ROWS:
        raise UnreadableFileError(
            f"it unpacks past the size limit of {MAX_UNPACKED_BYTES // MIB:,} MiB or {MAX_ROWS:,} rows"
        )
    return row_count


def _check_pages(database: Database, file: Path) -> None:
    """Refuses a file with an unsupported codec, or with a page that fails its checksum.

    DuckDB would report a codec that it lacks as damage, and it looks at no page's checksum.
    """
    query = f"SELECT compression FROM parquet_metadata({literal(file)}) WHERE compression IN ('LZ4', 'LZO') LIMIT 1"
    if unsupported := database.execute(query).fetchall():
        codec = unsupported[0][0]
        raise UnreadableFileError(
            f"it is compressed with {codec}, which is not supported: use Snappy, Zstandard or gzip"
        )
    try:
        with parquet.ParquetFile(file, page_checksum_verification=True) as reader:
            for _ in reader.iter_batches():
                pass  # reading a page verifies it
    except (ArrowException, OSError, UnicodeError) as error:  # any other fault is left for DuckDB to judge
        if "checksum verification failed" in str(error):
            raise UnreadableFileError("the file is damaged: a checksum does not match") from None


@contextmanager
def _arrow_errors_as_damage() -> Iterator[None]:
    try:
        yield
    except (ArrowInvalid, ArrowNotImplementedError, OSError) as error:
        if getattr(error, "errno", None):  # a fault of this machine, such as a full disk, and not of the file
            raise
        raise UnreadableFileError("the file is damaged or cut short") from None


def _refuse_nested_inexact_values(file: Path, columns: list[InexactColumn], properties: dict[str, Property]) -> None:
    """Refuses a value inside a list or struct that would lose digits. Only a whole column can be replaced by text."""
    for column in columns:
        if column.is_nested and column.name in properties and loses_digits(file, column):
            raise UnreadableFileError(
                f"the column {properties[column.name].source!r} nests {column.type}: send that as text"
            )


def _source_with_exact_text(file: Path, columns: list[InexactColumn], scratch: Path) -> str:
    """Returns SQL for the file as a table, in which these columns are replaced by the text that Arrow reads."""
    if not columns:
        return read_parquet_sql(file)
    joins = ""
    replacements: list[str] = []
    for column in columns:
        text_file = scratch / f"text-{column.leaf_index}.parquet"
        write_exact_text(file, column, text_file)
        alias = f"exact{column.leaf_index}"
        joins += f" POSITIONAL JOIN {read_parquet_sql(text_file)} AS {alias}"
        replacements.append(f"{alias}.text AS {identifier(column.name)}")
    return f"(SELECT file.* REPLACE ({', '.join(replacements)}) FROM {read_parquet_sql(file)} AS file{joins})"


def _int96_offset_sql(wanted: Property) -> str:
    """Returns SQL that appends +00 to an INT96 timestamp's text, if the contract says that it is in UTC.

    The type itself does not say whether it holds UTC, as from Spark, or a local clock's time, as from Impala.
    """
    if wanted.kind != "timestamp":
        return ""
    if wanted.has_offset is None and wanted.timezone != "UTC":
        raise UnreadableFileError(
            f"the column {wanted.source!r} is an INT96 timestamp, which may be in UTC or in {wanted.timezone}: in its "
            "logicalTypeOptions, set timezone to true for UTC, which Spark writes, or to false"
        )
    return " || '+00'" if wanted.has_offset else ""


def _not_text_fault_sql(name: str, text: str, wanted: Property) -> str:
    reason = literal(f"{wanted.name}: holds bytes that are not UTF-8 text")
    return f"CASE WHEN {identifier(name)} NOTNULL AND {text} ISNULL THEN {reason} END"


def _is_typed(column_type: str, wanted: Property) -> bool:
    """Says whether the file gives a column a type of its own, so that the contract's declared formats don't apply.

    A date that is stored as the integer 20270131 still needs its declared format.
    """
    if column_type in ("VARCHAR", "BLOB"):
        return False
    return wanted.kind not in TEMPORAL_KINDS or column_type.startswith(("DATE", "TIME"))


def _text_sql(name: str, column_type: str, wanted: Property) -> str:
    """Returns SQL that writes a column's values as the text that the checks for `wanted` expect."""
    column = identifier(name)
    text = f"{column}::VARCHAR"
    is_nested = column_type.endswith(("]", ")")) and not column_type.startswith(("DECIMAL(", "ENUM("))
    if is_nested:
        if wanted.kind not in JSON_KINDS:
            raise UnreadableFileError(f"the column {wanted.source!r} is nested, and the contract says {wanted.kind}")
        return f"to_json({column})::VARCHAR"
    if column_type == "BLOB":
        return f"TRY(decode({column}))"
    if wanted.kind == "date" and column_type.startswith("TIMESTAMP"):
        return rf"regexp_replace({text}, ' 00:00:00(\+00)?$', '')"
    if wanted.kind == "timestamp" and column_type == "DATE":
        return f"{text} || ' 00:00:00'"
    if column_type.startswith("DECIMAL("):  # if the type has no room for a whole part, DuckDB writes .50 for 0.50
        text = rf"regexp_replace({text}, '^(-?)\.', '\10.')"
    if column_type in ("FLOAT", "DOUBLE") and wanted.kind in ("integer", "decimal", "float"):
        text = _float_text_sql(column, column_type, wanted)
    if wanted.kind == "integer" and column_type != "VARCHAR":
        return rf"regexp_replace({text}, '\.0+$', '')"
    return text


def _float_text_sql(column: str, column_type: str, wanted: Property) -> str:
    """Returns SQL for the shortest text that gives the same float.

    A large whole number is written out in full, since its shortest text would be padded with zeros.
    """
    text = f"{column}::VARCHAR"
    if_whole = f"WHEN abs({column}) >= 1e7 AND {column} = trunc({column}) THEN printf('%.0f', {column}::DOUBLE)"
    if_fraction = ""
    if wanted.kind != "float":
        without_exponent = f"TRY_CAST({text} AS DECIMAL(38,18))::VARCHAR"  # 0.0000001 for 1e-07
        if_fraction = f"WHEN TRY_CAST({without_exponent} AS {column_type}) = {column} THEN {without_exponent}"
    return f"CASE {if_whole} {if_fraction} ELSE {text} END"
