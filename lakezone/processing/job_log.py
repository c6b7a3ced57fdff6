"""Writes the job's log: one JSON object a line, which the alerts query.

It holds no row's value and no delivered file's name.
"""

import json
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import ProcessingError, StorageError, resource_shortage

Event = dict[str, Any]
# Takes an event, and for a failure also the error, whose own text is only for someone who already holds the data.
EventHandler = Callable[[Event, Exception | None], None]

# These stand in place of a delivery's name, when that is what is held.
GENERAL_COPY, ERASURE = "the general copy", "an erasure"


def print_event(event: Event, error: Exception | None) -> None:
    print(json.dumps(event), flush=True)


@dataclass(frozen=True)
class DatasetLog:
    """Logs the events of one dataset."""

    zone: str
    owner: str
    dataset: str
    handle: EventHandler = print_event

    def event(self, name: str, **facts: object) -> None:
        """Logs one line, with the event's name under the key `lakezone`."""
        self.handle(self._line(name) | facts, None)

    def failed(self, error: Exception, **facts: object) -> None:
        """Logs a `failed` event, with as much of the error as is safe to log."""
        self.handle(self._line("failed") | {"cause": safe_cause(error)} | facts, error)

    def _line(self, name: str) -> Event:
        return {"lakezone": name, "zone": self.zone, "owner": self.owner, "dataset": self.dataset}


def safe_cause(error: Exception) -> str:
    """Describes an error. The message of an unexpected one could quote a row, so only its class and place are given."""
    if isinstance(error, StorageError):
        return f"Storage: {error.code}."
    if isinstance(error, ProcessingError):
        return str(error)
    if shortage := resource_shortage(error):
        return shortage
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
