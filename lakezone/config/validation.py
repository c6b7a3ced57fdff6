"""Validates a merged config against the schema, and keeps going after an error so that all are found at once."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from lakezone.core.problems import Fault, KeyPath
from lakezone.core.yaml_tree import Node

from .platform import PlatformConfig
from .schema import platform_schema
from .schema_errors import SchemaError


@dataclass(frozen=True)
class Validated:
    """The result of validating a config.

    If there are faults, `platform` is the config without its bad values. It is then good only for finding more faults.
    """

    platform: PlatformConfig
    wrong: list[Fault]  # keys and values that are written, but not valid
    missing: list[Fault]  # required keys that are not written
    invalid_paths: list[KeyPath]  # the keys whose values can't be relied on


def validate(document: Node) -> Validated:
    """Validates a document. After an error it takes the bad values out and tries again, until the rest is valid."""
    data = document.plain()
    first_errors: list[SchemaError] = []
    while True:
        try:
            platform = platform_schema().model_validate(data)
            break
        except ValidationError as failure:
            errors = [SchemaError.read(details) for details in failure.errors(include_url=False)]
        # Only the first round's errors are the user's. Later ones come from the values that were taken out.
        first_errors = first_errors or errors
        for error in reversed(errors):
            _remove_error(data, error)

    misspelt = [path for error in first_errors if (path := error.intended_path())]
    return Validated(
        platform,
        wrong=[error.fault() for error in first_errors if not error.is_missing_key],
        missing=[error.fault() for error in first_errors if error.is_missing_key and error.path not in misspelt],
        invalid_paths=[*(error.path for error in first_errors), *misspelt],
    )


def _remove_error(data: Any, error: SchemaError) -> None:
    """Takes a bad value out of the data, or puts in an example for a missing one."""
    path = _as_written(data, error.path)
    containers = list(_containers(data, path))
    if len(containers) < len(path):
        # The value was taken out with an earlier error, or is a single value that was written in place of a list.
        if containers and isinstance(path[-1], int):
            containers[-1].pop(path[len(containers) - 1], None)
    elif error.is_missing_key:
        containers[-1][path[-1]] = copy.deepcopy(error.example())
    elif error.type == "model_type":
        containers[-1][path[-1]] = {}  # so that its name is still known
    elif isinstance(containers[-1], list):
        del containers[-1][path[-1]]  # type: ignore[arg-type]
    else:
        containers[-1].pop(path[-1], None)


def _as_written(data: Any, path: KeyPath) -> KeyPath:
    """Returns a path without the index of a single map that is written in place of a list."""
    for depth, container in enumerate(_containers(data, path)):
        if isinstance(container, dict) and isinstance(path[depth], int):
            return _as_written(data, (*path[:depth], *path[depth + 1 :]))
    return path


def _containers(data: Any, path: KeyPath) -> Iterator[Any]:
    """Yields the maps and lists on the way down a path, for as long as it exists."""
    for key in path:
        if isinstance(data, dict):
            yield data
            data = data.get(key)
        elif isinstance(data, list):
            yield data
            data = data[key] if isinstance(key, int) and key < len(data) else None
        else:
            return
