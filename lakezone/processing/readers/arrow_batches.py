"""Sizes the batches of rows that Arrow hands to DuckDB."""

from collections.abc import Iterable, Iterator

import pyarrow

from .limits import MIB

_BATCH_BYTES = 16 * MIB
_BATCH_ROWS = 122_880  # one of DuckDB's row groups, which it then need not put together from parts


def joined_batches(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    """Joins small batches, since DuckDB has a cost for each column of each one."""
    waiting: list[pyarrow.RecordBatch] = []
    size = rows = 0
    for batch in batches:
        size += batch.get_total_buffer_size()
        while rows + len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            room = _BATCH_ROWS - rows
            yield pyarrow.concat_batches([*waiting, batch[:room]])
            batch, waiting, size, rows = batch[room:], [], 0, 0
        waiting.append(batch)
        rows += len(batch)
    if rows:
        yield pyarrow.concat_batches(waiting)
