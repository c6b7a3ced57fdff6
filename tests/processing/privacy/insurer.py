"""A lake with members, two lists and products, to which a test sends deliveries over days."""

import gzip
import hashlib
import hmac
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import pyarrow.parquet

from lakezone.processing.context import RunContext
from lakezone.processing.engines.spark import submit_locally
from lakezone.processing.job import do_work
from lakezone.processing.job_log import DatasetLog
from lakezone.processing.secret_keys import read_local_key
from lakezone.processing.spec import (
    Erasure,
    GeneralCopy,
    InputSpec,
    IntegrationSpec,
    ListUse,
    ProductDatasetSpec,
    ProductSpec,
)
from lakezone.processing.storage.client import StorageClient
from tests.processing.feed import Feed, column, contract
from tests.processing.helpers import table_rows

HEADER = "member,name,plan"
COLUMNS = (column("member", "string"), column("name", "string"), column("plan", "string", max_length=8))
MEMBERS = contract(*COLUMNS, key=("member",), personal=("member", "name"))
LIST = contract(column("member", "string", required=True), column("why", "string", max_length=8))
ANN, BOB, CAT = ("M-ann", "Annabel", "gold"), ("M-bob", "Robertson", "gold"), ("M-cat", "Catriona", "basic")


class Insurer:
    def __init__(self, root, members=MEMBERS, kind="transactional", header=HEADER, **settings):
        self.root, self.header = root, header
        self.members = Feed(root / "members", members, kind, **settings)
        self.opt_outs = Feed(root / "lists/opt-outs", LIST, "master", list_keys=("member",))
        self.erasures = Feed(root / "lists/erasures", LIST, "master", list_keys=("member",), is_erasure_list=True)
        for people in (self.opt_outs, self.erasures):
            people.configure(hold=replace(people.dataset.hold, empty=False, shrinks_by=100))
        self.copy_folder = root / "members/enriched/data/crm/copies/orders"
        self.products, self.log, self.ahead = [], [], timedelta()
        self.consumer_copies = ()
        self.read_key = partial(read_local_key, root / "lists/keys")

    def opt_out_use(self, **settings):
        return ListUse("consent/opt-outs", str(self.opt_outs.enriched), "member", "member", **settings)

    def with_copy(self, columns=None, suppress=True, key="pseudonyms", **use):
        columns = tuple((columns or {"member": "pseudonym", "plan": "keep"}).items())
        uses = (self.opt_out_use(**use),) if suppress else ()
        self.members.configure(general_copy=GeneralCopy(str(self.copy_folder), columns, key, suppress=uses))
        return self

    def with_erase(self, match=None, **settings):
        use = ListUse("privacy/erasures", str(self.erasures.enriched), "member", "member", match)
        self.members.configure(erase=Erasure(use, "erasures", **settings))
        return self

    def with_product(self, name, sql, engine="duckdb", suppress=(), **inputs):
        """Adds a product, or replaces it. Each input is a folder, and `suppress` applies to the first."""
        specs = [InputSpec(alias, str(folder)) for alias, folder in inputs.items()]
        specs[0] = replace(specs[0], suppress=suppress)
        staging = str(self.root / "staging" / name)
        product = ProductDatasetSpec(name, "sensitive", tuple(specs), sql, engine, str(self.curated(name)), staging)
        others = [other for other in self.products if other.name != name]
        self.products = sorted([*others, product], key=lambda dataset: dataset.name)
        return self

    def curated(self, name):
        return self.root / "curated/data/actuaries/sensitive" / name

    def deliver(self, number, *rows, **files):
        self.members.deliver(number, *rows, header=self.header, **files)
        return self

    def opt_out(self, number, *ids, bad=()):
        return self._list(self.opt_outs, number, ids, bad)

    def erase(self, number, *ids, bad=()):
        return self._list(self.erasures, number, ids, bad)

    def _list(self, people, number, ids, bad):
        rows = [*((id_, "asked") for id_ in ids), *((id_, "far too long") for id_ in bad)]
        people.deliver(number, *rows, header="member,why")
        return self

    def later(self, **time):
        self.ahead += timedelta(**time)
        return self

    def run(self, may_fail=False, only_lists=False):
        self.log = []

        def collect(event, error):
            if error and not may_fail:
                raise error
            self.log.append(event)

        lists = [people.dataset for people in (self.opt_outs, self.erasures) if people.raw.exists()]
        specs = [
            IntegrationSpec("clinical", "lists", tuple(lists)),
            IntegrationSpec("clinical", "crm", (self.members.dataset,), general_folder=str(self.copy_folder.parent)),
            ProductSpec("clinical", "actuaries", tuple(self.products), copies=self.consumer_copies),
        ]
        for spec in specs[:1] if only_lists else specs:
            log = DatasetLog(spec.zone, spec.owner, "", collect)
            do_work(spec, RunContext(StorageClient(), log, submit_locally, self.now, self.read_key))
        return self

    def now(self):
        return datetime.now(UTC) + self.ahead

    def pseudonym(self, text, key="pseudonyms"):
        return hmac.new(self.read_key(key), text.encode(), hashlib.sha256).hexdigest()[:32]

    def copy(self, *ids):
        """Returns the copy's rows, with these ids in place of their pseudonyms."""
        known = {self.pseudonym(id_): id_ for id_ in (*ids, ANN[0], BOB[0], CAT[0])}
        rows = table_rows(self.copy_folder)
        return rows and sorted((tuple(known.get(value, value) for value in row) for row in rows), key=repr)

    def result(self, name):
        return table_rows(self.curated(name))

    def causes(self, kind, owner="crm"):
        return " ".join(event["cause"] for event in self.log if (event["lakezone"], event["owner"]) == (kind, owner))

    def receipts(self):
        return [json.loads(file.read_text()) for file in sorted(self.members.metadata.glob("_erasures/*"))]

    def traces(self, *values):
        return files_with(self.root, values, but=("raw", "lists"))


def decoded(file):
    """Returns all that a file holds as text, with a Parquet file's statistics too."""
    if file.suffix == ".parquet":
        parquet = pyarrow.parquet.ParquetFile(file)
        return f"{parquet.read().to_pylist()} {parquet.metadata.to_dict()}"
    content = file.read_bytes()
    return (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).decode("latin-1")


def files_with(root, values, but=()):
    """Returns each file below a folder that has one of the values in its name or in what it holds."""
    files = [file.relative_to(root) for file in root.rglob("*") if file.is_file()]
    texts = {file: f"{file} {decoded(root / file)}" for file in files if set(file.parts).isdisjoint(but)}
    return sorted(str(file) for file, text in texts.items() if any(value in text for value in values))
