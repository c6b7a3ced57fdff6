"""Chooses the type of a `number` whose contract gives it no size."""

from dataclasses import replace

from lakezone.contracts.contract import PLAIN_NUMBER_SCALE, Property, sql_type
from lakezone.processing.spec import IngestDataset
from lakezone.processing.tables.state import TableState


def with_number_types(dataset: IngestDataset, state: TableState, has_old_outputs: bool) -> IngestDataset:
    """Gives each plain number the scale of a new column, unless its values are stored with the narrower one already.

    The outputs of lakezone 0.1, which become the table's first rows, all have that narrower one.
    """
    stored_types = {column.name.lower(): column.type for column in state.columns}

    def is_stored_narrow(column: Property) -> bool:
        found = [stored_types.get(name.lower()) for name in (column.name, *column.renamed_from)]
        return sql_type(column) in found if state.columns else has_old_outputs

    properties = tuple(
        replace(column, scale=PLAIN_NUMBER_SCALE) if column.is_plain_number and not is_stored_narrow(column) else column
        for column in dataset.contract.properties
    )
    return replace(dataset, contract=replace(dataset.contract, properties=properties))
