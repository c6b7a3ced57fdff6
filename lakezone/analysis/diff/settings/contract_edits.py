"""Finds each setting that differs between two versions of a dataset's contract. It follows renamed columns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from lakezone.contracts.contract import TEMPORAL_KINDS, Contract, FileFormat, Property, normalized_name, sql_type
from lakezone.core.problems import KeyPath

from .catalog import meaning_of
from .contract_keys import NAMES_IN_ODCS, NESTED_MEANINGS, TIME_FORMAT
from .edit import SettingEdit, Subject
from .meaning import WORTH_TELLING, Tree
from .words import value_in_words

_TYPE_KEYS = ("kind", "precision", "scale")
_ENTRY_PATHS = {"items": "[]", "map_keys": ".(key)"}


def contract_edits(dataset: str, old: Tree, new: Tree) -> Iterator[SettingEdit]:
    """Yields the edits to each column, and then those to the contract as a whole. `dataset` is zone/owner/name."""
    zone, owner, name = dataset.split("/")
    path = ("zones", zone, "integrations", owner, "datasets", name, "contract")
    subject = Subject("contract of", dataset)
    new_columns = {column["name"]: column for column in new["properties"]}
    new_names = _new_names(old["properties"], new["properties"])

    for column in old["properties"]:
        if new_name := new_names.get(column["name"]):
            yield from _column_edits(replace(subject, column=new_name), path, column, new_columns[new_name])
        else:
            meaning, removed = meaning_of(Contract, "properties"), replace(subject, column=column["name"])
            yield SettingEdit(removed, "", path, column, None, meaning, "leaves the contract")
    for new_name, column in new_columns.items():
        if new_name not in new_names.values():
            yield from _new_column(replace(subject, column=new_name), path, column)

    yield from _edits(FileFormat, subject, path, old["file_format"], new["file_format"])
    old_rest = _following(old, lambda column: new_names.get(column, column), new)
    for rule in [rule for rule in old_rest["rules"] if _is_taken_over(rule, new)]:
        old_rest["rules"].remove(rule)
        summary = (
            f"now rejects each row that breaks {rule['label']}, and holds a delivery only by `hold.rejected_above`"
        )
        yield SettingEdit(subject, "", path, rule, None, WORTH_TELLING, summary)
    compared_above = dict.fromkeys(("properties", "file_format"))
    yield from _edits(Contract, subject, path, old_rest | compared_above, {**new, **compared_above})


def _new_names(old: list[Tree], new: list[Tree]) -> dict[str, str]:
    """Returns the name that each column goes on under. One that is merged into another that stays has none."""
    by_name = {column["name"].casefold(): column["name"] for column in new}
    names = {column["name"]: name for column in old if (name := by_name.get(column["name"].casefold()))}
    for column in new:
        earlier = {name.casefold() for name in column["renamed_from"]}
        for old_column in old:
            if old_column["name"].casefold() in earlier and column["name"] not in names.values():
                names[old_column["name"]] = column["name"]
    return names


def _column_edits(subject: Subject, path: KeyPath, old: Tree, new: Tree) -> Iterator[SettingEdit]:
    before, after = _as_compared(old), _as_compared(new)
    # Files may use the column's name, its physicalName or an earlier name. Only a name beyond those is other data.
    names_before = {normalized_name(name) for name in (old["name"], old["source"], *old["renamed_from"])}
    names_after = {normalized_name(name) for name in (new["name"], new["source"], *new["renamed_from"])}
    if normalized_name(old["source"]) in names_after and (new["source"] == new["name"] or names_after <= names_before):
        before["source"] = after["source"]
    still_known = [name for name in new["renamed_from"] if normalized_name(name) in names_before]
    before["renamed_from"] = list(dict.fromkeys([*old["renamed_from"], *still_known]))
    for edit in _edits(Property, subject, path, before, after):
        is_time_format = edit.key == "format" and new["kind"] in TEMPORAL_KINDS
        yield replace(edit, meaning=TIME_FORMAT) if is_time_format else edit
    yield from _nested_edits(subject, path, old, new)


def _nested_edits(subject: Subject, path: KeyPath, old: Tree, new: Tree) -> Iterator[SettingEdit]:
    """Yields the edits to the parts that an object or an array has in both contracts, at any depth."""
    meanings = {NAMES_IN_ODCS.get(key, key): meaning for key, meaning in NESTED_MEANINGS.items()}
    old_parts = _parts(old)
    for step, part in _parts(new).items():
        if old_part := old_parts.get(step):
            inner = replace(subject, column=f"{subject.column}{step}")
            for edit in _edits(Property, inner, path, _as_compared(old_part), _as_compared(part)):
                yield replace(edit, meaning=meanings.get(edit.key, edit.meaning))
            yield from _nested_edits(inner, path, old_part, part)


def _parts(column: Tree) -> dict[str, Tree]:
    """Returns what is nested in a property, by what each adds to its path, such as `.city` or `[]`."""
    entries = {step: column[key] for key, step in _ENTRY_PATHS.items() if column.get(key)}
    return entries | {f".{part['name']}": part for part in column.get("properties", ())}


def _new_column(subject: Subject, path: KeyPath, column: Tree) -> Iterator[SettingEdit]:
    plain = to_jsonable_python(Property(column["name"], column["name"], kind=""))
    edits = [replace(edit, is_in_new=True) for edit in _edits(Property, subject, path, plain, _as_compared(column))]
    settings = ", ".join(f"{edit.key}: {value_in_words(edit.new, edit.meaning)}" for edit in edits)
    yield SettingEdit(subject, "", path, None, column, meaning_of(Contract, "properties"), f"is new, with {settings}")
    yield from edits


def _as_compared(column: Tree) -> dict[str, Any]:
    """Returns a column whose `kind` is its whole type, so that a new type is one edit. A bound is text: `>= 0`.

    Nested properties are only named.
    """
    kind, precision, scale = (column[key] for key in _TYPE_KEYS)
    whole_type = sql_type(Property("", "", kind, precision, scale)).lower() if kind == "decimal" else kind
    bounds = [" ".join(bound) for bound in column["bounds"]]
    nested = {key: column.get(key) and "described" for key in _ENTRY_PATHS}
    nested["properties"] = [part["name"] for part in column.get("properties", ())]
    return {**column, **nested, "bounds": bounds, "kind": whole_type, "precision": 0, "scale": 0}


def _following(old: Tree, rename: Callable[[str], str], new: Tree) -> dict[str, Any]:
    """Returns an old contract with today's names of its columns."""
    primary_key = list(map(rename, old["primary_key"]))
    keys = [list(map(rename, key)) for key in old["keys"]]
    if primary_key != new["primary_key"]:  # which is an edit of its own
        keys = [key for key in keys if key != primary_key] + [key for key in new["keys"] if key == new["primary_key"]]
    return {
        **old,
        "primary_key": primary_key,
        "keys": keys,
        "personal": list(map(rename, old["personal"])),
        "rules": [{**rule, "columns": list(map(rename, rule["columns"]))} for rule in old["rules"]],
    }


def _is_taken_over(rule: Tree, new: Tree) -> bool:
    """Whether a rule that allowed some nulls or repeats has given way to a check on each row, which allows none."""
    required = [[column["name"]] for column in new["properties"] if column["required"]]
    row_checks = {"nullValues": required, "duplicateValues": new["keys"]}.get(rule["metric"], ())
    is_upper_limit = not rule["is_negated"] and all(sign in ("<", "<=") for sign, _ in rule["limits"])
    return is_upper_limit and rule["columns"] in row_checks and rule not in new["rules"]


def _edits(section: type, subject: Subject, path: KeyPath, old: Tree, new: Tree) -> Iterator[SettingEdit]:
    for key in dict.fromkeys([*new, *old]):
        before, after = old.get(key), new.get(key)
        if _in_any_order(before) != _in_any_order(after):
            yield SettingEdit(subject, NAMES_IN_ODCS.get(key, key), path, before, after, meaning_of(section, key))


def _in_any_order(value: Any) -> Any:
    return sorted(map(repr, value)) if isinstance(value, list) else value
