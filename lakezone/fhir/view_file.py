"""Reads a view's file, and compares its columns with the contract that checks its rows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lakezone.contracts.contract import Contract
from lakezone.core.problems import ConfigError, KeyPath, Place, Problem, quoted, suggestion
from lakezone.core.yaml_file import MAX_FILE_BYTES, read_yaml

from .definition import read_definition
from .elements import INTEGER_TYPES, kind_of
from .errors import ViewError
from .properties import column_indexes, key_property
from .values import parse_json
from .view import View, ViewColumn, compile_view

# The kinds of property that can hold a FHIR type's values. Any value but an object can also be kept as a string.
_HOLDERS = {
    **dict.fromkeys((*INTEGER_TYPES, "integer64"), ("integer", "decimal", "float")),
    "decimal": ("decimal", "float", "integer"),
    "boolean": ("boolean",),
    "date": ("date",),
    "dateTime": ("timestamp", "date"),
    "instant": ("timestamp",),
    "time": ("time",),
}


@dataclass(frozen=True)
class ViewFile:
    file: Path
    text: str  # the view as JSON, without what only describes it

    @property
    def view(self) -> View:
        return compile_view(self.text)

    def problems(self, contract: Contract, is_merged: bool) -> Iterator[Problem]:
        """Yields where it doesn't fit the contract. The table of a dataset that `is_merged` goes by resource."""
        columns = self.view.columns
        indexes = column_indexes(self.view, contract)
        for wanted, index in zip(contract.properties, indexes, strict=True):
            if index is None:
                fix = "add the column, or take the property out of the contract"
                yield self._problem(f"has no column for the contract's {quoted(wanted.name)}", fix, ("select",))
            elif (kinds := _kinds_that_hold(columns[index])) and wanted.kind not in kinds:
                column = columns[index]
                given = "a collection" if column.is_collection else " or ".join(sorted(column.types))
                message = f"the column {quoted(column.name)} is {given}, and the contract has it as {wanted.kind}"
                yield self._problem(message, f"give the property the type {kinds[0]}, or change the path", column.path)
        for index, column in enumerate(columns):
            if index not in indexes and not contract.file_format.ignore_extra_columns:
                fix = suggestion(
                    column.name, (other.name for other in contract.properties), "add it, or remove it here"
                )
                yield self._problem(f"the contract has no property for {quoted(column.name)}", fix, column.path)
        if is_merged and not key_property(self.view, contract):
            where = "in the contract's primary key" if contract.primary_key else "in the contract"
            message = f"has no column {where} for the resource's id, by which a new version replaces its rows"
            fix = "add one with the path getResourceKey(), outside any forEach. Its property must be a string"
            yield self._problem(message, fix, ("select",))

    def _problem(self, message: str, fix: str, path: KeyPath) -> Problem:
        return Problem(_place(self.file, path), message, fix)


def read_view(file: Path) -> ViewFile:
    """Returns a view that compiles, or raises ConfigError."""

    def error(message: str, fix: str, line: int = 1) -> ConfigError:
        return ConfigError(Problem(Place(str(file), line), message, fix))

    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise error("is larger than 1 MiB", "keep only one ViewDefinition in it")
        text = read_definition(parse_json(file.read_text(encoding="utf-8-sig"))).to_text()
        compile_view(text)
    except OSError as cause:
        raise error(f"can't be read: {cause.strerror}", "give the path of a ViewDefinition in JSON") from None
    except ViewError as cause:
        raise error(str(cause), cause.fix, _place(file, cause.path).line) from None
    except json.JSONDecodeError as cause:
        raise error(f"is not valid JSON: {cause.msg}", "correct it", cause.lineno) from None
    except (ValueError, RecursionError):
        raise error("is not valid JSON in UTF-8", "correct it, and save it as UTF-8") from None
    return ViewFile(file, text)


def _kinds_that_hold(column: ViewColumn) -> list[str]:
    """Returns nothing if only the values can tell, as for a string that may hold a number."""
    if column.is_collection:
        return ["array", "string"]
    if any(kind_of(name) == "string" and name not in _HOLDERS for name in column.types):
        return []
    holders = (kind for name in sorted(column.types) for kind in _HOLDERS.get(name, ("object",)))
    return [*dict.fromkeys(holders), "string"] if column.types else []


def _place(file: Path, path: KeyPath) -> Place:
    """Finds a key's line. Nearly all JSON is also YAML, whose reader notes the lines."""
    with suppress(ConfigError):
        node = read_yaml(file)
        for key in path:
            inner = node.value
            if isinstance(inner, dict) and key in inner:
                node = inner[str(key)]
            elif isinstance(inner, list) and isinstance(key, int):
                node = inner[key]
            else:
                break
        return node.place
    return Place(str(file))
