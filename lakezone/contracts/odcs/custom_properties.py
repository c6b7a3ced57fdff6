"""Finds lakezone's settings among `customProperties`, which it shares with every other tool."""

import re
from difflib import get_close_matches

from lakezone.core.problems import quoted
from lakezone.core.yaml_tree import Node

from .nodes import items, refuse, short_label, text
from .unenforced import Unenforced

# lakezone's custom properties, each with what its value looks like. One with a similar name and another kind of value
# belongs to another tool, as `referenceDate: 2027-01-01` does.
FILE_SETTINGS = {
    "encoding": r"(utf|latin|iso|windows|cp|ascii|us-ascii|shift|euc|gb|big5).*",
    "delimiter": r".|\\t",
    "decimalSeparator": r"[.,]",
    "nullValues": r".*",
    "extraColumns": r"reject|ignore",
    "header": r"true|false|yes|no",
    "quote": r".|none",
    "escape": r".|\\\\|backslash",
    "footerLines": r"[0-9]+",
    "rowsAt": r".+",
    "sheet": r".+",
    "thousandsSeparator": r".|none",
    "subMicroseconds": r"reject|truncate",
}
PROPERTY_SETTINGS = {"referenceData": r".*\.(csv|tsv|txt)", "nullValues": r".*"}
_SETTINGS = FILE_SETTINGS | PROPERTY_SETTINGS
_SPELLINGS = {name.lower(): name for name in _SETTINGS}
# With a fitting value, a near miss of one of these is a slip. A near miss of any other may well be another tool's name,
# as `nullValue` and `headers` are.
_UNMISTAKABLE = ("encoding", "delimiter", "decimalSeparator", "extraColumns", "referenceData")


def custom_properties(node: Node, read_here: dict[str, str], unenforced: Unenforced) -> dict[str, Node]:
    """Returns the values of the node's customProperties that are named in `read_here`.

    Other tools' custom properties are left alone. One that looks like lakezone's, but is misspelt or misplaced, is
    refused or listed, since its setting would be skipped.
    """
    values: dict[str, Node] = {}
    for entry in items(node, "customProperties"):
        name = text(entry.section("property"))
        if name in values and values[name].plain() != entry.section("value").plain():
            refuse(entry, f"{quoted(name)} is given twice", "keep one")
        if name in read_here:
            values[name] = entry.section("value")
        elif meant := _setting_like(name, entry.section("value")):
            _report(entry, name, meant, unenforced)
    return values


def _setting_like(name: str, value: Node) -> str | None:
    similar = get_close_matches(name.lower(), _SPELLINGS, n=1, cutoff=0.85)
    written = (value.find("file") or value.find(0) or value).value
    if similar and isinstance(written, str):
        meant = _SPELLINGS[similar[0]]
        return meant if re.fullmatch(_SETTINGS[meant], written, re.IGNORECASE | re.DOTALL) else None
    return None


def _report(entry: Node, name: str, meant: str, unenforced: Unenforced) -> None:
    if name == meant == "referenceData":
        refuse(entry, f"{name} has no effect here", "put it on a property")
    elif name == meant:
        unenforced.note(f"custom property {name} of a property: lakezone reads it on an object or the contract")
    elif meant in _UNMISTAKABLE:
        refuse(entry, f"unknown custom property {quoted(name)}", f"did you mean {meant!r}?")
    else:
        unenforced.note(f"custom property {short_label(name)}: lakezone's is spelt {meant}")
