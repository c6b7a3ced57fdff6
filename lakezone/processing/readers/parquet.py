"""Reads Parquet, and ORC and Avro once they are copied to Parquet."""

import re
from dataclasses import replace
from pathlib import Path

from lakezone.contracts.contract import JSON_KINDS, Contract
from lakezone.processing.database import Database, literal, query_integer, read_parquet_sql
from lakezone.processing.errors import UnreadableFileError

from .columns import column_positions, column_set
from .file_kinds import AVRO, ORC, PARQUET, FileKind
from .parquet_columns import FileColumn, file_columns
from .parquet_inexact import InexactColumn, InexactType, find_inexact_columns, loses_digits
from .parquet_originals import OriginalRows
from .parquet_pages import needs_arrow, verify_checksums
from .parquet_text import int96_offset_sql, is_typed, needs_no_parsing, not_text_fault_sql, text_sql
from .rows import FileRows
from .separate_process import call_separately
from .typed_limits import refuse_past_limits

_CONTENT_TYPES = {PARQUET: "application/vnd.apache.parquet", ORC: "application/x-orc", AVRO: "application/avro"}
_COPIERS = {
    PARQUET: "arrow_to_parquet.copy_parquet",
    ORC: "arrow_to_parquet.copy_orc",
    AVRO: "avro_to_parquet.copy_avro",
}


def read_typed_file(kind: FileKind, database: Database, file: Path, contract: Contract, scratch: Path) -> FileRows:
    """Returns a query that gives the values of a Parquet, ORC or Avro file, with every digit kept."""
    if kind == PARQUET:
        _refuse_impossible_times(database, file, contract)  # first, since its statistics may hold one
        _check_size(database, file)
    file = as_plain_parquet(kind, database, file, scratch / "copy.parquet")
    if kind != PARQUET:
        _refuse_impossible_times(database, file, contract)
    columns = file_columns(database, file, contract)
    names = [column.name for column in columns]
    used = {index: columns[position] for index, position in column_positions(names, contract).items()}
    exact = _write_exact_texts(database, file, used, contract, scratch)
    source = f"{read_parquet_sql(file)} AS file" + "".join(
        f" POSITIONAL JOIN {read_parquet_sql(_text_file(column, scratch))} AS exact{column.leaf_index}"
        for column in exact.values()
    )

    texts, faults, typed_in_file = ["NULL::VARCHAR"] * len(contract.properties), [], set()
    needing_no_parsing = set()
    for index, column in used.items():
        wanted, value, inexact = contract.properties[index], column.sql, exact.get(column.path)
        if wanted.kind == "string" and wanted.name in contract.primary_key and column.type in ("FLOAT", "DOUBLE"):
            raise UnreadableFileError(
                f"the key {wanted.source!r} is a float, whose text, such as 1.0, would not match the same key in other "
                "files: send it as text or as an integer"
            )
        if not inexact and needs_no_parsing(column.type, wanted, contract.file_format):
            texts[index] = value
            needing_no_parsing.add(index)
            continue
        if inexact:
            value = f"exact{inexact.leaf_index}.text"
            if inexact.type is InexactType.DECIMAL:  # DuckDB takes it for a DOUBLE
                column = replace(column, type="DECIMAL(76)")
        elif kind == AVRO and column.type == "JSON" and wanted.kind not in JSON_KINDS:  # a union of several types
            value = f"({value} ->> '$')"
        texts[index] = text_sql(value, column.type, wanted)
        if inexact and inexact.type is InexactType.INT96:
            texts[index] += int96_offset_sql(wanted)
        if column.type == "BLOB":
            faults.append(not_text_fault_sql(value, texts[index], wanted))
        if is_typed(column.type, wanted):
            typed_in_file.add(index)

    values = "".join(f", {text} AS v{index}" for index, text in enumerate(texts))
    used_paths = {column.path for column in used.values()}
    return FileRows(
        f"SELECT coalesce({', '.join([*faults, 'NULL::VARCHAR'])}) AS fault{values} FROM {source}",
        OriginalRows(database.cursor(), source, columns, used_paths, exact),  # it runs while `database` is busy
        _count_rows(database, file),
        _CONTENT_TYPES[kind],
        typed_in_file=frozenset(typed_in_file),
        needing_no_parsing=frozenset(needing_no_parsing),
        place_unit="row",
        ignored_columns=tuple(column.name for column in columns if column.path not in used_paths),
        column_set=column_set(names, contract),
    )


def as_plain_parquet(kind: FileKind, database: Database, file: Path, copy: Path) -> Path:
    """Returns a Parquet file that DuckDB reads rightly: the file itself, or else `copy`, which it writes."""
    if kind == PARQUET and not needs_arrow(database, file):
        verify_checksums(database, file)
        return file
    call_separately(kind.name, _COPIERS[kind], file, copy)
    return copy


def _count_rows(database: Database, file: Path) -> int:
    return query_integer(database, f"SELECT num_rows FROM parquet_file_metadata({literal(file)})")


def _check_size(database: Database, file: Path) -> None:
    query = f"SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata({literal(file)})"
    refuse_past_limits(query_integer(database, query), _count_rows(database, file))


def _refuse_impossible_times(database: Database, file: Path, contract: Contract) -> None:
    """DuckDB would fail for good on writing such a time as text, and take the delivery's other files with it."""
    for column in file_columns(database, file, contract):
        is_impossible = f"epoch_us({column.sql}::TIME) NOT BETWEEN 0 AND epoch_us(INTERVAL 1 DAY)"
        query = f"SELECT count(*) FROM {read_parquet_sql(file)} AS file WHERE {is_impossible}"
        if re.fullmatch("TIME(_NS| WITH TIME ZONE)?", column.type) and query_integer(database, query):
            raise UnreadableFileError("it has a time of day that is negative or past midnight")


def _text_file(column: InexactColumn, scratch: Path) -> Path:
    return scratch / f"text-{column.leaf_index}.parquet"


def _write_exact_texts(
    database: Database, file: Path, used: dict[int, FileColumn], contract: Contract, scratch: Path
) -> dict[tuple[str, ...], InexactColumn]:
    """Writes as text the values that DuckDB would change, and returns their columns by path.

    Refuses such a value inside a list or struct that is kept whole, since only a whole value can be replaced by text.
    """
    inexact_columns = find_inexact_columns(database, file)
    if not inexact_columns:
        return {}
    from .parquet_exact_text import arrow_errors_as_damage, write_exact_text  # which loads Arrow

    properties = {column.path: contract.properties[index] for index, column in used.items()}
    exact = {}
    with arrow_errors_as_damage():
        for column in inexact_columns:
            path = column.path
            for depth in range(1, len(path) + column.is_repeated):
                if (holder := properties.get(path[:depth])) and loses_digits(file, column):
                    raise UnreadableFileError(f"the column {holder.source!r} nests {column.type}: send that as text")
            if not column.is_repeated and (len(path) == 1 or path in properties):
                write_exact_text(file, column, _text_file(column, scratch))
                exact[path] = column
    return exact
