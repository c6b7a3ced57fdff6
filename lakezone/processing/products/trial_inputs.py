"""Opens what `lakezone transform` is given for an input: a file, a table, or the --out of `lakezone process`."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

import duckdb
from pyarrow import ArrowException

from lakezone.core.layers import FINISHED_MARKER
from lakezone.processing.errors import HoldError, ProcessingError
from lakezone.processing.ingest.arrivals import Arrivals
from lakezone.processing.ingest.process import earlier_deliveries, trial_context, trial_dataset
from lakezone.processing.ingest.raw_layout import stamp_of
from lakezone.processing.ingest.records import Records
from lakezone.processing.ingest.run import update_table
from lakezone.processing.readers.csv_input import csv_to_parquet
from lakezone.processing.readers.file_kinds import PARQUET_MAGIC
from lakezone.processing.readers.parquet_inexact import find_inexact_columns, loses_digits
from lakezone.processing.spec import Holds, IngestDataset
from lakezone.processing.storage.client import StorageClient
from lakezone.processing.storage.database_files import DatabaseFiles
from lakezone.processing.storage.folder import StorageEntry, StorageFolder, fetch_to
from lakezone.processing.storage.local_folder import LocalFolder
from lakezone.processing.tables.old_outputs import find_old_outputs
from lakezone.processing.tables.rows import TableRows
from lakezone.processing.tables.state import TableState
from lakezone.processing.tables.table import open_table

from .results import copy_as_stored


@dataclass(frozen=True)
class TrialInput:
    url: str
    dataset: IngestDataset | None = None  # the integration's dataset that it stands for. Its folders are not used


def open_trial_input(alias: str, given: TrialInput, storage: StorageClient, files: DatabaseFiles) -> TableRows:
    folder, entries = storage.files(given.url)
    names = [entry.name for entry in entries]
    is_single_file = folder.url() != storage.folder(given.url).url()
    if is_single_file:
        return _read_file(alias, folder, entries[0], files)
    if FINISHED_MARKER in names:  # release 0.1 of `transform` wrote it
        return copy_as_stored(files, folder, [entry for entry in entries if entry.name.endswith(".parquet")])[1]

    # In the --out of `lakezone process`, the table is enriched/.
    is_out_folder = any(name.startswith("enriched/") for name in names)
    url = f"{given.url.rstrip('/')}/enriched" if is_out_folder else given.url.rstrip("/")
    with open_table(storage.folder(url)) as table:
        state = table.state
    if given.dataset and (arrivals := _deliveries_to_judge_again(alias, url, state, given.dataset, storage)):
        dataset = trial_dataset(given.dataset, mkdtemp(dir=files.scratch))
        if dataset.kind != "master":  # whose holds `process` knew nothing of
            dataset = replace(dataset, accept=tuple(name for name, entry in state.in_order() if entry.was_accepted))
        judged = update_table(Records(dataset, trial_context(storage), keeps_file_names=True), lambda _: arrivals)
        if dataset.kind != "master":
            _refuse_losses(alias, state, judged)
        url = dataset.enriched
    with open_table(storage.folder(url)) as table:
        holds = table.state.holds
        if table.state.keeps_products_waiting or (holds and not table.exists):
            causes = (f"{hold.delivery}: {hold.cause}".removeprefix(": ") for hold in holds)
            raise HoldError(f"The input {alias} is held, so the product would wait. {' '.join(causes)}")
        if not table.exists:
            raise ProcessingError(f"The input {alias} has no table with accepted rows in {given.url}.")
        return table.rows()


def _refuse_losses(alias: str, processed: TableState, judged: TableState) -> None:
    """Raises if the dataset's own config leaves out a delivery or a file that `process` had published."""
    for name, entry in judged.in_order():
        earlier = processed.deliveries.get(name)
        if not (earlier and earlier.facts and entry.facts) or earlier.status != "published":
            continue
        if entry.status == "held" or entry.facts.files_rejected > earlier.facts.files_rejected:
            cause = entry.cause or "Its contract rejects a file whole."
            raise HoldError(f"The input {alias} would lack {name} under its dataset's config. {cause}")


def _deliveries_to_judge_again(
    alias: str, url: str, state: TableState, dataset: IngestDataset, storage: StorageClient
) -> Arrivals | None:
    """Returns the deliveries of a table that `process` made, if the dataset's own job would make another of them.

    That command knows the contract, and nothing of the dataset's `kind` or its other settings.
    """
    if not state.deliveries:
        old = {output.name: output for output in find_old_outputs(storage.folder(url)) if output.marker}
        return Arrivals(old=old) if old else None
    settings = (dataset.kind, dataset.changes, dataset.files, dataset.resent, dataset.hold)
    if settings == ("transactional", None, (), None, Holds()) or any(map(stamp_of, state.deliveries)):
        return None
    arrivals = earlier_deliveries(state, storage.folder(f"{url.rpartition('/')[0] or '.'}/metadata"), storage)
    if lost := sorted(state.deliveries.keys() - arrivals.raw.keys()):
        raise ProcessingError(
            f"The input {alias} must be read again with its dataset's settings, and the files of {lost[0]} have moved "
            "or changed. Process them into a new folder, or use `lakezone deliver` and `lakezone run`."
        )
    return arrivals


def _read_file(alias: str, folder: StorageFolder, entry: StorageEntry, files: DatabaseFiles) -> TableRows:
    file = fetch_to(folder, entry.name, files.new_file())
    with file.open("rb") as stream:
        is_parquet = stream.read(4) == PARQUET_MAGIC
    try:
        if is_parquet:
            _refuse_inexact_columns(alias, file, files)
        else:
            file = csv_to_parquet(alias, file, files.new_file(), files.scratch)
        local = LocalFolder(file.parent)
        return copy_as_stored(files, local, local.entries())[1]
    except (duckdb.Error, ArrowException, OSError) as error:
        raise ProcessingError(f"The input {alias} can't be read as Parquet.", str(error)) from None


def _refuse_inexact_columns(alias: str, file: Path, files: DatabaseFiles) -> None:
    for column in find_inexact_columns(files.database, file):
        if loses_digits(file, column):
            problem = f"The column {column.name!r} of the input {alias} holds {column.type}"
            raise ProcessingError(f"{problem}, which would lose digits. Run it through `lakezone process` first.")
