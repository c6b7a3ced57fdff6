"""Defines `lakezone transform`, which runs the SQL of a product's dataset on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from lakezone.config.attachments import Attachments, read_attachments
from lakezone.config.loader import read_config
from lakezone.config.platform import PlatformConfig
from lakezone.config.product_checks import FoundDataset, find_input
from lakezone.config.products import ProductDatasetConfig
from lakezone.config.sources import DatasetConfig
from lakezone.config.stack_file import read_stack, stack_names
from lakezone.config.table_values import EngineName
from lakezone.model.planned_columns import column_plan
from lakezone.model.table_settings import table_settings
from lakezone.planning import config_folder
from lakezone.processing.spec import IngestDataset, Table
from lakezone.processing.storage.client import StorageClient

from .dataset_names import find_dataset
from .options import AsJson, ConfigDir, Stack
from .output import count, print_json, print_lines, refuse
from .process_command import reporting_processing_errors, require_processing, sign_in_from_environment
from .progress import working

Inputs = Annotated[
    list[str] | None,
    typer.Option(
        "--input",
        "-i",
        metavar="NAME=PATH",
        help="For each input: a file, a table, or the --out of an earlier command.",
    ),
]


def transform(
    dataset: Annotated[str, typer.Argument(metavar="[ZONE/]PRODUCT/DATASET")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the table goes.")],
    inputs: Inputs = None,
    engine: Annotated[EngineName | None, typer.Option(show_default="the dataset's")] = None,
    stack: Stack = "dev",
    config: ConfigDir = None,
    as_json: AsJson = False,
) -> None:
    """Run a product's SQL on this machine."""
    require_processing()
    from lakezone.processing.products.transform import run_transform
    from lakezone.processing.products.trial_inputs import TrialInput

    with reporting_processing_errors():
        reading = read_config(root := config_folder(read_stack(Path(), stack), config), stack, stack_names(Path()))
        attachments = read_attachments(root, reading)
        reading.raise_problems()
        zone, product, name = key = find_dataset(dataset, attachments.sql, "product's dataset")
        dataset_config = reading.platform.zones[zone].products[product].datasets[name]
        trial_inputs = {
            alias: TrialInput(path, _input_dataset(reading.platform, attachments, zone, dataset_config.inputs[alias]))
            for alias, path in _input_paths(inputs or [], dataset_config).items()
        }
        with working("Running the SQL"):
            result = run_transform(
                attachments.sql[key],
                trial_inputs,
                out,
                engine or dataset_config.engine,
                StorageClient(sign_in_from_environment),
                Table(product, name) if dataset_config.warehouse else None,
                column_plan(
                    reading.platform, FoundDataset(zone, product, name, dataset_config), attachments.lineage[key]
                ),
            )
    if dataset_config.suppress:
        print_lines(["warning: nobody was left out, since `transform` reads no list. `lakezone run` does."], err=True)
    if as_json:
        columns = [column._asdict() for column in result.columns]
        print_json({"rows": result.rows, "columns": columns, "files": list(map(str, result.files)), "ddl": result.ddl})
        return
    schema = ", ".join(f"{column.name} {column.type}" for column in result.columns)
    lines = [f"{count(result.rows, 'row')}: {schema}"]
    lines += [f"Wrote the Delta table in {out}"]
    if result.ddl:
        lines += ["", "In the warehouse:", *result.ddl.splitlines()]
    print_lines(lines)


def _input_dataset(
    platform: PlatformConfig, attachments: Attachments, zone: str, reference: str
) -> IngestDataset | None:
    """Returns how an integration's job makes the table of an input, or None if it is a product's or a general copy."""
    (found,) = find_input(platform, zone, reference)
    if found.is_copy or not isinstance(found.dataset, DatasetConfig):
        return None
    contract = attachments.contracts[found.zone, found.owner, found.name]
    settings = table_settings(found.dataset, contract)
    settings["engine"] = "duckdb"  # which gives the same table
    return IngestDataset(found.name, found.dataset.data_class, found.dataset.kind, contract, "", "", "", "", **settings)


def _input_paths(options: list[str], dataset: ProductDatasetConfig) -> dict[str, str]:
    """Returns the path of each input by its name, and exits unless the `--input` options give each exactly once."""
    paths = {name: path for name, _, path in (option.partition("=") for option in options)}
    if paths.keys() != dataset.inputs.keys() or len(paths) < len(options) or not all(paths.values()):
        usage = " ".join(f"--input {name}=PATH" for name in dataset.inputs)
        refuse(f"Give each of its inputs once: {usage}")
    return {name: path if "://" in path else str(Path(path).expanduser()) for name, path in paths.items()}
