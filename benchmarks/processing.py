"""Validates the same CSV with lakezone, a hand-written DuckDB query and frictionless: `make benchmark`.

Each run is a new process, timed after its imports. The three must agree on the count of bad rows.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from tests.support.tools import python_environment

from .formats.measure import measure, write_file
from .goals import report_goals

FRICTIONLESS = """
import json, sys, time
from frictionless import Resource, Schema
fields = [
    {"name": "order_id", "type": "integer", "constraints": {"required": True, "unique": True}},
    {"name": "customer", "type": "string", "constraints": {"required": True, "maxLength": 20}},
    {"name": "code", "type": "string", "constraints": {"pattern": "[0-9]{3}"}},
    {"name": "amount", "type": "number", "constraints": {"minimum": 0}},
    {"name": "ordered", "type": "date"},
    {"name": "status", "type": "string", "constraints": {"enum": ["open", "paid"]}},
    {"name": "country", "type": "string", "constraints": {"enum": ["DE", "FR", "NO"]}},
]
start = time.perf_counter()
report = Resource(sys.argv[1], schema=Schema.from_descriptor({"fields": fields})).validate(limit_errors=10**9)
bad = {error.row_number for error in report.tasks[0].errors}
print(json.dumps({"seconds": time.perf_counter() - start, "rejected": len(bad)}))
"""


def frictionless_seconds(file: Path, rows: int) -> float:
    command = [str(python_environment("frictionless") / "bin/python"), "-c", FRICTIONLESS, file.name]
    result = json.loads(subprocess.run(command, cwd=file.parent, check=True, stdout=subprocess.PIPE).stdout)
    if result["rejected"] != rows // 100:
        sys.exit(f"frictionless rejected {result['rejected']} rows, and {rows // 100} are bad.")
    return result["seconds"]


def compare(rows: int, repeats: int, folder: Path) -> bool:
    """Prints each tool's median time, and says whether lakezone meets all its goals."""
    small, large = (write_file("csv", count, 1, Path(mkdtemp(dir=folder))) for count in (rows, 10 * rows))
    rounds, peak = [], 0.0
    for _ in range(repeats):
        ten_times = measure("lakezone", "csv", 10 * rows, 1, large)
        peak = max(peak, ten_times.peak_bytes / 1e9)
        rounds.append(
            {
                "lakezone": measure("lakezone", "csv", rows, 1, small).seconds,
                "hand-written DuckDB": measure("by-hand", "csv", rows, 1, small).seconds,
                "lakezone, ten times the rows": ten_times.seconds,
                "frictionless": frictionless_seconds(small, rows),
            }
        )
    seconds = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    for name, taken in seconds.items():
        print(f"{name:30} {taken:6.2f} s")
    ours, by_hand, tenfold, frictionless = seconds.values()
    goals = {
        f"{frictionless / ours:.1f} times as fast as frictionless (at least 20)": frictionless / ours >= 20,
        f"{ours / by_hand:.2f} times as long as the hand-written query (at most 2)": ours / by_hand <= 2,
        f"{tenfold / ours:.1f} times as long for ten times the rows (at most 12)": tenfold / ours <= 12,
        f"{peak:.2f} GB at the peak for ten times the rows (under 2)": peak < 2,
    }
    return report_goals(goals)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="a multiple of 500")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(not compare(options.rows, options.repeats, Path(scratch)))
