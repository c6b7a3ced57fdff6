"""Defines `lakezone process`, which runs the job's unpacking and validation on this machine."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from lakezone.azure.errors import ProviderError
from lakezone.contracts.contract import Contract
from lakezone.contracts.odcs.reader import read_contract
from lakezone.core.problems import ConfigError
from lakezone.fhir.properties import key_property
from lakezone.fhir.view_file import read_view
from lakezone.processing.errors import HoldError, ProcessingError, resource_shortage
from lakezone.processing.spec import IngestDataset, ResourceView
from lakezone.processing.storage.client import StorageClient

from .delivery_view import delivery_lines
from .options import AsJson
from .output import FINDING, print_json, print_lines, refuse, reporting_bad_input
from .progress import working


def require_processing() -> None:
    """Exits with the command that installs the `processing` extra, unless it is installed."""
    if not all(
        map(
            find_spec, ("deltalake", "duckdb", "fastavro", "fsspec", "libarchive", "lxml", "pyarrow", "python_calamine")
        )
    ):
        # The command names this Python, which has lakezone already. Another would look for that name on an index.
        install = shlex.join([sys.executable, "-m", "pip", "install", "lakezone[processing]"])
        refuse(f"This command needs the processing extra. Install it with: {install}")


def sign_in_from_environment() -> Any:
    """Signs in as Pulumi's Azure provider would. It is called only for a command that is given an abfss:// URL."""
    from lakezone.azure.credentials import sign_in

    try:
        return sign_in(lambda key: None)
    except ProviderError as error:
        raise ProcessingError(str(error)) from None


@contextmanager
def reporting_processing_errors() -> Iterator[None]:
    """Turns an error of the job's code into a message and an exit code. Whoever reads it already holds the data."""
    try:
        with reporting_bad_input(), _naming_shortages():
            yield
    except HoldError as error:
        typer.echo(str(error), err=True)
        raise typer.Exit(FINDING) from None
    except ProcessingError as error:
        refuse(f"{error}\n{error.detail}".strip())
    except typer.Exit:
        raise
    except Exception as error:  # a traceback exits with 1, which would say that rows were rejected
        refuse(f"The run failed with {type(error).__name__}: {next(iter(str(error).splitlines()), '')}")


@contextmanager
def _naming_shortages() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if shortage := resource_shortage(error):
            raise ProcessingError(shortage) from None
        raise


def _checked_view(file: Path, contract: Contract) -> ResourceView:
    found = read_view(file)
    if problems := list(found.problems(contract, is_merged=True)):
        raise ConfigError(*problems)
    return ResourceView(found.text, key_property(found.view, contract))


def process(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, archive or folder: a path or an abfss:// URL.")],
    contract: Annotated[Path, typer.Option(metavar="FILE", help="The data contract.")],
    out: Annotated[str, typer.Option(metavar="DIR", help="Where enriched/, error/ and metadata/ go.")],
    view: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A SQL on FHIR ViewDefinition, to flatten a bulk export with.")
    ] = None,
    object_name: Annotated[
        str | None, typer.Option("--object", metavar="NAME", help="Which object, of a contract with several.")
    ] = None,
    allow_unenforced: Annotated[
        bool, typer.Option("--allow-unenforced", help="List the rules that lakezone can't run, and go on.")
    ] = False,
    resent: Annotated[
        Literal["replace", "append"] | None,
        typer.Option(help="With no primary key: what a file is that has an earlier one's name, and other bytes."),
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Publish the good rows of a delivery that is held.")] = False,
    as_json: AsJson = False,
) -> None:
    """Validate a delivery against its contract, and publish it to a table. Exits 1 if anything is rejected or held."""
    require_processing()
    from lakezone.processing.ingest.process import process_path, trial_dataset

    with reporting_processing_errors():
        if not out.strip() or not file.strip():
            refuse("FILE and --out can't be empty.")
        rules = read_contract(contract, object_name=object_name, allow_unenforced=allow_unenforced)
        if view and resent:
            refuse("--resent does not apply with --view: the latest version of each resource wins.")
        dataset = IngestDataset("", "", "transactional", rules, "", "", "", "", resent=resent)
        dataset = trial_dataset(replace(dataset, view=_checked_view(view, rules)) if view else dataset, out)
        with working("Unpacking and validating"):
            record = process_path(file, dataset, StorageClient(sign_in_from_environment), accept)
    if as_json:
        print_json(record)
    else:
        lines = delivery_lines(record)
        if record["status"] == "held":
            lines += [f"Held: {record['cause']}", "Here, use --accept or --resent. The other settings are a dataset's."]
        print_lines([*lines, *(f"Wrote {url}" for urls in record["outputs"].values() for url in urls)])
    if record["rows_rejected"] or record["files_rejected"] or record["status"] == "held":
        raise typer.Exit(FINDING)
