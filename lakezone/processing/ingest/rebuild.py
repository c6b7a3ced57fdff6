"""Makes a table again from raw, and swaps it in only if that has lost nothing.

The table keeps its rows from the deliveries that raw no longer has.
"""

from lakezone.processing.errors import ArchivedFileError, BadMarkerError, HoldError
from lakezone.processing.storage.folder import is_archived
from lakezone.processing.tables.columns import (
    contract_columns,
)
from lakezone.processing.tables.key_notes import count_deletions_by
from lakezone.processing.tables.state import LedgerEntry
from lakezone.processing.tables.upkeep import expire_rows

from .attempts import MAX_KILLS, OUT_OF_RESOURCES, REBUILD
from .kept_rows import KeptRows
from .losses import count_lost_rows, count_rejected_keys_with_no_row, count_rows_of, count_rows_with_values
from .publisher import SHRUNK, DatasetIngestion, Publisher
from .raw_layout import find_in_raw
from .reading import is_appended, merge_rule, reading_settings
from .settled_days import reopen_days
from .verdicts import own_fault


def reason_to_rebuild(ingestion: DatasetIngestion) -> str:
    """Says why the table must be rebuilt, or returns nothing."""
    dataset, state, arrivals = ingestion.dataset, ingestion.table.state, ingestion.arrivals
    if state.rebuild != dataset.rebuild:
        return f"`rebuild` is {dataset.rebuild}"
    if state.rule.view != merge_rule(dataset).view:
        return "the dataset's view has changed"
    if state.rule != merge_rule(dataset, state.rule):
        return "the dataset's kind, primary key or `changes` has changed"
    if retyped := [column for column in contract_columns(dataset.contract) if column not in state.columns]:
        return f"the column {retyped[0].name!r} is now {retyped[0].type}"
    if state.needs_replay:
        return "a late delivery changes what later ones delete"
    for name, entry in state.deliveries.items() if state.rule.key else ():
        if entry.status == "published" and (name in dataset.discard or arrivals.must_read_again(name, entry)):
            return f"{name} was merged, and is now {'discarded' if name in dataset.discard else 'different'}"
    return ""


def rebuild(ingestion: DatasetIngestion, reason: str) -> None:
    """Rebuilds the table and commits. If that would lose rows, it raises HoldError, and the table stays as it was."""
    table, fingerprint = ingestion.table, _fingerprint(ingestion)
    if table.state.held_rebuild and table.state.held_rebuild[0] == fingerprint:
        raise HoldError(table.state.held_rebuild[1])
    attempts = ingestion.attempts
    try:
        if attempts.unfinished(REBUILD) >= MAX_KILLS and ingestion.dataset.hold.crashes:
            raise HoldError("that has killed the job twice. Give the job more `cpus`, and `rebuild` a new number.")
        with attempts.noting(REBUILD, OUT_OF_RESOURCES), table.sql.raising_storage_errors():
            _Rebuild(ingestion).run()
    except HoldError as error:
        table.roll_back()
        cause = f"The table must be rebuilt, since {reason}. It is unchanged, because {error}"
        if not ingestion.unreadable:  # otherwise the next run may do better
            table.state.held_rebuild = (fingerprint, cause)
        raise HoldError(cause) from None
    attempts.forget([REBUILD])
    ingestion.context.log.event("rebuilt", cause=reason, rows=table.row_count)


def _fingerprint(ingestion: DatasetIngestion) -> str:
    """Returns a hash of all that a rebuild goes by, so that one which was held is not tried again in vain."""
    dataset, state, arrivals = ingestion.dataset, ingestion.table.state, ingestion.arrivals
    config = (reading_settings(dataset), dataset.hold, dataset.resent, dataset.accept, dataset.discard, dataset.rebuild)
    known = sorted(arrivals.raw.keys() & state.deliveries.keys())
    listings = [(name, arrivals.raw[name].listing, arrivals.raw[name].marked_at) for name in known]
    return state.digest(config, listings, state.snapshot, arrivals.corrected)


class _Rebuild:
    """One rebuild. It changes the table's files and state as it goes, and commits them only at the end."""

    def __init__(self, ingestion: DatasetIngestion) -> None:
        self._ingestion = ingestion
        self._dataset, self._table, self._state = ingestion.dataset, ingestion.table, ingestion.table.state
        # Only a rebuild that was asked for can be accepted, so an entry that stays in the config permits no later one.
        self._is_asked_for = self._state.rebuild != self._dataset.rebuild
        self._may_lose_rows = self._is_asked_for and f"rebuild={self._dataset.rebuild}" in self._dataset.accept
        self._old_rows, self._old_rule = self._table.rows(), self._state.rule
        self._withdrawn: list[str] = []  # discarded or changed, after a whole delivery that left older rows in place

    def run(self) -> None:
        dataset, table, state = self._dataset, self._table, self._state
        if state.settled_days:
            reopen_days(table, state.settled_days)
            source = self._ingestion.context.storage.folder(dataset.source)
            self._ingestion.arrivals.raw = find_in_raw(source, state, dataset.stream).raw
        old_count, old_snapshot = table.row_count, state.snapshot
        names = [name for name, _ in state.in_order()]
        if dataset.kind == "master" and old_snapshot in names:  # the snapshots before it make no difference
            names = names[names.index(old_snapshot) :]
        readable = [name for name in names if name not in dataset.discard and self._can_read(name)]
        readable = self._after_lost_ones_that_need_order(names, readable)
        superseded = self._superseded(names, readable)
        readable = [name for name in readable if name not in superseded]
        withdraws_a_whole = any(state.deliveries[name].is_whole for name in self._withdrawn)
        earlier = {name: state.deliveries.pop(name) for name in readable}
        kept = [name for name in names if name not in earlier and state.deliveries[name].status == "published"]
        self._check_discards([name for name in kept if name not in superseded])
        kept = [name for name in kept if name not in dataset.discard]

        corrected = self._corrections_after([name for name in kept if name not in superseded], earlier)
        kept_rows = KeptRows(self._ingestion, kept, self._refuse)
        kept_rows.keep_key_notes()
        self._start_empty(kept)
        kept_count = kept_rows.add_to_table() if dataset.kind != "master" or old_snapshot in kept else 0
        publisher = Publisher(self._ingestion, earlier)
        publisher.publish(readable)

        if unread := [name for name in readable if name in self._ingestion.unreadable]:
            raise HoldError(f"{unread[0]} could not be read. {self._ingestion.unreadable[unread[0]]}")
        kept_rows.check_new_view()
        if dataset.kind != "master":
            with_losses = (name for name in readable if publisher.loses_rows(name))
            self._check_losses([name for name in with_losses if not self._is_judged_anew(name)], earlier)
            self._check_rows(earlier, corrected)
            if self._withdrawn:
                self._check_rejected_keys(withdraws_a_whole)
            if state.rule != self._old_rule and (lost := kept_count - count_rows_of(table, kept)):
                self._refuse(f"{lost} rows that raw no longer has would be replaced or deleted by others.")
        elif not state.snapshot:
            raise HoldError("no delivery passes under today's config. The next good one ends this.")
        elif self._old_rule.kind != "master" and table.row_count < old_count:
            self._refuse(f"the last delivery has {table.row_count} rows, and the table has {old_count}.")
        elif old_snapshot and publisher.loses_rows(old_snapshot) and state.snapshot not in names[1:]:
            self._check_losses([old_snapshot], earlier)
        for name in state.deliveries.keys() & dataset.discard:
            self._ingestion.records.write_new_verdict(name, state.deliveries[name])
        state.needs_replay = False
        expire_rows(table, dataset.delete_after_days, self._ingestion.context.now)  # which raw may have brought back
        publisher.commit()

    def _after_lost_ones_that_need_order(self, names: list[str], readable: list[str]) -> list[str]:
        """Leaves out the deliveries that can't be merged without a later one that raw has lost. Their rows are kept."""
        can_read, has_whole = set(readable), False
        start = 0
        for index, name in enumerate(names if self._old_rule.key else ()):
            entry = self._state.deliveries[name]
            if entry.status == "published" and name not in self._dataset.discard:
                has_whole |= entry.is_whole
                if name not in can_read and (has_whole or entry.has_repeats):
                    start = index
        return [name for name in names[start:] if name in can_read]

    def _superseded(self, names: list[str], readable: list[str]) -> set[str]:
        """Returns the deliveries before a whole one that was read under today's contract, if some of them were not.

        They may lack a column that is required now. It left rows of theirs only for the keys that it rejected. Those
        are kept if they do lack such a column, since no reading of their deliveries could give them again.
        """
        dataset, state, settings = self._dataset, self._state, reading_settings(self._dataset)
        if not self._old_rule.key or self._old_rule.order_by or self._old_rule.view or state.needs_replay:
            return set()
        has_old_settings, before_one_with_rejections = False, []
        for index, name in enumerate(names):
            entry = state.deliveries[name]
            if entry.status != "published" or not (facts := entry.facts):
                continue
            if name in dataset.discard or self._ingestion.arrivals.has_changed(name, entry):
                break  # the verdicts on later ones may change
            if entry.is_whole and name in readable and facts.settings == settings and has_old_settings:
                if facts.rows_accepted == facts.rows_read:
                    return set(names[:index])
                before_one_with_rejections = before_one_with_rejections or names[:index]
            has_old_settings |= facts.settings != settings
        if not (before_one_with_rejections and self._can_keep_rows_of(before_one_with_rejections)):
            return set()
        self._withdrawn = [name for name in names if self._is_withdrawn(name)]
        return set(before_one_with_rejections)

    def _can_keep_rows_of(self, deliveries: list[str]) -> bool:
        """Says whether the key is as it was, and each row of these deliveries lacks a column that is required now."""
        contract, state = self._dataset.contract, self._state
        key_columns = {column for column in contract_columns(contract) if column.name in self._old_rule.key}
        if merge_rule(self._dataset, state.rule) != self._old_rule or not key_columns <= set(state.columns):
            return False
        required = [column.name for column in contract.properties if column.required]
        return not count_rows_with_values(self._table, deliveries, required)

    def _is_withdrawn(self, name: str) -> bool:
        entry, arrivals = self._state.deliveries[name], self._ingestion.arrivals
        return entry.status == "published" and (name in self._dataset.discard or arrivals.has_changed(name, entry))

    def _check_rejected_keys(self, had_whole: bool) -> None:
        """Refuses to take a delivery back if it may have replaced or deleted one of the rows that were to be kept."""
        changes = self._old_rule.changes
        may_have_deleted = had_whole or bool(changes and changes.deleted_when)
        if lost := count_rejected_keys_with_no_row(self._table, None if may_have_deleted else self._old_rows):
            self._refuse(
                f"{self._withdrawn[0]} may have replaced the last good rows of {lost} keys, whose later rows were "
                "rejected. Those rows lack a column that is required now."
            )

    def _is_judged_anew(self, name: str) -> bool:
        """Says whether a whole delivery is held only by comparison with others, of which some have come or gone."""
        entry = self._state.deliveries[name]
        if self._is_asked_for or not (entry.facts and entry.is_whole) or own_fault(self._dataset, entry.facts):
            return False
        return entry.status == "held"

    def _can_read(self, name: str) -> bool:
        """Says whether the whole of a delivery is in raw, and not in the archive tier."""
        raw = self._ingestion.arrivals.whole_in_raw(name, self._state.deliveries[name])
        if not raw:
            return False
        try:
            delivery = raw.open()
        except ArchivedFileError:
            return False
        except BadMarkerError as error:
            raise HoldError(f"{name} could not be read. {error}") from None
        return not any(is_archived(delivery.source, file) for file in delivery.files)

    def _start_empty(self, kept: list[str]) -> None:
        dataset, table, state = self._dataset, self._table, self._state
        rule = merge_rule(dataset, state.rule)
        for name in kept:
            entry, arrivals = state.deliveries[name], self._ingestion.arrivals
            if arrivals.has_changed(name, entry):  # and it is archived, so it must not call for another rebuild
                entry.listing, entry.marked_at = None, arrivals.raw[name].marked_at
        for name, entry in state.deliveries.items():
            if name in dataset.discard:
                entry.status, entry.files_in_table = "discarded", []
            elif entry.facts and not is_appended(dataset):
                entry.facts.files, entry.files_in_table = [], []
        table.files = {}
        state.rule, state.columns = rule, contract_columns(dataset.contract)
        state.snapshot = state.snapshot if dataset.kind == "master" and state.snapshot in kept else None
        state.unfilled_columns = [] if self._is_asked_for else state.unfilled_columns
        state.rebuild, state.held_rebuild = dataset.rebuild, None
        table.note_rows_changed()

    def _check_discards(self, not_read: list[str]) -> None:
        """Refuses to discard a merged delivery if raw no longer has the rows that it may have replaced."""
        has_lost_history, discarded = False, None
        for name in not_read if self._old_rule.key else ():
            if name in self._dataset.discard:
                discarded = name
                if has_lost_history:
                    self._refuse(f"{name} may have replaced rows of deliveries that raw no longer has.")
                continue
            has_lost_history = True
            if discarded and self._state.deliveries[name].has_repeats:
                self._refuse(f"rows of {discarded} may have come again in {name}, which raw no longer has.")

    def _corrections_after(self, kept: list[str], earlier: dict[str, LedgerEntry]) -> list[str]:
        """Returns the merged deliveries that have changed, and may have replaced rows that raw no longer has."""
        if not (kept and self._old_rule.key):
            return []
        first_lost = self._state.deliveries[kept[0]].stamp
        changed = (name for name, entry in earlier.items() if self._ingestion.arrivals.has_changed(name, entry))
        corrected = [name for name in changed if earlier[name].stamp > first_lost]
        has_whole = any(earlier[name].is_whole and earlier[name].status == "published" for name in corrected)
        if has_whole or (self._state.key_notes and count_deletions_by(self._table, corrected)):
            self._refuse(f"{corrected[0]} has changed, and may have deleted rows that raw no longer has.")
        return corrected

    def _check_rows(self, earlier: dict[str, LedgerEntry], corrected: list[str]) -> None:
        """Refuses the losses that no delivery's count shows."""
        table, state = self._table, self._state
        current = {column.name for column in state.columns}
        dropped = [name for name, _ in self._old_rows.columns if name in state.former_columns and name not in current]
        if dropped and not self._is_asked_for and state.rule.view == self._old_rule.view:
            raise HoldError(
                f"it would drop the former column {dropped[0]!r}. List column={dropped[0]} in `discard`, or name it "
                "in the `renamedFrom` of the property that took its place."
            )
        if state.rule != self._old_rule:
            return
        if lost := count_lost_rows(table, self._old_rows, corrected):
            self._refuse(
                f"{corrected[0]} no longer has {lost} of its keys, and raw has lost the rows that they replaced."
            )
        # These move rows from one delivery to another, which is no loss if each is read as it was before.
        moves_rows = any(
            entry.is_whole or entry.has_repeats for entry in (*earlier.values(), *state.deliveries.values())
        )
        with_rejections = [
            name
            for name, entry in earlier.items()
            if not self._ingestion.arrivals.has_changed(name, entry)
            if (facts := state.deliveries[name].facts) and facts.rows_accepted < facts.rows_read
            if not (moves_rows and entry.facts and entry.facts.settings == facts.settings)
        ]
        if lost := count_lost_rows(table, self._old_rows, with_rejections):
            self._refuse(f"{lost} published rows would be rejected or changed.")

    def _check_losses(self, deliveries: list[str], earlier: dict[str, LedgerEntry]) -> None:
        if deliveries and self._ingestion.arrivals.has_changed(deliveries[0], earlier[deliveries[0]]):
            if not self._may_lose_rows:
                raise HoldError(f"of {deliveries[0]}. {SHRUNK}")
        elif deliveries:
            others = f" and {len(deliveries) - 1} more" if len(deliveries) > 1 else ""
            cause = self._state.deliveries[deliveries[0]].cause.partition(" To publish")[0]
            self._refuse(
                f"it would lose rows of {deliveries[0]}{others}. {cause} "
                f"What was rejected is in the error layer, below rebuild={self._dataset.rebuild}/."
            )

    def _refuse(self, cause: str, purpose: str = "To give up those rows") -> None:
        if self._may_lose_rows:
            return
        number = self._dataset.rebuild if self._is_asked_for else self._dataset.rebuild + 1
        ask = "" if self._is_asked_for else f"set `rebuild: {number}` and "
        raise HoldError(f"{' '.join(cause.split())} {purpose}, {ask}list rebuild={number} in `accept`.")
