"""Validates each format with lakezone and with a hand-written DuckDB query: `python -m benchmarks.formats [NAME...]`.

Each run is a new process, timed after its imports. The two must agree on the count of bad rows.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

from lakezone.processing.ingest.process import process_path, trial_dataset
from lakezone.processing.spec import IngestDataset
from lakezone.processing.storage.client import StorageClient
from tests.support.project import ROOT

from ..goals import report_goals
from . import orders
from .files import FORMATS

WIDE_GROUPS = 50  # of six columns each


class Shape(NamedTuple):
    groups: int
    share_of_rows: float  # of the most that the format is written with


SHAPES = {
    "large": Shape(1, 1),
    "large, wide": Shape(WIDE_GROUPS, 0.02),
    "small": Shape(1, 0.01),
    "small, wide": Shape(WIDE_GROUPS, 0.001),
}


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    rejected: int
    peak_bytes: int


def run_once(tool: str, name: str, groups: int, file: Path) -> Measured:
    """Validates the file in this process."""
    file_format = FORMATS[name]
    dataset = IngestDataset(
        "orders", "general", "transactional", orders.contract(groups, file_format.rows_at), "", "", "", ""
    )
    with TemporaryDirectory() as out:
        start, cpu_start = time.perf_counter(), time.process_time()
        if tool == "lakezone":
            rejected = process_path(str(file), trial_dataset(dataset, out), StorageClient())["rows_rejected"]
        else:
            with duckdb.connect() as database:
                database.execute("SET enable_progress_bar = false")
                source = file_format.read(file, orders.column_names(groups))
                if not isinstance(source, str):
                    database.register("from_library", source)
                    source = "from_library"
                rejected = database.execute(orders.by_hand_sql(source, groups, file_format.is_typed, out)).fetchall()[
                    0
                ][0]
        times = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(*times, rejected, peak)


def write_file(name: str, rows: int, groups: int, folder: Path) -> Path:
    """Writes the file in a process of its own, so that the runs don't inherit its peak of memory."""
    file = folder / f"orders.{FORMATS[name].suffix}"
    _in_new_process("write", name, groups, file, rows)
    return file


def measure(tool: str, name: str, rows: int, groups: int, file: Path) -> Measured:
    """Validates the file in a new process, and exits if the tool rejects the wrong number of rows."""
    result = Measured(*json.loads(_in_new_process(tool, name, groups, file, rows)))
    odd_rows = FORMATS[name].odd_rows_per_thousand * len(range(7, rows + 1, 1000)) if tool == "lakezone" else 0
    if result.rejected != rows // 100 + odd_rows:
        sys.exit(f"{tool} rejected {result.rejected} rows of {name}, and {rows // 100 + odd_rows} are bad.")
    return result


def _in_new_process(*arguments: object) -> bytes:
    command = [sys.executable, "-m", "benchmarks.formats", "--once", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout


def compare(name: str, shape_name: str, scale: float, repeats: int) -> tuple[str, bool]:
    """Returns a sentence with the figures of one format and shape, and whether they meet the goal."""
    shape = SHAPES[shape_name]
    rows = max(500, round(FORMATS[name].most_rows * shape.share_of_rows * scale / 500) * 500)
    with TemporaryDirectory() as folder:
        file = write_file(name, rows, shape.groups, Path(folder))
        rounds = [
            [measure(tool, name, rows, shape.groups, file) for tool in ("lakezone", "by-hand")] for _ in range(repeats)
        ]
    ours, by_hand = (Measured(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True))
    ratio = ours.seconds / by_hand.seconds
    sentence = (
        f"{name:14}{shape_name:12}{rows:>10,} rows: {ours.seconds:5.2f} s and {ours.peak_bytes / 1e9:.2f} GB, "
        f"{by_hand.seconds:5.2f} s by hand. {ratio:.2f} times as long (at most 2), "
        f"and {ours.cpu_seconds / by_hand.cpu_seconds:.2f} times the CPU"
    )
    return sentence, ratio <= 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(FORMATS)}")
    parser.add_argument("--shape", action="append", choices=list(SHAPES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--once", nargs=5, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.once:
        task, name, groups, file, rows = options.once
        if task == "write":
            duckdb.execute("SET enable_progress_bar = false")
            table = duckdb.sql(orders.rows_sql(int(rows), int(groups), FORMATS[name].is_typed)).to_arrow_table()
            FORMATS[name].write(table, Path(file))
        else:
            print(json.dumps(run_once(task, name, int(groups), Path(file))))
        return 0
    results = [
        report_goals(dict([compare(name, shape, options.scale, options.repeats)]))
        for name in options.names or FORMATS
        for shape in options.shape or SHAPES
    ]
    return 0 if all(results) else 1
