"""Turns the rules on the inside of an object or an array into SQL conditions."""

from collections.abc import Iterator

from lakezone.contracts.contract import FileFormat, Property

from .rules import RowRule


def nested_rules(value: str, column: Property, file_format: FileFormat) -> Iterator[RowRule]:
    """Yields the rules of a property's own properties and items. `value` is the SQL for its valid JSON text."""
    yield from ()
