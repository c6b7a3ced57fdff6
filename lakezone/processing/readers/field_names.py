"""Matches the keys of JSON, and the elements and attributes of XML, to a contract's properties.

Both are called fields here. A field's path is its name after those of the fields around it: `customer.email`.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from lakezone.contracts.contract import JSON_KINDS, Contract, normalized_name
from lakezone.processing.database import literal

from .columns import property_indexes

UNNAMED_FIELDS = "(others, whose names may be data)"

_MOST_REMEMBERED = 10_000  # paths, so that a file with ever new ones can't fill the memory
_LONGEST_PATH = 200
_MOST_NAMED = 100
_MOST_NAMED_IN_A_FAULT = 3
_MOST_SEEN_ONCE, _MOST_IN_A_SINGLE_ROW = 1, 10
_NAME = re.compile(r"[@#$]?[^\W\d][\w -]{0,59}")


class RowFaultError(Exception):
    """A row can't be turned into values. The message says why, and quotes none of them."""


class Field(NamedTuple):
    """What a contract makes of a path."""

    position: int | None  # the index of the property that takes its value
    is_parent: bool  # whether a property takes the value of a field inside it
    is_extra: bool  # whether the contract lacks it. A field inside a value that is kept whole is not extra


class FieldMatcher:
    """Looks up the paths of one file, and remembers which of them its rows had."""

    def __init__(self, contract: Contract, noun: str) -> None:
        self.contract = contract
        self._noun = noun  # what a message calls a field, such as "a key"
        self._indexes = property_indexes(contract)
        for column in contract.properties:  # with `customer` at `customer.name`, the field `customer` is not its value
            if (name := normalized_name(column.name)) in _parents(normalized_name(column.source)):
                self._indexes.pop(name, None)
        self._parents = {parent for path in self._indexes for parent in _parents(path)}
        self._kept_whole = {
            path for path, index in self._indexes.items() if contract.properties[index].kind in JSON_KINDS
        }
        self._fields: dict[str, Field] = {}
        self._rows_by_extra_path = Counter[str]()
        self._paths_by_fault: dict[str, list[str]] = {}
        self.indexes_in_file: set[int] = set()

    def field(self, path: str) -> Field:
        """Returns what the contract makes of a path, in any spelling."""
        if field := self._fields.get(path):
            return field
        name = normalized_name(path)
        position = self._indexes.get(name)
        is_kept = any(name.startswith(f"{whole}.") for whole in self._kept_whole) if "." in name else False
        field = Field(position, name in self._parents, position is None and not is_kept)
        if len(self._fields) < _MOST_REMEMBERED and len(path) <= _LONGEST_PATH:
            self._fields[path] = field
        return field

    def count_known(self, names: Iterable[str]) -> int:
        """Counts the names that the contract has a use for, to tell how much something looks like a row."""
        fields = map(self.field, set(names))
        return sum(field.position is not None or field.is_parent for field in fields)

    def note_extra(self, path: str, rows: int = 1) -> None:
        """Notes that this many rows had a field that the contract lacks."""
        path = path[:_LONGEST_PATH]
        if path in self._rows_by_extra_path or len(self._rows_by_extra_path) < _MOST_REMEMBERED:
            self._rows_by_extra_path[path] += rows

    def fault_for_extra(self, paths: list[str]) -> str | None:
        """Notes a row's extra fields, and returns the row's fault unless the contract ignores them."""
        paths = list(dict.fromkeys(paths))
        for path in paths:
            self.note_extra(path)
        if not paths or self.contract.file_format.ignore_extra_columns:
            return None
        named = [path for path in paths if is_plain_name(path)][:_MOST_NAMED_IN_A_FAULT]
        fault = self._extra_fault(named)
        if fault not in self._paths_by_fault and len(self._paths_by_fault) >= _MOST_NAMED:
            return self._extra_fault([])
        self._paths_by_fault[fault] = named
        return fault

    def _extra_fault(self, paths: list[str]) -> str:
        names = f" ({', '.join(map(repr, paths))})" if paths else ""
        return f"the row has {self._noun} that the contract lacks{names}: add it, or set extraColumns to ignore"

    def fault_sql(self, row_count: int) -> str:
        """Returns SQL for the column `fault`, without the names that the whole file shows may be data."""
        safe = set(self._safe_extra_paths(row_count))
        unsafe_faults = tuple(fault for fault, paths in self._paths_by_fault.items() if not safe.issuperset(paths))
        if not unsafe_faults:
            return "fault"
        is_unsafe = f"list_contains([{', '.join(map(literal, unsafe_faults))}], fault)"  # a long IN reorders rows
        return f"CASE WHEN {is_unsafe} THEN {literal(self._extra_fault([]))} ELSE fault END"

    def ignored_columns(self, row_count: int) -> tuple[str, ...]:
        """Returns the paths that were ignored, as far as they are safe to name in a record."""
        if not self.contract.file_format.ignore_extra_columns:
            return ()
        named = sorted(self._safe_extra_paths(row_count))[:_MOST_NAMED]
        return (*named, UNNAMED_FIELDS) if len(named) < len(self._rows_by_extra_path) else tuple(named)

    def column_set(self) -> frozenset[str]:
        """Returns the names of the properties that any row had a field for."""
        return frozenset(self.contract.properties[index].name for index in self.indexes_in_file)

    def _safe_extra_paths(self, row_count: int) -> list[str]:
        """Where the names change from row to row they are data, so only those that most rows share are columns."""
        counts = self._rows_by_extra_path
        seen_once = sum(rows == 1 for rows in counts.values())
        most_seen_once = _MOST_IN_A_SINGLE_ROW if row_count == 1 else _MOST_SEEN_ONCE
        do_names_vary = len(counts) > _MOST_NAMED or seen_once > most_seen_once
        least_rows = max(2, row_count / 2) if do_names_vary else 1
        shared = (path for path, rows in counts.items() if rows >= least_rows and (rows > 1 or " " not in path))
        return list(filter(is_plain_name, shared))


def is_plain_name(path: str) -> bool:
    """Says whether a path looks like a column's name, and not like an address, a date or an id."""
    is_short = len(path) <= _LONGEST_PATH // 2 and len(re.findall(r"\d", path)) < 4
    return is_short and all(map(_NAME.fullmatch, path.split(".")))


def rows_at_advice(path: str | None) -> str:
    """Returns the end of a message about rows that were not found. `path` is where they seem to be."""
    if path and is_plain_name(path.replace("/", ".")):
        return f"set rowsAt to the path of the rows, which seems to be {path!r}"
    return "set rowsAt to the path of the rows, or correct the contract's names"


def _parents(path: str) -> list[str]:
    return [path[: dot.start()] for dot in re.finditer(r"\.", path)]
