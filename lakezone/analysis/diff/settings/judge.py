"""Judges each setting that differs between two plans, by what its key says that a change means."""

from collections.abc import Iterator

from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.analysis.diff.unsafe_change import UnsafeChange
from lakezone.config.recorded_settings import RecordedSettings
from lakezone.core.naming import digest

from .config_edits import config_edits
from .contract_edits import contract_edits
from .defeated import defeated_edits
from .edit import SettingEdit
from .shared_edits import merged
from .words import listed

_OWNER_DEPTH = 4  # an owner's path is zones, the zone, the section and the owner


def judge_settings(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange | str]:
    """Yields each unsafe change, and a sentence for each other change that is worth telling."""
    if base.settings and head.settings:
        unsafe = []
        for edit in _all_edits(base.settings, head.settings):
            verdict = _judge(edit, _is_retired(base.settings, edit), _is_retired(head.settings, edit))
            if isinstance(verdict, UnsafeChange):
                unsafe.append((edit, verdict))
            elif verdict:
                yield verdict
        yield from merged(unsafe, head.document)
        yield from _new_contracts(base.settings, head.settings)
        yield from _changed_views(base.settings, head.settings)
        yield from _returning_unseen(base.settings, head.settings)
    yield from defeated_edits(base, head)


def _all_edits(old: RecordedSettings, new: RecordedSettings) -> Iterator[SettingEdit]:
    yield from config_edits(old.config, new.config)
    for dataset, contract in new.contracts.items():
        if old.contracts.get(dataset, contract) != contract:
            yield from contract_edits(dataset, old.contracts[dataset], contract)


def _new_contracts(old: RecordedSettings, new: RecordedSettings) -> Iterator[str]:
    for dataset, contract in new.contracts.items():
        if dataset not in old.contracts:
            columns = listed(column["name"] for column in contract["properties"])
            personal = listed(contract["personal"]) or "none"
            yield f"Dataset {dataset} has the columns {columns}. Labelled as personal: {personal}."


def _changed_views(old: RecordedSettings, new: RecordedSettings) -> Iterator[UnsafeChange]:
    for dataset, view in new.views.items():
        if old.views.get(dataset, view) != view:
            yield UnsafeChange(
                f"view:{dataset}:{view}",
                f"The view of {dataset} changes. Its table is rebuilt from raw, and may get other rows and values.",
                "Make sure that raw still has every resource, or export them all again first. Then accept this.",
                dataset.partition("/")[0],
            )


def _judge(edit: SettingEdit, was_retired: bool, is_retired: bool) -> UnsafeChange | str | None:
    meaning = edit.meaning
    # A retired owner's datasets have no resources, so no check on resources would see an edit to one.
    is_in_a_dataset = edit.path[_OWNER_DEPTH : _OWNER_DEPTH + 1] == ("datasets",)
    is_reported_elsewhere = meaning.reported_as and not (is_in_a_dataset and (was_retired or is_retired))
    is_tidying_up = is_retired and edit.summary and edit.new is None and not edit.subject.column
    if edit.is_unsafe and not is_reported_elsewhere and not is_tidying_up:
        id_ = f"class:{edit.subject.name}:{edit.new}" if meaning.reported_as == "class" else edit.id
        return UnsafeChange(id_, f"{edit} {meaning.harm}", meaning.instead, edit.zone)
    return str(edit) if meaning.is_told and not edit.is_in_new else None


def _is_retired(settings: RecordedSettings, edit: SettingEdit) -> bool:
    if len(edit.path) <= _OWNER_DEPTH:
        return False
    _, zone, section, name = map(str, edit.path[:_OWNER_DEPTH])
    owner = settings.config["zones"].get(zone, {}).get(section, {}).get(name)
    return isinstance(owner, dict) and bool(owner.get("retired"))


def _returning_unseen(old: RecordedSettings, new: RecordedSettings) -> Iterator[UnsafeChange]:
    """Finds a retired owner that comes back with something that can't be compared with what it had before."""
    for zone, section, name, owner in new.owners():
        before = old.config["zones"].get(zone, {}).get(section, {}).get(name)
        if not before or not before["retired"] or owner["retired"]:
            continue
        unseen = ["its source"] if owner.get("source") and not before.get("source") else []
        for dataset in owner.get("datasets", ()):
            dataset_id = f"{zone}/{name}/{dataset}"
            if dataset not in before["datasets"]:
                unseen.append(f"dataset {dataset}")
            elif section == "products":  # its SQL was not traced while it was retired
                unseen.append(f"the SQL and the columns of {dataset}")
            elif dataset_id in new.contracts and dataset_id not in old.contracts:
                unseen.append(f"the contract of {dataset}")
            elif dataset_id in new.views:
                unseen.append(f"the view of {dataset}")
        if unseen:
            sql = [text for dataset_id, text in new.sql.items() if dataset_id.startswith(f"{zone}/{name}/")]
            what = (
                f"Owner {zone}/{name} comes back from retirement with {', '.join(unseen)}, which the base lacks. "
                "Its folders may hold data of another class or shape, and a claim may be for other SQL."
            )
            instead = "Compare them with the config from before it was retired, then accept this."
            yield UnsafeChange(f"returns:{zone}/{name}:{digest(*unseen, *sql)}", what, instead, zone)
