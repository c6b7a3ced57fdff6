"""Holds a product's SQL to the columns that the plan traced: those that it may read, and those that it may publish."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from lakezone.processing.engines.allowed_columns import AllowedColumns, refusal
from lakezone.processing.errors import HoldError
from lakezone.processing.spec import ColumnPlan, PlannedColumn
from lakezone.processing.tables.columns import TypedColumn
from lakezone.processing.tables.rows import TableRows


def as_planned(
    rows: TableRows, planned: Sequence[PlannedColumn], subject: str, personal: Collection[str] = ()
) -> TableRows:
    """Returns an input with only the columns that were traced, in their order. No `*` or position then reaches another.

    `personal` names the columns that the input's own job says are personal. Raises HoldError, which starts with
    `subject`, if the table is not yet or no longer the one that was traced.
    """
    shown: list[TypedColumn] = []
    for wanted, columns in zip(planned, _matches(planned, rows.columns), strict=True):
        if wanted.is_used and not columns and wanted.naming != "any":
            raise HoldError(f"{subject} has no column {wanted.name!r}, which the SQL was checked with.")
        if wanted.is_used and not wanted.is_personal and (names := [c.name for c in columns if c.name in personal]):
            raise HoldError(f"{subject} may hold personal data in {names[0]!r}, which the SQL was not checked with.")
        shown += columns or [TypedColumn(wanted.name, "VARCHAR")]  # which is null, and keeps the others' positions
    return rows if any(column.naming == "any" for column in planned) else replace(rows, columns=tuple(shown))


def allowed_columns(plan: ColumnPlan | None, today: date) -> AllowedColumns | None:
    """Returns what a result may have, or None if it may have any columns.

    Raises HoldError if the SQL is already known to give one that it may not.
    """
    if not plan or not plan.is_general:
        return None
    is_excused = plan.excused_until is not None and today <= date.fromisoformat(plan.excused_until)
    allowed = [column for column in plan.output if is_excused or not column.is_personal]
    if refused := [column.name for column in plan.output if column not in allowed and column.naming != "any"]:
        raise refusal(refused)
    if any(column.naming == "any" for column in allowed):
        return None
    names = tuple(column.name.lower() for column in allowed if column.naming == "named")
    return AllowedColumns(names, unnamed=len(allowed) - len(names))


def personal_columns(plan: ColumnPlan | None, columns: Sequence[TypedColumn]) -> list[str]:
    """Returns the columns of a result that may hold personal data. Any that the plan did not foresee is one."""
    if not plan:
        return []
    matches = zip(plan.output, _matches(plan.output, columns), strict=True)
    others = {column for planned, found in matches if not planned.is_personal for column in found}
    return [column.name for column in columns if column not in others]


def _matches(planned: Sequence[PlannedColumn], columns: Sequence[TypedColumn]) -> list[list[TypedColumn]]:
    """Returns the real columns that each planned one stands for. Unnamed ones take what is left over, in order."""
    by_name = {column.name.lower(): column for column in columns}
    found = [by_name.pop(wanted.name.lower(), None) if wanted.naming == "named" else None for wanted in planned]
    left_over = list(by_name.values())
    unnamed = [position for position, wanted in enumerate(planned) if wanted.naming == "unnamed"]
    if len(unnamed) == len(left_over):
        for position, column in zip(unnamed, left_over, strict=True):
            found[position] = column
    return [
        left_over if wanted.naming == "any" else [column] if column else []
        for wanted, column in zip(planned, found, strict=True)
    ]
