"""Carries into a rebuilt table what it had from the deliveries that raw has lost: their rows and their deletions."""

from collections.abc import Callable
from dataclasses import replace

from lakezone.processing.database import identifier, query_integer
from lakezone.processing.errors import HoldError
from lakezone.processing.tables.columns import (
    DELIVERY_COLUMNS,
    FILE_COLUMN,
    ROW_COLUMN,
    came_in_sql,
    contract_columns,
    stored_values_sql,
)
from lakezone.processing.tables.data_files import add_rows
from lakezone.processing.tables.key_notes import count_deletions_by, key_notes_sql, replace_key_notes
from lakezone.processing.tables.rows import stored_rows_sql, write_parquet

from .applying import merge_engine
from .conversion import Conversion
from .merge import merge_changes
from .publisher import DatasetIngestion
from .reading import merge_rule

# Takes a cause and the start of a sentence on how to go on, and raises HoldError unless the rebuild is accepted.
Refuse = Callable[[str, str], None]


class KeptRows:
    """Make it while the table still has its old rows and its old rule."""

    def __init__(self, ingestion: DatasetIngestion, deliveries: list[str], refuse: Refuse) -> None:
        self._ingestion, self._table, self._deliveries, self._refuse = ingestion, ingestion.table, deliveries, refuse
        self._old_rows, self._old_rule = self._table.rows(), self._table.state.rule
        self._is_kept_sql = came_in_sql(deliveries)
        self._view = merge_rule(ingestion.dataset).view

    @property
    def has_new_view(self) -> bool:
        """If so, no row is kept, since another view made it."""
        return self._view != self._old_rule.view

    def keep_key_notes(self) -> None:
        """Keeps these deliveries' notes of deleted keys, and no others. Call it before the table gets its new rule."""
        table, state, dataset = self._table, self._table.state, self._ingestion.dataset
        if not (state.key_notes and self._deliveries) or bool(self._view) != bool(self._old_rule.view):
            state.key_notes = None
            return
        rule = merge_rule(dataset, state.rule)
        key_columns = {column for column in contract_columns(dataset.contract) if column.name in rule.key}
        has_new_key = rule.key != state.rule.key or not key_columns <= set(state.columns)
        if has_new_key and not (rule.view and rule.key):  # the notes' hashes are of the old key
            if deleted := count_deletions_by(table, self._deliveries):
                cause = (
                    f"{deleted} keys of deliveries that raw no longer has were deleted or erased, and could come back."
                )
                self._refuse(cause, "To go on all the same")
            state.key_notes = None
            return
        # A value of another column says nothing about the new order, so such a note then goes by its delivery.
        columns = "*" if rule.order_by == state.rule.order_by else "* REPLACE (NULL::VARCHAR AS order_text)"
        replace_key_notes(table, f"SELECT {columns} FROM ({key_notes_sql(table)}) WHERE {self._is_kept_sql}")

    def add_to_table(self) -> int:
        """Adds the rows to the emptied table under today's contract, a file at a time, and returns their count."""
        table, old_rows = self._table, self._old_rows
        # Raw can't give back these rows' values of a column that has left the contract, so that column stays.
        conversion = Conversion.to_contract(old_rows.columns, self._ingestion.dataset.contract).keeping_leftovers()
        unchanged = (*DELIVERY_COLUMNS, FILE_COLUMN)
        more = f"{stored_values_sql(unchanged)}, row_number() OVER () AS {ROW_COLUMN.name}"
        total = 0
        for file in old_rows.files if self._deliveries and not self.has_new_view else ():
            in_file = replace(old_rows, files=(file,)).typed_sql(table.sql, (*old_rows.columns, *unchanged))
            rows = f"FROM ({in_file}) WHERE {self._is_kept_sql}"
            if count := query_integer(table.sql.database, f"SELECT count(*) FROM ({rows})"):
                total += count
                table.state.columns = conversion.columns
                self._check_conversion(conversion, rows)
                self._add(f"SELECT {conversion.values_sql()}, {more} FROM ({rows})")
        return total

    def check_new_view(self) -> None:
        """Refuses to lose what only these deliveries had. Call it once the others have been read with the new view."""
        table, state = self._table, self._table.state
        if not (self.has_new_view and self._deliveries):
            return
        if state.snapshot in self._deliveries:
            raise HoldError("raw no longer has its snapshot to make the rows of. The next good delivery ends this.")
        if self._view and self._old_rule.view and self._old_rule.key and state.rule.key:
            lost, unit = count_deletions_by(table, self._deliveries), "resources"  # which no other delivery has
        else:
            rows = self._old_rows.stored_sql(table.sql, DELIVERY_COLUMNS)
            lost = query_integer(table.sql.database, f"SELECT count(*) FROM ({rows}) WHERE {self._is_kept_sql}")
            unit = "rows"
        if lost and state.rule.kind != "master":
            self._refuse(
                f"{lost} {unit} came only in deliveries that raw no longer has. "
                "Undo the change, have everything exported again, and then make it.",
                "To give up their rows",
            )

    def _check_conversion(self, conversion: Conversion, rows: str) -> None:
        if inexact := conversion.inexact_columns(self._table.sql.database, rows):
            name, new_type = inexact[0]
            raise HoldError(
                f"some rows that raw has lost have values in {name!r} that {new_type} can't hold exactly. "
                "Give the column its old type, or list their deliveries in `discard`."
            )
        if conversion.respelled:
            self._refuse(
                f"rows that raw no longer has would get {conversion.respelled[0]!r} as text that may not be as it "
                "was sent, such as 7 for 007.",
                "To convert them all the same",
            )

    def _add(self, rows: str) -> None:
        table, rule = self._table, self._table.state.rule
        database, file = table.sql.database, table.sql.new_file()
        has_key = " AND ".join(f"{identifier(name)} IS NOT NULL" for name in rule.key) or "true"
        if rule.key and query_integer(database, f"SELECT count(*) FROM ({rows}) WHERE NOT ({has_key})"):
            self._refuse("some rows that raw has lost have no value for the key.", "To give up those rows")
        count = write_parquet(database, f"FROM ({rows}) WHERE {has_key}", file)
        if rule.key and rule != self._old_rule and not rule.view:
            engine = merge_engine(self._ingestion.dataset, self._ingestion.context)
            merge_changes(table, [file], may_repeat_keys=True, engine=engine)
        else:
            add_rows(table, stored_rows_sql([file], table.stored_columns), count, file.stat().st_size)
        file.unlink()
