"""Drafts a contract, and proves it by validating the sample as a delivery."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from lakezone.contracts.contract import JSON_KINDS, FileFormat, normalized_name
from lakezone.contracts.odcs.reader import read_contract
from lakezone.processing.database import WORKING_MEMORY, connect
from lakezone.processing.errors import ProcessingError, UnreadableFileError
from lakezone.processing.ingest.arrivals import Delivery
from lakezone.processing.ingest.delivery import validate_delivery
from lakezone.processing.ingest.raw_layout import listing_of
from lakezone.processing.ingest.reading import DeliveryRecord, merge_rule
from lakezone.processing.ingest.stored_types import with_stored_types
from lakezone.processing.readers.archives import NamedFile, unpack
from lakezone.processing.readers.ignored_files import is_ignored_file
from lakezone.processing.readers.partition_folders import partitions_at_end, partitions_of
from lakezone.processing.spec import IngestDataset
from lakezone.processing.storage.client import StorageClient
from lakezone.processing.tables.state import TableState

from .columns import DraftColumn, draft_columns, property_name
from .layout import Hints, SampleColumn
from .names import are_about_people
from .personal import why_personal
from .sample import load_sample
from .writing import draft_text


@dataclass(frozen=True)
class Draft:
    """A contract's text, with the record of validating the sample against it."""

    text: str
    columns: list[DraftColumn]
    notes: list[str]  # what the user should check, besides the columns' doubts
    record: DeliveryRecord


def draft_contract(file: Path, hints: Hints) -> Draft:
    """Drafts a contract from a file, or a folder or archive of like files. Raises ProcessingError if it can't."""
    with TemporaryDirectory(prefix="lakezone-") as folder:
        scratch = Path(folder)
        columns, file_format, notes = _study(file, hints, scratch)
        text = draft_text(name_of(file), columns, file_format, notes)
        record = _validate(file, text, scratch)
        if record["reasons"] and (looser := [_as_text_if_rejected(column, record) for column in columns]) != columns:
            columns, text = looser, draft_text(name_of(file), looser, file_format, notes)
            record = _validate(file, text, scratch)
    return Draft(text, columns, notes, record)


def _study(file: Path, hints: Hints, scratch: Path) -> tuple[list[DraftColumn], FileFormat, list[str]]:
    try:
        members = [member for member in _members(file, scratch) if not member.fault]
        if not members:
            raise UnreadableFileError("it holds no file that can be read")
        with connect(scratch, WORKING_MEMORY) as database:
            sample = load_sample(database, members, hints, scratch)
            columns, file_format = draft_columns(sample)
        columns += _partition_columns(members[0].name, columns)
    except UnicodeError:
        encoding = (hints.encoding or "utf-8").upper()
        raise ProcessingError(f"{file} is not {encoding} text: pass its --encoding, such as windows-1252.") from None
    except (UnreadableFileError, csv.Error) as error:
        cause = str(error).replace("declare the encoding", "pass its --encoding")
        raise ProcessingError(f"No contract can be drafted from {file}: {cause}.") from None
    settings_to_check = {
        f"{file_format.thousands_separator!r} is taken to group a number's digits.": file_format.thousands_separator,
        "The last lines look like a footer, and are left out: see footerLines.": file_format.footer_lines,
        "Digits past the microsecond are cut off: see subMicroseconds.": file_format.truncates_sub_microseconds,
        "Any column that is not listed is left out: see extraColumns.": file_format.ignore_extra_columns,
    }
    return columns, file_format, sample.layout.notes + [note for note, is_set in settings_to_check.items() if is_set]


def _members(path: Path, scratch: Path) -> Iterator[NamedFile]:
    """Yields the plain files in a file, or in a folder at any depth."""
    if not path.is_dir():
        yield from unpack(f"{partitions_at_end(path.absolute().parent.as_posix())}{path.name}", path, scratch)
        return
    for file in sorted(path.rglob("*")):
        name = partitions_at_end(path.absolute().as_posix()) + file.relative_to(path).as_posix()
        if file.is_file() and file.stat().st_size and not is_ignored_file(name):
            yield from unpack(name, file, Path(mkdtemp(dir=scratch)))


def _partition_columns(name: str, columns: list[DraftColumn]) -> list[DraftColumn]:
    taken = {normalized_name(column.source) for column in columns}
    keys = {normalized_name(key): key for key in partitions_of(name)}
    is_about_people = are_about_people(column.source for column in columns)
    return [
        DraftColumn(
            property_name(key),
            key,
            why_personal=why_personal(SampleColumn(key), None, is_about_people),
            remarks=["Its values are in the names of folders. Give it another type if they are numbers or dates."],
        )
        for normalized, key in keys.items()
        if normalized not in taken and key.strip()
    ]


def name_of(file: Path) -> str:
    """Returns the file's name with no extension, date or number, as a dataset would be named."""
    return "_".join(re.findall(r"[^\W\d_]+", file.name.partition(".")[0].lower())) or "dataset"


def _validate(file: Path, text: str, scratch: Path) -> DeliveryRecord:
    contract_file = scratch / "draft.odcs.yaml"
    contract_file.write_text(text, encoding="utf-8")
    dataset = IngestDataset("", "", "transactional", read_contract(contract_file), "", "", "", "")
    source, files = StorageClient().files(str(file.absolute()))
    delivery = Delivery("sample", source, tuple(files), listing_of(files))
    state = TableState(rule=merge_rule(dataset))
    dataset = with_stored_types(dataset, state, has_old_outputs=False)
    return validate_delivery(delivery, datetime.now(UTC), dataset, state, Path(mkdtemp(dir=scratch))).record


def _as_text_if_rejected(column: DraftColumn, record: DeliveryRecord) -> DraftColumn:
    """A reader can refuse a value for one type that it gives as text, such as a year beyond 9999."""
    is_rejected = any(reason.startswith(f"{column.name}: ") for reason in record["reasons"])
    if not is_rejected or column.kind in ("string", *JSON_KINDS):
        return column
    doubt = f"It is text, because not all of its values can be stored as a {column.kind}."
    return replace(column, kind="string", physical_type=None, format=None, null_values=(), doubt=doubt, remarks=[])
