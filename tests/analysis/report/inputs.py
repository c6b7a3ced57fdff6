"""What the tests put on the page."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from tests.support.project import Project

SENSITIVE = "sales:enriched/data/crm/sensitive"
HOSTILE = "</script><script>alert(1)</script><!--<script><img src=x onerror=alert(2)>&amp; $script é"


@dataclass(frozen=True)
class Written:
    project: Project
    file: Path
    data: dict

    def folder(self, label):
        return next(each for each in self.data["folders"] if each["label"] == label)


def with_copies_of_crm(data, copies):
    """As if there were that many more integrations, `src0` and on, without the wait for their plan."""

    def multiplied(items):
        template = json.dumps([each for each in items if each["owner"] == "crm"])
        return items + [each for at in range(copies) for each in json.loads(template.replace("crm", f"src{at}"))]

    return data | {key: multiplied(data[key]) for key in ("owners", "folders", "datasets")}


def output(name, *sources, traced=True, personal=False):
    """A product's column. Each source is written `copied crm/orders.email`."""
    parts = (re.split(r"[ .]", source) for source in sources)
    listed = [{"dataset": f"sales/{dataset}", "column": column, "how": how} for how, dataset, column in parts]
    return {"name": name, "sources": listed, "traced": traced, "personal": personal}


def produced(name, inputs, columns, **more):
    listed = [
        {"alias": dataset, "zone": "sales", "layer": "curated", "owner": owner, "dataset": dataset, "class": "general"}
        for owner, dataset in (text.split("/") for text in inputs)
    ]
    facts = {"name": name, "class": "general", "sql": "", "spark": False, "warehouse": False}
    return facts | {"inputs": listed, "columns": columns} | more


def graph_of(*products):
    """A graph that has only two owners: `crm` with its orders, and `shop` with these datasets."""
    columns = [["email", "VARCHAR"], ["region", "VARCHAR"], ["amount", "DOUBLE"]]
    orders = {"name": "orders", "class": "sensitive", "kind": "master", "personal": ["email"], "columns": columns}

    def owner(kind, name, datasets):
        facts = {"zone": "sales", "kind": kind, "owner": name, "contact": "", "retired": False, "datasets": datasets}
        return Resource(name, "lakezone:index:Owner", name, None, None, None, facts, [], {}, False, False)

    return Graph([owner("product", "shop", list(products)), owner("integration", "crm", [orders])])


def chain_of_products(reason="a provider names nobody"):
    """`top` reads `base`, which reads crm's orders."""
    base = [
        output("who", "copied crm/orders.email", personal=True),
        output("total", "computed crm/orders.amount"),
        output("guess", "copied crm/orders.region", traced=False, personal=True),
    ]
    top = [
        output("buyers", "counted shop/base.who"),
        output("provider", "computed shop/base.who", personal=True),
        output("total", "copied shop/base.total"),
        output("guess", "copied shop/base.guess", personal=True),
    ]
    claim = {"reason": "totals", "approved_by": "privacy@example.com", "columns": {"provider": reason}}
    return graph_of(produced("top", ["shop/base"], top, deidentified=claim), produced("base", ["crm/orders"], base))
