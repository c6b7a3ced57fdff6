"""Reads the contracts, views and SQL files that datasets name."""

from dataclasses import dataclass, field
from pathlib import Path

from lakezone.contracts.contract import Contract
from lakezone.contracts.odcs.objects import ObjectChoiceError
from lakezone.contracts.odcs.reader import ContractFile
from lakezone.core.problems import ConfigError, Fault, KeyPath, Place, Problem, quoted, suggestion
from lakezone.core.yaml_file import MAX_FILE_BYTES
from lakezone.fhir.view_file import ViewFile, read_view

from .job_checks import attached_files
from .key_columns import KeyTracer
from .list_checks import list_faults
from .loader import ConfigReading
from .people_lists import PeopleListUse, find_list_uses
from .product_checks import FoundDataset
from .product_columns import DatasetLineage, SqlFile, trace_products
from .table_checks import table_faults


@dataclass(frozen=True)
class Attachments:
    """The contracts and the SQL of a config's datasets, each under the key (zone, owner, dataset)."""

    contracts: dict[KeyPath, Contract] = field(default_factory=dict)
    views: dict[KeyPath, ViewFile] = field(default_factory=dict)
    sql: dict[KeyPath, str] = field(default_factory=dict)
    lineage: dict[KeyPath, DatasetLineage] = field(default_factory=dict)  # of each dataset whose SQL is valid
    list_uses: list[PeopleListUse] = field(default_factory=list)  # each `suppress` and `erase`


def read_attachments(root: Path, reading: ConfigReading) -> Attachments:
    """Reads each contract and SQL file in use, and adds what is wrong with them to the reading's problems."""
    attachments = Attachments()
    sql_files: list[SqlFile] = []
    contract_files: dict[str, ContractFile] = {}  # several datasets may share one
    for path, name in attached_files(reading.platform):
        _, zone, _, owner, _, dataset, key = path
        file = root / name
        if not file.is_file():
            neighbours = sorted(neighbour.name for neighbour in file.parent.glob("*"))
            fix = suggestion(file.name, neighbours, f"put it in {Path(name).parent.as_posix()}/")
            reading.add([Fault(path, f"there is no file {quoted(name)}", fix)])
            continue
        try:
            if key == "sql":
                attachments.sql[zone, owner, dataset] = text = _read_sql(file)
                sql_files.append(_sql_file(reading, path, file, text))
            elif key == "view":
                attachments.views[zone, owner, dataset] = read_view(file)
            else:
                if name not in contract_files:
                    contract_files[name] = ContractFile(file, root)
                if contract := _read_contract(contract_files[name], path[:-1], reading):
                    attachments.contracts[zone, owner, dataset] = contract
        except ConfigError as error:
            reading.problems += error.problems
    for key, view in attachments.views.items():
        zone, owner, dataset = map(str, key)
        if contract := attachments.contracts.get(key):
            kind = reading.platform.zones[zone].integrations[owner].datasets[dataset].kind
            reading.problems += view.problems(contract, is_merged=kind != "master")
    reading.add(table_faults(reading.platform, attachments.contracts))
    attachments.lineage.update(trace_products(sql_files, attachments.contracts, reading))
    attachments.list_uses.extend(find_list_uses(reading, attachments.contracts))
    tracer = KeyTracer(reading.platform, attachments.contracts, attachments.lineage)
    reading.add(list_faults(attachments.list_uses, tracer))
    return attachments


def _sql_file(reading: ConfigReading, path: KeyPath, file: Path, text: str) -> SqlFile:
    _, zone, _, owner, _, name, _ = map(str, path)
    config = reading.platform.zones[zone].products[owner].datasets[name]
    return SqlFile(FoundDataset(zone, owner, name, config), config, str(file), text)


def _read_contract(contract_file: ContractFile, dataset_path: KeyPath, reading: ConfigReading) -> Contract | None:
    """Returns a dataset's contract. If no object can be chosen for it, that is reported at the dataset's own keys."""
    _, zone, _, owner, _, name = map(str, dataset_path)
    dataset = reading.platform.zones[zone].integrations[owner].datasets[name]
    if any((*dataset_path, key) in reading.invalid_paths for key in ("object", "unenforced")):
        return None  # without the intended value, any problem in the contract might be none
    try:
        return contract_file.contract(dataset.object, name, allow_unenforced=dataset.unenforced == "allow")
    except ObjectChoiceError as error:
        path = (*dataset_path, "object" if dataset.object else "contract")
        reading.add(Fault(path, f"{problem.message} (see {problem.place})", problem.fix) for problem in error.problems)
        return None


def _read_sql(file: Path) -> str:
    def error(message: str, fix: str) -> ConfigError:
        return ConfigError(Problem(Place(str(file)), message, fix))

    if file.stat().st_size > MAX_FILE_BYTES:
        raise error("is larger than 1 MiB", "keep only the query in it")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise error("is not UTF-8 text", "save it as UTF-8") from None
    if not text.strip():
        raise error("is empty", "write one SELECT over the dataset's inputs")
    return text
