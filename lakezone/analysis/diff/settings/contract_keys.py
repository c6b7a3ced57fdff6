"""What a change means to each setting of a contract. A looser rule is unsafe, and a tighter one is worth telling."""

from decimal import Decimal, InvalidOperation
from typing import Any

from lakezone.contracts.contract import ANY_KIND, Contract, FileFormat, Property

from .directions import (
    CHANGES,
    GETS_LARGER,
    GETS_SMALLER,
    IS_REMOVED,
    IS_REPLACED_OR_REMOVED,
    LOSES,
    TURNS_OFF,
    TURNS_ON,
    Direction,
)
from .meaning import HARMLESS, WORTH_TELLING, Meaning, Meanings, Tree, unsafe
from .words import as_period

Limit = tuple[str, str]  # an SQL operator, and a number or a time in ISO form

# The names that a contract's file has for the settings that are called something else here.
NAMES_IN_ODCS = {
    "source": "physicalName",
    "kind": "type",
    "bounds": "limits",
    "multiple_of": "multipleOf",
    "min_length": "minLength",
    "max_length": "maxLength",
    "patterns": "pattern",
    "has_offset": "timezone",
    "timezone": "defaultTimezone",
    "valid_values": "validValues",
    "reference_values": "referenceData",
    "forbidden_values": "missingValues",
    "renamed_from": "renamedFrom",
    "not_personal": "classification: internal",
    "keys": "unique",
    "primary_key": "primaryKey",
    "rules": "quality",
    "max_age_seconds": "slaProperties",
    "decimal_separator": "decimalSeparator",
    "null_values": "nullValues",
    "ignore_extra_columns": "extraColumns",
    "has_header": "header",
    "footer_lines": "footerLines",
    "rows_at": "rowsAt",
    "thousands_separator": "thousandsSeparator",
    "truncates_sub_microseconds": "subMicroseconds",
    "is_plain_number": "number with no size",
    "is_declared_as_date": "date with a time",
    "is_converted_to_text": "conversion to text in a database",
    "map_keys": "key",
    "required_keys": "requiredKeys",
    "min_entries": "minEntries",
    "max_entries": "maxEntries",
    "has_unique_items": "uniqueItems",
}


def _ordered(text: str) -> Any:
    try:
        return Decimal(text)
    except InvalidOperation:
        return text  # a time in ISO form, which sorts as text


def _implies(limit: Limit, other: Limit) -> bool:
    """Whether every value that meets a limit meets the other one."""
    (operator, value), (other_operator, other_value) = ((sign, _ordered(text)) for sign, text in (limit, other))
    if type(value) is not type(other_value):
        return False
    if value == other_value:
        return operator == other_operator or (other_operator in (">=", "<=") and operator in ("=", other_operator[0]))
    side = ">" if value > other_value else "<"
    return operator in ("=", side, f"{side}=") and other_operator in ("<>", side, f"{side}=")


def _is_looser(old: list[Limit], new: list[Limit]) -> bool:
    return not all(any(_implies(limit, old_limit) for limit in new) for old_limit in old)


def _as_limits(bounds: list[str]) -> list[Limit]:
    return [(operator, value) for operator, _, value in (bound.partition(" ") for bound in bounds)]


def _is_kept(old: Tree, new: Tree) -> bool:
    """Whether a rule on a whole delivery measures what an old one did, and is at least as strict."""
    if any(old.get(key) != new.get(key) for key in old.keys() | new.keys() if key not in ("label", "limits")):
        return False
    if old["is_negated"]:  # its limits give a range that is forbidden
        return not _is_looser(new["limits"], old["limits"])
    return not _is_looser(old["limits"], new["limits"])


def _rule_in_words(rule: Tree) -> str:
    limits = " and ".join(f"{sign} {number}{'%' if rule['is_percent'] else ''}" for sign, number in rule["limits"])
    details = [", ".join(rule["values"] or ()), rule["pattern"], rule["query"]]
    measure = " ".join([rule["label"], *(f"({' '.join(detail.split())})" for detail in details if detail)])
    return f"{measure} not ({limits})" if rule["is_negated"] else f"{measure} {limits}"


_GETS_LOOSER = Direction("gets looser", lambda old, new: _is_looser(_as_limits(old), _as_limits(new)))
_LOSES_A_RULE = Direction(
    "loses a rule, or one gets looser",
    lambda old, new: not all(any(_is_kept(old_rule, rule) for rule in new) for old_rule in old),
)
_LOSES_A_KEY = Direction(
    "loses a key", lambda old, new: not all(any(set(key) <= set(old_key) for key in new) for old_key in old)
)
_ALLOWS_OTHER_STEPS = Direction(
    "allows other values", lambda old, new: old is not None and (new is None or Decimal(new) % Decimal(old) != 0)
)


def _looser(direction: Direction) -> Meaning:
    harm = "Rows that are rejected today would reach the table."
    return unsafe(direction, harm, "Make sure that its readers can take such rows, then accept this.")


def _read_differently(direction: Direction = CHANGES) -> Meaning:
    harm = "Files are read differently, so new rows may not agree with old ones, and a rebuild rereads old files so."
    return unsafe(direction, harm, "Try an old file and a new one with `lakezone process`, then accept this.")


TIME_FORMAT = _read_differently()
"""Stands in for the meaning of `format` on a date or a time, where it says how a value is read."""

NESTED_MEANINGS = {
    "kind": _looser(Direction("changes", lambda old, new: old not in (ANY_KIND, new), is_one_way=False)),
    **dict.fromkeys(("source", "timezone", "null_values", "is_plain_number"), _looser(CHANGES)),
}
"""Stand in for the meanings of a column's settings, on a nested property. Its text is stored as it came."""

_TYPE = unsafe(CHANGES, "The table may be rebuilt.", "Make sure that its old files suit the new type.", "retyped")

MEANINGS: Meanings = {
    Contract: {
        "id": WORTH_TELLING,
        "version": WORTH_TELLING,
        "properties": unsafe(IS_REMOVED, "The column is empty in new rows.", "Keep it.", "column-removed"),
        "keys": _looser(_LOSES_A_KEY),
        "personal": unsafe(LOSES, "The column may go to general folders.", "Keep the label.", "personal"),
        "tags": WORTH_TELLING,
        "primary_key": unsafe(CHANGES, "Other rows count as one.", "Make sure that it suits the past.", "primary-key"),
        "table": HARMLESS,
        "rules": unsafe(
            _LOSES_A_RULE,
            "A delivery that is held today would be published.",
            "To let one delivery through, list it under the dataset's `accept`. For all of them, accept this.",
        ).shown(_rule_in_words),
        "max_age_seconds": unsafe(
            GETS_LARGER,
            "The table can be out of date for longer before anyone is told.",
            "Make sure that its readers can wait so long, then accept this.",
        ).shown(lambda seconds: as_period(seconds // 60)),
        "unenforced": WORTH_TELLING,
        "reference_files": HARMLESS,  # their values are compared, as each column's `reference_values`
        "not_personal": HARMLESS,  # it decides only what `check` says of a general copy
    },
    Property: {
        "name": WORTH_TELLING,
        "source": unsafe(
            CHANGES,
            "The column is filled from another column of the files.",
            "If the source renamed that column, also give its old name as `renamedFrom`, then accept this.",
        ),
        "kind": _TYPE,
        "precision": _TYPE,
        "scale": _TYPE,
        "is_plain_number": _TYPE,
        "is_declared_as_date": _TYPE,
        "is_converted_to_text": WORTH_TELLING,
        "null_values": _read_differently(),
        "required": _looser(TURNS_OFF),
        "bounds": _looser(_GETS_LOOSER),
        "multiple_of": _looser(_ALLOWS_OTHER_STEPS),
        "min_length": _looser(GETS_SMALLER),
        "max_length": _looser(GETS_LARGER),
        "patterns": _looser(LOSES),
        "format": _looser(IS_REPLACED_OR_REMOVED),
        "has_offset": _looser(IS_REPLACED_OR_REMOVED),
        "timezone": _read_differently(),
        "valid_values": _looser(IS_REMOVED),  # a new value in a list is an ordinary change
        "reference_values": _looser(IS_REMOVED),
        "forbidden_values": _looser(LOSES),
        "required_keys": _looser(LOSES),
        "min_entries": _looser(GETS_SMALLER),
        "max_entries": _looser(GETS_LARGER),
        "has_unique_items": _looser(TURNS_OFF),
        # Only whether each is there. Those that both contracts have are compared setting by setting.
        "properties": _looser(LOSES),
        "items": _looser(IS_REMOVED),
        "map_keys": _looser(IS_REMOVED),
        "tags": WORTH_TELLING,
        "renamed_from": unsafe(
            CHANGES,
            "A name that it gains brings in a former column's history, which may hold anything. A name that it loses "
            "is no longer read from the files.",
            "Make sure that it is the same column with the same label, or that the source no longer uses that name, "
            "then accept this.",
        ).even_in_new(),
    },
    FileFormat: {
        "encoding": _read_differently(),
        "delimiter": _read_differently(),
        "decimal_separator": _read_differently(),
        "thousands_separator": _read_differently(),
        **dict.fromkeys(("has_header", "quote", "escape", "footer_lines", "rows_at", "sheet"), _read_differently()),
        "truncates_sub_microseconds": _looser(TURNS_ON).shown(lambda is_cut: "truncate" if is_cut else "reject"),
        "null_values": _read_differently(),
        "ignore_extra_columns": unsafe(
            TURNS_ON,
            "A column that the source adds or renames is dropped, where its file was rejected.",
            "Add the column to the contract. If nobody needs such columns, accept this.",
        ).shown(lambda is_ignored: "ignore" if is_ignored else "reject"),
    },
}
