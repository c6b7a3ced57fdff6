"""Describes a delivery's record in words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lakezone.core.phrases import first_few

from .output import count


def delivery_lines(record: dict[str, Any]) -> list[str]:
    """Returns a line with the delivery's counts, and one for each thing that was rejected or left out."""
    read, accepted, rejected = record["rows_read"], record["rows_accepted"], record["rows_rejected"]
    lines = [f"{count(read, 'row')} read: {accepted} accepted, {rejected} rejected."]
    if resources := record.get("resources"):
        taken = resources["read"] - resources["rejected"] - resources["outdated"]
        others = f"{resources['outdated']} outdated by a later version, {resources['rejected']} rejected"
        lines.insert(0, f"{count(resources['read'], 'resource')} read: {taken} taken, {others}.")
    lines += [f"  {count(rows, 'row')}: {reason}" for reason, rows in record["reasons"].items()]
    for file in record["files"]:
        name = file.get("name", "a file")
        if "rejected" in file:
            lines.append(f"Rejected {name} whole: {file['rejected']}")
        if "skipped" in file:
            lines.append(f"Skipped {name}: {file['skipped']}")
    lines += _column_lines(record["files"])
    if repeated := record.get("files_sent_twice"):
        lines.append(f"Skipped {count(repeated, 'file')} that another delivery repeats or replaces.")
    if copied := record.get("files_copied_before"):
        lines.append(f"Skipped {count(copied, 'file')} that an earlier copy had brought.")
    if erased := record.get("rows_erased"):
        lines.append(f"Left out {count(erased, 'row')} of people who are erased.")
    if deleted := record.get("keys_deleted"):
        lines.append(f"Deleted {count(deleted, 'key')} that the source no longer has.")
    return lines + [f"Not enforced: {rule}" for rule in record.get("unenforced", ())]


def _column_lines(files: list[dict[str, Any]]) -> Iterator[str]:
    """Says which properties were absent and which columns were ignored, once for all the files that are alike."""
    alike: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for file in files:
        ignored = list(map(repr, file.get("ignored", ())))
        if ignored and (unnamed := file["columns_ignored"] - len(ignored)):
            ignored.append(f"{unnamed} more")
        alike[", ".join(file.get("absent", ())), ", ".join(ignored)].append(file.get("name", "a file"))
    for (absent, ignored), names in alike.items():
        if absent:
            yield f"Absent from {first_few(names)}, and so null: {absent}."
        if ignored:
            yield f"Ignored in {first_few(names)}: {ignored}."
        if absent and ignored:
            yield "  If one was renamed, give its property that name as physicalName."
