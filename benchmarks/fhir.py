"""Flattens the same Patient resources with lakezone and with sqlonfhir, which has an environment of its own.

Both start from NDJSON on disk, take turns, and must give the same rows. lakezone is timed for the view alone, and for
the whole job, which also checks the rows and writes the table. Exits 1 if either is not twice as fast as sqlonfhir.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lakezone.contracts.contract import Contract, Property
from lakezone.fhir.definition import read_definition
from lakezone.fhir.values import parse_json
from lakezone.fhir.view import compile_view
from lakezone.processing.ingest.process import process_path, trial_dataset
from lakezone.processing.spec import IngestDataset, ResourceView
from lakezone.processing.storage.client import StorageClient
from tests.support.tools import python_environment

from .goals import report_goals

_PATHS = {
    "id": "getResourceKey()",
    "gender": "gender",
    "born": "birthDate",
    "family": "name.where(use = 'official').family.first()",
}
_VIEW = {
    "resource": "Patient",
    "where": [{"path": "active"}],
    "select": [
        {"column": [{"name": name, "path": path} for name, path in _PATHS.items()]},
        {"forEachOrNull": "address", "column": [{"name": "zip", "path": "postalCode"}]},
    ],
}
_DEFINITION = read_definition(_VIEW).to_text()
_PEER = """
import json, sys, time
from sqlonfhir import evaluate
started = time.perf_counter()
with open(sys.argv[1]) as lines:
    rows = evaluate([json.loads(line) for line in lines], json.loads(sys.argv[2]))
print(json.dumps([time.perf_counter() - started, rows]))
"""


def patient(number: int) -> dict[str, Any]:
    return {
        "resourceType": "Patient",
        "id": f"p{number}",
        "meta": {"versionId": "1", "lastUpdated": f"2026-01-01T00:00:00.{number:07}+00:00"},
        "active": number % 10 > 0,
        "gender": ("female", "male")[number % 2],
        "birthDate": f"{1930 + number % 90}-03-14",
        "name": [{"use": "usual", "given": ["G"]}, {"use": "official", "family": f"F{number}", "given": ["G", "H"]}],
        "address": [{"city": "C", "postalCode": f"{(number + index) % 99999:05}"} for index in range(number % 3)],
    }


def with_peer(file: Path) -> tuple[float, list[list[Any]]]:
    command = [python_environment("sqlonfhir") / "bin/python", "-c", _PEER, file, json.dumps(_VIEW)]
    seconds, rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return seconds, [[row[name] for name in (*_PATHS, "zip")] for row in rows]


def with_view(file: Path) -> tuple[float, list[list[Any]]]:
    started, view = time.perf_counter(), compile_view(_DEFINITION)
    with file.open() as lines:
        rows = [row for line in lines for row in view.rows(parse_json(line))]
    return time.perf_counter() - started, rows


def with_job(file: Path, out: Path) -> tuple[float, int]:
    properties = tuple(Property(name, name, "date" if name == "born" else "string") for name in (*_PATHS, "zip"))
    contract, view = Contract("patient", "1", properties), ResourceView(_DEFINITION, "id")
    dataset = trial_dataset(IngestDataset("", "", "transactional", contract, "", "", "", "", view=view), str(out))
    started = time.perf_counter()
    record = process_path(str(file), dataset, StorageClient())
    return time.perf_counter() - started, record["rows_accepted"]


def run(folder: Path, resources: int, repeats: int) -> bool:
    file = folder / "Patient.ndjson"
    with file.open("w") as stream:
        stream.writelines(f"{json.dumps(patient(number))}\n" for number in range(resources))
    times: list[tuple[float, float, float]] = []
    for number in range(repeats):
        peer, expected = with_peer(file)
        view, rows = with_view(file)
        job, count = with_job(file, folder / f"out-{number}")
        if rows != expected or count != len(expected):
            sys.exit("The tools gave different rows.")
        times.append((peer, view, job))
    peer, view, job = map(min, zip(*times, strict=True))
    for name, seconds in {"sqlonfhir": peer, "lakezone, the view": view, "lakezone, the whole job": job}.items():
        print(f"{name:25} {resources / seconds:9,.0f} resources a second")
    return report_goals(
        {
            f"the {name} is {peer / seconds:.1f} times as fast as sqlonfhir (at least 2)": peer / seconds >= 2
            for name, seconds in (("view", view), ("whole job", job))
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--resources", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(0 if run(Path(scratch), options.resources, options.repeats) else 1)
