"""Makes a table follow the changes to its contract that need no rebuild: new, renamed, widened and dropped columns."""

from collections.abc import Iterable
from dataclasses import replace

from lakezone.contracts.column_types import decimal_digits
from lakezone.contracts.contract import Contract, Property, normalized_name
from lakezone.processing.errors import HoldError
from lakezone.processing.readers.columns import property_indexes
from lakezone.processing.spec import IngestDataset
from lakezone.processing.tables.columns import TypedColumn, contract_columns, stored_values_sql
from lakezone.processing.tables.data_files import check_row_count, replace_files
from lakezone.processing.tables.state import MergeRule, TableState
from lakezone.processing.tables.table import LakeTable

from .conversion import Conversion
from .reading import merge_rule


def can_take_new_rows(table: LakeTable, dataset: IngestDataset) -> bool:
    """Says whether rows that are read under today's config fit the table. A snapshot brings its own columns."""
    has_columns = set(contract_columns(dataset.contract)) <= set(table.state.columns)
    if dataset.kind == "master":
        return table.state.rule.kind == "master"
    return table.state.rule == merge_rule(dataset, table.state.rule) and has_columns


def follow_contract(table: LakeTable, dataset: IngestDataset, has_history: bool) -> None:
    """Changes the table's columns as far as that can be done with its own rows. A changed type waits for a rebuild.

    A column that has left the contract stays until it is discarded, so that nothing is lost. With `has_history`, it
    raises HoldError if such a column may only have been renamed.
    """
    state = table.state
    conversion = Conversion.to_contract(state.columns, dataset.contract)
    # A new view makes every row again, so no column's values are lost.
    if has_history and state.rule.kind == "transactional" and state.rule.view == merge_rule(dataset).view:
        _hold_if_renamed(conversion, table, dataset)
    note_earlier_names(state, dataset.contract)
    _note_personal_columns(state, conversion, dataset)
    former = [*state.former_columns, *(column.name for column in conversion.leftovers)]
    state.former_columns = sorted(set(former) - {column.name for column in conversion.columns})
    leftovers = conversion.leftovers if has_history else ()
    kept = tuple(column for column in leftovers if f"column={column.name}" not in dataset.discard)
    is_dropping = kept != conversion.leftovers
    conversion = _without_changes_of_type(Conversion(conversion.sources, kept), table).keeping_leftovers()
    if conversion.columns == state.columns:
        return
    state.unfilled_columns = [
        wanted.name
        for wanted, sources in conversion.sources.items()
        if table.files and all(source.name in state.unfilled_columns for source in sources)
    ]
    old_rows, old_columns = table.rows(), table.stored_columns
    unchanged = old_columns[len(state.columns) :]
    new_names = {source.name: wanted.name for wanted, sources in conversion.sources.items() for source in sources}
    state.columns, state.rule = conversion.columns, _with_new_names(state.rule, new_names)
    table.note_rows_changed()
    if not is_dropping and all(sources in ([], [wanted]) for wanted, sources in conversion.sources.items()):
        return  # the files need not have a new column
    for file in old_rows.files:
        rows = replace(old_rows, files=(file,)).typed_sql(table.sql, old_columns)
        values = f"{conversion.values_sql()}, {stored_values_sql(unchanged)}"
        check_row_count(replace_files(table, [file], f"SELECT {values} FROM ({rows})"), file.rows)


def _note_personal_columns(state: TableState, conversion: Conversion, dataset: IngestDataset) -> None:
    """A personal column that leaves the contract and comes back is still personal, since its old values do too."""
    contract = dataset.contract
    leaving = {name.lower() for name, _ in conversion.leftovers if name in state.personal_columns}
    discarded = {name.lower() for name, _ in conversion.leftovers if f"column={name}" in dataset.discard}
    former = {*state.former_personal, *leaving} - discarded - {name.lower() for name in contract.personal}
    state.former_personal = sorted(former)
    state.personal_columns = [
        column.name
        for column in contract.properties
        if column.name in contract.personal or former & {name.lower() for name in (column.name, *column.renamed_from)}
    ]


def note_earlier_names(state: TableState, contract: Contract) -> None:
    for column in contract.properties:
        names = [*state.earlier_names.pop(column.name, []), *column.renamed_from]
        names += [older for name in column.renamed_from for older in state.earlier_names.pop(name, [])]
        if names:
            state.earlier_names[column.name] = sorted(set(names))


def contract_for_older_files(contract: Contract, state: TableState) -> Contract:
    """Returns the contract with its columns' earlier names, and with its former columns, which take any text."""
    taken = set(property_indexes(contract))

    def free(names: Iterable[str]) -> tuple[str, ...]:
        by_form = {normalized_name(name): name for name in names if normalized_name(name) not in taken}
        taken.update(by_form)
        return tuple(by_form.values())

    properties = [
        replace(column, renamed_from=column.renamed_from + free(state.earlier_names.get(column.name, ())))
        for column in contract.properties
    ]
    former = [name for column in state.former_columns for name in (column, *state.earlier_names.get(column, ()))]
    return replace(contract, properties=(*properties, *(Property(name, name, "string") for name in free(former))))


def _hold_if_renamed(conversion: Conversion, table: LakeTable, dataset: IngestDataset) -> None:
    new = [column.name for column, sources in conversion.sources.items() if not sources]
    for name, _ in conversion.leftovers:
        if new and name not in table.state.former_columns and f"column={name}" not in dataset.accept + dataset.discard:
            raise HoldError(
                f"The column {name!r} has left the contract, and {new[0]!r} has joined it. If it was renamed, give the "
                f"new property the custom property `renamedFrom: {name}`. If not, list column={name} in `accept` "
                "to keep its values, or in `discard` to drop them."
            )


def _without_changes_of_type(conversion: Conversion, table: LakeTable) -> Conversion:
    """Leaves each column its type, unless it goes from one decimal to another that holds all its values."""

    def is_decimal(*columns: TypedColumn) -> bool:
        return all(decimal_digits(column.type) for column in columns)

    retyped = {
        wanted: sources
        for wanted, sources in conversion.sources.items()
        if any(old.type != wanted.type for old in sources)
    }
    if not retyped:
        return conversion
    inexact = Conversion(retyped, ()).inexact_columns(
        table.sql.database, table.rows().typed_sql(table.sql, table.state.columns)
    )
    sources: dict[TypedColumn, list[TypedColumn]] = {}
    for wanted, old_columns in conversion.sources.items():
        if wanted not in retyped or (wanted not in inexact and is_decimal(wanted, *old_columns)):
            sources[wanted] = old_columns
        else:
            sources |= {old: [old] for old in old_columns}
    return Conversion(sources, conversion.leftovers)


def _with_new_names(rule: MergeRule, new_names: dict[str, str]) -> MergeRule:
    def new_name(name: str) -> str:
        return new_names.get(name, name)

    changes = rule.changes and replace(
        rule.changes,
        order_by=rule.changes.order_by and new_name(rule.changes.order_by),
        deleted_when=tuple(sorted((new_name(name), values) for name, values in rule.changes.deleted_when)),
    )
    return MergeRule(kind=rule.kind, key=tuple(map(new_name, rule.key)), changes=changes, view=rule.view)
