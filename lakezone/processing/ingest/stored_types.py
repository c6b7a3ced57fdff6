"""Chooses the type of a `number` whose contract gives it no size, and of a `date` that has a time of day."""

from dataclasses import replace

from lakezone.contracts.contract import PLAIN_NUMBER_SCALE, Property, as_declared_date, sql_type
from lakezone.processing.spec import IngestDataset
from lakezone.processing.tables.state import TableState


def with_stored_types(dataset: IngestDataset, state: TableState, has_old_outputs: bool) -> IngestDataset:
    """Gives each plain number the scale of a new column, unless its values are stored with the narrower one already.

    The outputs of lakezone 0.1, which become the table's first rows, all have that narrower one. Likewise, a
    `date` whose physicalType has a time stays a date where it is stored as one.
    """
    stored_types = {column.name.lower(): column.type for column in state.columns}

    def is_stored_narrow(column: Property) -> bool:
        found = [stored_types.get(name.lower()) for name in (column.name, *column.renamed_from)]
        return sql_type(column) in found if state.columns else has_old_outputs

    def as_stored(column: Property) -> Property:
        if column.is_plain_number and not is_stored_narrow(column):
            return replace(column, scale=PLAIN_NUMBER_SCALE)
        return as_declared_date(column) if is_stored_narrow(as_declared_date(column)) else column

    properties = tuple(map(as_stored, dataset.contract.properties))
    return replace(dataset, contract=replace(dataset.contract, properties=properties))
