"""Drafts one contract for all the tables of a script, with the lines that make each of them a dataset."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from lakezone.contracts.contract import FileFormat, normalized_name
from lakezone.processing.errors import ProcessingError, UnreadableFileError

from .. import names
from ..columns import DraftColumn, property_name
from ..draft import name_of
from ..layout import SampleColumn
from ..personal import why_personal
from ..sample import marked_encoding
from ..writing import contract_text, printable, yaml_scalar
from .column_types import BYTES, PropertyType, any_type_as_text, property_type
from .definitions import SqlColumn
from .dialects import Dialect, detect_dialect
from .tables import ScriptReader, SqlTable

_LONGEST_DATASET_NAME = 60
_DEFAULT_SCHEMAS: dict[Dialect, str] = {"sql_server": "dbo", "postgres": "public", "oracle": "OWNER"}
_OPENING = "A draft from CREATE TABLE statements. Add what they don't show: limits, valid values and other labels."


@dataclass(frozen=True)
class ScriptDraft:
    text: str
    dialect: Dialect
    table_count: int
    notes: list[str]  # what the user should check
    unread: list[str]  # the statements and the types that the draft does not follow


def draft_from_script(file: Path, encoding: str | None, dialect: Dialect | None) -> ScriptDraft:
    """Raises ProcessingError if no table can be read."""
    script = _read_text(file, encoding)
    try:
        if not re.search(r"(?i)\bTABLE\b", script):
            raise UnreadableFileError("it has no CREATE TABLE statement")
        if not (dialect := dialect or detect_dialect(script)):
            raise UnreadableFileError(
                "its database is unclear, so pass --dialect sql_server, postgres, mysql or oracle"
            )
        reader = ScriptReader(script, dialect)
        if not reader.tables:
            raise UnreadableFileError("\n".join(["it has no table that can be read", *map(printable, reader.unread)]))
    except UnreadableFileError as error:
        raise ProcessingError(f"No contract can be drafted from {file}: {str(error).rstrip('.')}.") from None

    drafts = {name: _TableDraft(table, dialect) for name, table in _by_dataset_name(reader.tables).items()}
    unread = [*reader.unread, *(line for draft in drafts.values() for line in draft.unread)]
    if not (drafts := {name: draft for name, draft in drafts.items() if draft.columns}):
        raise ProcessingError(f"No contract can be drafted from {file}: its columns all hold bytes.")
    types = [type_ for draft in drafts.values() for type_ in draft.types.values()]
    truncates = any(type_.has_sub_microseconds for type_ in types)
    notes = [f"{kind} are left out: {', '.join(left_out)}." for kind, left_out in reader.left_out.items()]
    if any(type_.kind == "timestamp" and not type_.has_zone for type_ in types):
        notes.append("A timestamp with no zone is read as UTC. For another zone, set its defaultTimezone.")
    if dialect == "oracle" and any(len(table.name) == 1 for table in reader.tables):
        notes.append("The script does not name every table's owner. Put it in place of OWNER in the `datasets`.")
    if truncates:
        notes.append("Digits past the microsecond are cut off: see subMicroseconds.")
    objects = {name: draft.columns for name, draft in drafts.items()}
    file_format = FileFormat(truncates_sub_microseconds=truncates)
    text = contract_text(name_of(file), objects, file_format, [_OPENING, *notes, *unread])
    text += "\n# For the integration's file, once `defaults` there gives a class, a schedule and this contract:\n"
    text += "# datasets:\n" + "".join(f"#   {yaml_scalar(name)}: {draft.keys()}\n" for name, draft in drafts.items())

    personal = [f"{name}.{column.name}" for name in objects for column in objects[name] if column.why_personal]
    if personal:
        notes.append(f"These look personal, and others may be: {', '.join(personal)}.")
    return ScriptDraft(text, dialect, len(drafts), list(map(printable, notes)), list(map(printable, unread)))


def _read_text(file: Path, encoding: str | None) -> str:
    with file.open("rb") as stream:
        encoding = encoding or marked_encoding(stream.read(4))
    with suppress(UnicodeError):
        if "\0" not in (text := file.read_text(encoding)):
            return text.removeprefix("\ufeff")
    raise ProcessingError(f"{file} is not {encoding.upper()} text: pass its --encoding, such as windows-1252.")


def _by_dataset_name(tables: list[SqlTable]) -> dict[str, SqlTable]:
    """Names each table's dataset. The schema is part of the name only where tables would share one."""
    uses = Counter(_dataset_name(table.name[-1:]) for table in tables)
    named: dict[str, SqlTable] = {}
    for table in tables:
        name = _dataset_name(table.name[-1:])
        named[_unused(name if uses[name] == 1 else _dataset_name(table.name[-2:]), named)] = table
    return named


def _dataset_name(parts: tuple[str, ...]) -> str:
    in_ascii = unicodedata.normalize("NFKD", " ".join(parts)).encode("ascii", "ignore").decode()
    return "_".join(names.in_words(in_ascii))[: _LONGEST_DATASET_NAME - 5].rstrip("_") or "table"


def _unused(name: str, taken: Container[str]) -> str:
    """Returns the name, with a number if it is taken. `taken` holds normalized names."""
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if normalized_name(candidate) not in taken)


class _TableDraft:
    def __init__(self, table: SqlTable, dialect: Dialect) -> None:
        self.columns: list[DraftColumn] = []
        self.types: dict[str, PropertyType] = {}
        self.unread: list[str] = []
        self._table = table
        self._dialect: Dialect = dialect
        self._is_about_people = names.are_about_people(column.name for column in table.columns.values())
        by_spelling: dict[str, SqlColumn] = {}
        for column in table.columns.values():
            if column.type and property_type(column.type, dialect) == BYTES:
                why = "a table can't hold bytes. If you need them, copy a view that writes them as text"
                self.unread.append(f"{table}.{column.name} is left out, because {why}.")
            elif (first := by_spelling.setdefault(normalized_name(column.name), column)) is not column:
                why = f"a contract can't tell its name from {first.name}. Copy a view that renames it"
                self.unread.append(f"{table}.{column.name} is left out, because {why}.")
        self._key = table.key if set(table.key) <= {column.name for column in by_spelling.values()} else []
        self._taken_names = set(by_spelling)
        for column in by_spelling.values():
            self._add(column)

    def keys(self) -> str:
        """Returns the dataset's keys as one line of YAML."""
        table = f"table: {yaml_scalar(_table_name(self._table, self._dialect))}"
        if not self._key:
            return f"{{{table}, kind: master}}  # {printable(self._why_no_key())}"
        if not (candidates := self._watermarks()):
            return f"{{{table}, kind: master}}  # {printable(self._why_no_watermark())}"
        watermark, *others = candidates
        remarks = [] if watermark.is_required else ["it may be null, and every window copies such rows"]
        if others:
            remarks.append(f"the watermark could also be {' or '.join(column.name for column in others)}")
        comment = f"  # {printable('; '.join(remarks))}" if remarks else ""
        return f"{{{table}, watermark: {yaml_scalar(watermark.name)}}}{comment}"

    def _why_no_key(self) -> str:
        if left_out := [name for name in self._table.key if name not in self.types]:
            return f"its primary key needs {' and '.join(left_out)}, which the draft leaves out"
        return self._table.why_no_key

    def _why_no_watermark(self) -> str:
        why = "no column looks like the time of a row's last change"
        if doubtful := [column.name for column in self._times() if names.is_time_of_a_change(column.name)]:
            return f"{why}. Use {' or '.join(doubtful)} only if every insert and update sets it"
        return why

    def _add(self, column: SqlColumn) -> None:
        type_, doubt = column.type and property_type(column.type, self._dialect), None
        if not type_:
            why = f"its type {column.type.name} is unknown" if column.type else "it is computed, and declares no type"
            type_, doubt = any_type_as_text(self._dialect), f"It is drafted as text, because {why}."
            self.unread.append(f"{self._table}.{column.name} is drafted as text, because {why}.")
        self.types[column.name] = type_
        is_key = column.name in self._key
        draft = DraftColumn(
            self._property_name(column.name),
            column.name,
            type_.kind,
            type_.physical_type,
            max_length=type_.max_length,
            has_zone=type_.has_zone,
            is_required=column.is_required or is_key,
            key_position=self._key.index(column.name) + 1 if is_key else None,
            why_personal=why_personal(SampleColumn(column.name), None, self._is_about_people),
            doubt=doubt,
            remarks=[type_.remark] if type_.remark else [],
        )
        self.columns.append(draft)

    def _property_name(self, source: str) -> str:
        """Returns a name that SQL needs no quotes for, and that no other column has."""
        name = source if re.fullmatch(r"\w+", source) else re.sub(r"\W+", "_", source).strip("_") or "column"
        name = property_name(f"column_{name}" if name[0].isdigit() else name)
        if normalized_name(name) != normalized_name(source):
            name = _unused(name, self._taken_names)
            self._taken_names.add(normalized_name(name))
        return name

    def _times(self) -> list[SqlColumn]:
        return [
            column
            for column in self._table.columns.values()
            if column.name in self.types and self.types[column.name].kind in ("timestamp", "date")
        ]

    def _watermarks(self) -> list[SqlColumn]:
        """Returns the best first: a column that the database sets itself, a timestamp, then one that is never null."""
        candidates = (
            column
            for column in self._times()
            if column.is_set_on_update or names.is_time_of_row_change(column.name, self._table.name[-1])
        )
        return sorted(
            candidates,
            key=lambda column: (column.is_set_on_update, self.types[column.name].kind != "date", column.is_required),
            reverse=True,
        )


def _table_name(table: SqlTable, dialect: Dialect) -> str:
    """Writes a name as a dataset's `table` takes it: with its schema, except in MySQL, whose source names that."""
    parts = table.name[-1:] if dialect == "mysql" else (_DEFAULT_SCHEMAS[dialect], *table.name)[-2:]
    return ".".join(part if re.fullmatch(r"\w+", part) else '"' + part.replace('"', '""') + '"' for part in parts)
