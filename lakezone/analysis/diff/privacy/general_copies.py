"""Changes to what a general copy holds."""

from collections.abc import Iterator

from lakezone.analysis.access.decide import who_can
from lakezone.analysis.diff.access_changes import has_usual_access
from lakezone.analysis.diff.settings.words import listed
from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.core.layers import TOP_FOLDER
from lakezone.core.naming import digest

from .planned_tables import PlannedTables, owner_of, zone_of

_READERS_FIRST = "Make sure that its readers are ready, then accept this."


def changed_columns(before: PlannedTables, after: PlannedTables) -> Iterator[UnsafeChange]:
    """Finds a copy that shows more than before, or less. Any treatment but `keep` hides what another one shows."""
    for name, copy in after.copies.items():
        old, new = dict(before.copies[name].columns) if name in before.copies else {}, dict(copy.columns)
        facts = after.validated[name]
        wider = [column for column, treatment in new.items() if old.get(column) not in (treatment, "keep")]
        if wider and facts.general_copy:
            shown = [_in_words(column, old.get(column), new[column], column in facts.personal) for column in wider]
            subject = f"The general copy of {name} now shows" if old else f"Dataset {name} gets a general copy, with"
            what = f"{subject} {', '.join(shown)}. {readers_in_words(after.snapshot, name)}"
            instead = f"Have {facts.general_copy.approved_by} approve these columns, then accept this."
            yield UnsafeChange(f"general-copy:{name}:{digest(*sorted(shown))}", what, instead, zone_of(name))
        narrower = [f"loses {column}" for column in old if column not in new]
        narrower += [f"has {column} as {how}" for column, how in new.items() if old.get(column) == "keep" != how]
        if narrower:
            what = (
                f"The general copy of {name} {', and '.join(narrower)}. Its old files are deleted, and whatever reads "
                "those values fails or gets others."
            )
            id_ = f"general-copy-narrowed:{name}:{digest(*sorted(narrower))}"
            yield UnsafeChange(id_, what, _READERS_FIRST, zone_of(name))


def removed(before: PlannedTables, after: PlannedTables) -> Iterator[UnsafeChange]:
    for name in sorted(before.copies.keys() - after.copies.keys()):
        if owner_of(name) in after.deleting_copies:
            what = f"The general copy of {name} ends, so its job deletes it, and whatever reads it fails."
            yield UnsafeChange(f"general-copy-removed:{name}", what, _READERS_FIRST, zone_of(name))
        else:
            what = (
                f"The general copy of {name} ends, and no job is left to delete it. It stays in the general folder, "
                "where no opt-out or erasure reaches it."
            )
            instead = "Keep `general_copy`, retire the owner, and let its job run. Or delete the copy, and accept this."
            yield UnsafeChange(f"general-copy-left:{name}", what, instead, zone_of(name))


def readers_in_words(snapshot: PlanSnapshot, dataset_id: str) -> str:
    """Says who can read a dataset's general copy, and who of them can't read the dataset itself."""
    zone, owner, _ = dataset_id.split("/")
    access = snapshot.access

    def readers_of(data_class: str) -> list[str]:
        folder = access.data_folders[f"{zone}:enriched/{TOP_FOLDER}/{owner}/{data_class}"]
        allowed = who_can(access, "read", access.target_of(folder))
        return [who.name for who, _ in allowed if not has_usual_access(access, who, folder)]

    with_the_original = set(readers_of("sensitive"))
    if readers := [name for name in readers_of("general") if name not in with_the_original]:
        return f"That is new to {listed(readers)}, who can read the copy and not the sensitive table."
    return "So far, only readers of the sensitive table can read the copy."


def _in_words(column: str, old: str | None, new: str, is_personal: bool) -> str:
    notes = ["kept as it is" if new == "keep" else new]
    notes += [f"was {old}"] if old else []
    notes += ["labelled as personal"] if is_personal and new == "keep" else []
    return f"{column} ({', '.join(notes)})"
