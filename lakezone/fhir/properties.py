"""Matches a view's columns to a contract's properties."""

from lakezone.contracts.contract import Contract, Property, normalized_name

from .view import View


def column_indexes(view: View, contract: Contract) -> list[int | None]:
    """Returns the place in the view's rows of each of the contract's properties."""
    places = {normalized_name(column.name): index for index, column in enumerate(view.columns)}

    def place(wanted: Property) -> int | None:
        names = map(normalized_name, (wanted.source, wanted.name, *wanted.renamed_from))
        return next((places[name] for name in names if name in places), None)

    return list(map(place, contract.properties))


def key_property(view: View, contract: Contract) -> str | None:
    """Returns the property that has the resource's id. If there is a primary key, it must be a part of that."""
    for wanted, index in zip(contract.properties, column_indexes(view, contract), strict=True):
        has_the_id = index is not None and view.columns[index].is_resource_key and wanted.kind == "string"
        if has_the_id and wanted.name in (contract.primary_key or (wanted.name,)):
            return wanted.name
    return None
