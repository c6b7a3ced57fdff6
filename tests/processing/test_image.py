"""Runs the job with only what the Dockerfile puts in the image."""

import gzip
import json
import os
import re
import shutil
import subprocess

import pytest

from lakezone.contracts.odcs.reader import read_contract
from lakezone.processing.spec import IngestDataset, InputSpec, IntegrationSpec, ProductDatasetSpec, ProductSpec, encode
from lakezone.starter.image import write_build_context
from tests.processing.helpers import CLEAN_CSV, ORDERS, table_rows
from tests.processing.readers.sample_files import TABLE, xlsx
from tests.support.project import ROOT
from tests.support.tools import python_environment

pytestmark = pytest.mark.slow


def test_the_job_runs_on_what_the_dockerfile_copies_and_installs(workdir):
    app, dockerfile = workdir.path / "app", (ROOT / "Dockerfile").read_text()
    write_build_context(context := workdir.path / "context")
    copies = re.findall(r"(?m)^COPY (\S+) (\S+)", (context / "Dockerfile").read_text())
    assert copies
    for source, target in copies:
        assert f"!{source}\n" in (ROOT / ".dockerignore").read_text()
        (app / target).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (context / source).is_dir() else shutil.copy)(context / source, app / target)
    program, *arguments = json.loads(re.search(r"(?m)^ENTRYPOINT (.*)", dockerfile)[1])
    layers = ("raw", "enriched", "error", "metadata", "curated")
    raw, enriched, error, metadata, curated = (str(workdir.path / layer) for layer in layers)
    workdir.write("raw/LoadTS=20260101000000/a.gz", gzip.compress(CLEAN_CSV.encode()))
    workdir.write("raw/LoadTS=20260101000000/b.xlsx", xlsx(TABLE[0], [4, "Pier"]))
    guid = "11111111-2222-4333-8444-555555555555"
    workdir.write("raw/LoadTS=20260101000000/_delivered.json", json.dumps({"folder": "", "run": guid}))
    orders = IngestDataset("o", "general", "master", read_contract(ORDERS), raw, enriched, error, metadata)
    inputs = (InputSpec("o", enriched),)
    count = ProductDatasetSpec("n", "general", inputs, "SELECT count(_delivery) FROM o", "duckdb", curated)
    python = (python_environment("image") / "bin") / program

    # Local folders need no token, so the identity is never used.
    for spec in (IntegrationSpec("z", "crm", (orders,)), ProductSpec("z", "p", (count,), None)):
        environment = {"LAKEZONE_SPEC": encode(spec), "AZURE_CLIENT_ID": guid, "PATH": os.environ["PATH"]}
        subprocess.run([python, *arguments], cwd=app, env=environment, check=True)
    subprocess.run(
        [python, "-c", "from lakezone.processing.storage import lake_folder; import fastavro, cramjam"],
        cwd=app,
        check=True,
    )

    assert table_rows(curated) == [(4,)]
