"""Reads a delivery from what release 0.1 made of it: a Parquet file of its good rows, and its record."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import accumulate, compress
from pathlib import Path

import duckdb

from lakezone.processing.database import (
    WORKING_MEMORY,
    Database,
    connect,
    identifier,
    list_sql,
    make_room_for,
    parquet_columns,
    query_integer,
    read_parquet_sql,
)
from lakezone.processing.errors import ArchivedFileError, HoldError
from lakezone.processing.readers.ignored_files import is_ignored_file
from lakezone.processing.spec import IngestDataset
from lakezone.processing.storage.folder import fetch_to, read_json
from lakezone.processing.tables.columns import ERASED_COLUMN, FILE_COLUMN, ROW_COLUMN, TypedColumn, names_sql
from lakezone.processing.tables.old_outputs import OldOutput
from lakezone.processing.tables.rows import write_parquet
from lakezone.processing.tables.state import RawListing, TableState

from .arrivals import Delivery, RawDelivery
from .conversion import Conversion
from .delivery import validate_delivery
from .file_names import is_own_file, name_in_delivery
from .raw_layout import stamp_of
from .reading import (
    DeliveryRecord,
    GoodFile,
    ReadDelivery,
    delivery_columns_sql,
    file_column_sql,
    file_ids,
    gather_facts,
    is_appended,
    merge_rule,
)


def read_old_delivery(
    output: OldOutput, raw: RawDelivery | None, dataset: IngestDataset, state: TableState, out: Path
) -> ReadDelivery:
    """Reads the old output, which has the rows that readers have had so far. It uses raw only where that can't do."""
    assert output.marker
    delivery = record = None
    with suppress(ArchivedFileError):
        delivery = raw.open() if raw else None
    try:
        record = read_json(output.folder, output.marker.name)
        listing = _listing(record, delivery)
        delivery = delivery if listing else None
        # The old job rejected all but the first of a key's changes, and its file may have expired before its marker.
        lacks_rows = (dataset.changes and record["rows_rejected"]) or (
            record["rows_accepted"] and not output.data_files
        )
        if not (delivery and lacks_rows):
            return _read_output(output, record, listing, dataset, state, out)
    except ArchivedFileError:
        if not delivery:
            raise
    except HoldError as error:
        if not delivery:
            raise HoldError(f"{error} Correct that, or list it in `discard`.") from None
    assert raw and delivery
    read = validate_delivery(delivery, raw.stamp, dataset, state, out, is_older=True)
    if record and not dataset.files and read.facts.rows_accepted < record["rows_accepted"]:
        read.facts.doubt = (
            "It had to be read from raw, and today's contract accepts fewer of its rows than were published."
        )
    return read


def _source_name(origin: str, delivery: str) -> str:
    """Returns the name in its delivery of one of a record's sources. The lake may have had another address then."""
    _, found, below = origin.partition(f"/{delivery}/")
    return name_in_delivery(below, delivery) if found else origin.rpartition("/")[2]


def _listing(record: DeliveryRecord, delivery: Delivery | None) -> RawListing | None:
    """Returns what raw held when the record was written, or None if it has lost some of that."""
    if not delivery:
        return None
    then = {(_source_name(source["origin"], delivery.name), source["size"]) for source in record["sources"]}
    files = [file for file in delivery.files if not is_ignored_file(file.name)]
    now = {(_source_name(f"/{file.name}", delivery.name), file.size) for file in files}
    if then == now:
        return delivery.listing
    is_whole = {name for name, _ in then} <= {name for name, _ in now}
    return RawListing(count=len(then), digest="") if is_whole else None


def _read_output(
    output: OldOutput,
    record: DeliveryRecord,
    listing: RawListing | None,
    dataset: IngestDataset,
    state: TableState,
    out: Path,
) -> ReadDelivery:
    stamp = stamp_of(output.name) or datetime.fromisoformat(record["started"])
    has_expired = record["rows_accepted"] and not output.data_files
    files = [] if has_expired else _good_files(record, output.name)
    is_own = [is_own_file(dataset.files, file.name, file.name.partition("/")[0]) for file in files]
    own_files = list(compress(files, is_own))
    rows = out / "accepted.parquet"
    with connect(out, WORKING_MEMORY) as database:
        make_room_for(database, len(dataset.contract.properties))
        source, columns = _source_sql(output, database, out)
        count = query_integer(database, f"SELECT count(*) FROM ({source})")
        if count != sum(file.rows_accepted for file in files):
            raise HoldError(f"Its file in enriched has {count} rows, and its record says {record['rows_accepted']}.")
        is_erased = f"{ERASED_COLUMN.name} IS TRUE" if ERASED_COLUMN in columns else "false"
        columns = [column for column in columns if column != ERASED_COLUMN]
        conversion = Conversion.to_contract(columns, dataset.contract).keeping_leftovers()
        if inexact := conversion.inexact_columns(database, source):
            raise HoldError(f"Its column {inexact[0].name!r} has values that {inexact[0].type} can't hold exactly.")
        if conversion.respelled and listing:
            raise HoldError("It is better read from raw.")
        # The rows are in the order of their files, so their positions say which file each came in.
        ids = file_ids([file.name for file in files], state)
        first_rows = [0, *accumulate(file.rows_accepted for file in files)]
        more = f"{delivery_columns_sql(output.name, stamp)}, {file_column_sql(ROW_COLUMN.name, first_rows, ids)}"
        query = f"SELECT {conversion.values_sql()}, {more}, {ROW_COLUMN.name} FROM ({source}) WHERE NOT ({is_erased})"
        own_ids = list_sql(tuple(compress(ids, is_own)))
        erased = f"SELECT {more} FROM ({source}) WHERE {is_erased}"
        by_file = f"SELECT {FILE_COLUMN.name}, count(*) FROM ({erased}) WHERE {FILE_COLUMN.name} IN {own_ids}"
        erased_by_file = dict(database.execute(f"{by_file} GROUP BY ALL").fetchall())
        unused = (
            [ROW_COLUMN] if is_appended(dataset) else [FILE_COLUMN, *([] if merge_rule(dataset).key else [ROW_COLUMN])]
        )
        query = f"SELECT * EXCLUDE ({names_sql(unused)}) FROM ({query}) WHERE {FILE_COLUMN.name} IN {own_ids}"
        accepted = write_parquet(database, query, rows) + sum(erased_by_file.values())
        for name in merge_rule(dataset).key:
            if query_integer(database, f"SELECT count(*) - count({identifier(name)}) FROM {read_parquet_sql(rows)}"):
                raise HoldError(f"Some of its rows have no value for the key {name!r}.")

    record = record | {"rows_accepted": accepted, "rows_read": accepted + record["rows_rejected"]}
    record |= {"files_skipped": len(files) - len(own_files), "migrated": True}
    facts = gather_facts(dataset, state, record, own_files, rows, stamp)
    facts.doubt = _doubt(record, conversion, dataset) if accepted and dataset.kind != "master" else ""
    if not facts.doubt and (record["contract"]["sha256"] != dataset.contract.checksum() or dataset.files):
        facts.settings = ""  # so that what was rejected whole is tried again
    return ReadDelivery(
        stamp, listing, facts, record, rows, conversion.columns, may_repeat_keys=True, erased_by_file=erased_by_file
    )


def _doubt(record: DeliveryRecord, conversion: Conversion, dataset: IngestDataset) -> str:
    """Says why an old output's rows may not be what today's config would make of its delivery, or returns nothing."""
    settled = {entry.removeprefix("column=") for entry in (*dataset.accept, *dataset.discard)}
    new = [column.name for column, sources in conversion.sources.items() if not sources]
    if new and (former := [name for name, _ in conversion.leftovers if name not in settled]):
        return (
            f"It has the former column {former[0]!r}, and lacks {new[0]!r}. If that was a rename, use `renamedFrom`. "
            f"If not, list column={former[0]} in `accept`."
        )
    if respelled := [name for name in conversion.respelled if name not in settled]:
        return (
            f"Its column {respelled[0]!r} is now text, and how it was written, such as 007 for 7, is not known. "
            f"To convert it in every delivery, list column={respelled[0]} in `accept`."
        )
    if dataset.changes and any("is not unique" in reason for reason in record["reasons"]):
        return "Some of its changes were rejected as repeats of a key, and raw no longer has them."
    return ""


def _source_sql(output: OldOutput, database: Database, out: Path) -> tuple[str, list[TypedColumn]]:
    """Returns a query for the output's rows with their positions, and the columns that they have."""
    if not output.data_files:
        return f"SELECT 0 AS {ROW_COLUMN.name} WHERE false", []
    file = fetch_to(output.folder, output.data_files[0].name, out / "old.parquet")
    try:
        columns = [TypedColumn(*column) for column in parquet_columns(database, file).items()]
    except duckdb.Error:
        raise HoldError("Its file in enriched is damaged.") from None
    return f"SELECT *, row_number() OVER () - 1 AS {ROW_COLUMN.name} FROM {read_parquet_sql(file)}", columns


def _good_files(record: DeliveryRecord, delivery: str) -> list[GoodFile]:
    """Returns the files that the record says were read. It has a checksum only for what they were delivered in."""
    checksums = {_source_name(source["origin"], delivery): source["sha256"] for source in record["sources"]}
    files = []
    for file in record["files"]:
        if "rejected" not in file:
            name = name_in_delivery(file["name"], delivery)
            files.append(GoodFile(name, _checksums_of(name, checksums), file["rows_read"] - file["rows_rejected"]))
    return files


def _checksums_of(name: str, checksums: dict[str, str]) -> tuple[str, ...]:
    """Returns the checksum of the delivered file that is this file, or holds it, or is it compressed."""
    if name in checksums:
        return (checksums[name],)
    return tuple(
        checksum
        for source, checksum in checksums.items()
        if f"{name}/".startswith((f"{source}/", re.sub(r"\.\w+$", "/", source)))
    )
