"""Runs SQL on FHIR's own test cases on lakezone's views, and exits 1 if any gives a wrong answer.

    python tools/sql_on_fhir.py FOLDER

FOLDER is tests/ in a clone of github.com/FHIR/sql-on-fhir-v2.
"""

import argparse
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from lakezone.fhir.definition import read_definition
from lakezone.fhir.errors import ResourceError, ViewError
from lakezone.fhir.values import parse_json
from lakezone.fhir.view import compile_view


def comparable(value: Any) -> Any:
    """Returns a value that can be counted, in which 1.0 is 1 and true is not."""
    if isinstance(value, dict):
        return frozenset((key, comparable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(comparable, value))
    return (Decimal if type(value) is int else type(value), value)


def outcome(case: dict[str, Any], resources: list[dict[str, Any]]) -> tuple[str, str]:
    """Returns passed, refused or wrong, and the reason."""
    try:
        view = compile_view(read_definition(case["view"]).to_text())
        rows = [row for item in resources if item["resourceType"] == view.resource for row in view.rows(item)]
    except (ViewError, ResourceError) as error:
        if case.get("expectError"):
            return "passed", ""
        return "refused" if isinstance(error, ViewError) else "wrong", str(error)
    names = [column.name for column in view.columns]
    found = [dict(zip(names, row, strict=True)) for row in rows]
    is_right = "expect" in case and Counter(map(comparable, found)) == Counter(map(comparable, case["expect"]))
    return ("passed", "") if is_right and case.get("expectColumns", names) == names else ("wrong", f"it gave {found}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs SQL on FHIR's test cases.")
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.json"))
    if not files:
        parser.error("the folder has no .json file")
    counts = Counter[str]()
    for file in files:
        suite = parse_json(file.read_text(encoding="utf-8"))
        for case in suite["tests"]:
            result, reason = outcome(case, suite["resources"])
            counts[result] += 1
            if reason:
                print(f"{result}: {file.name}, {case['title']}: {reason}")
    print(", ".join(f"{counts[result]} {result}" for result in ("passed", "refused", "wrong")))
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
