"""Reads the ids of a list's deliveries that can't be published yet, since removing people never waits."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from lakezone.processing.errors import ProcessingError
from lakezone.processing.privacy.listed_ids import ListNotes

from .delivery import validate_delivery
from .publisher import DatasetIngestion
from .settled_days import day_of


def note_waiting_ids(ingestion: DatasetIngestion) -> None:
    """Such a delivery is stamped in the future, or the whole table is held."""
    dataset, table, state = ingestion.dataset, ingestion.table, ingestion.table.state
    if not dataset.list_keys:
        return
    notes, known = ListNotes(table, dataset), {*state.deliveries, *state.listed_from, *dataset.discard}
    for name, raw in ingestion.arrivals.raw.items():
        if name in known or day_of(name) in state.settled_days or ingestion.attempts.unfinished(name):
            continue
        # One that can't be read has an alert of its own.
        with suppress(ProcessingError), TemporaryDirectory(dir=table.scratch) as out, ingestion.attempts.noting(name):
            notes.add(name, validate_delivery(raw.open(), raw.stamp, dataset, state, Path(out)))
    notes.store(ingestion.unreadable)
