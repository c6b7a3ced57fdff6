"""Sensitive files may not be copied into a general dataset, however their folder is spelt."""

import pytest

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.rules.copies import source_overlap
from lakezone.sources.adls.analysis import own_lake_source
from tests.support.graphs import GONE, Edited
from tests.support.queries import one

BUCKET = {"type": "s3", "url": "https://files.example.com", "store": "exports"}
AMAZON = {"type": "s3", "store": "exports"}
SFTP = {"type": "sftp", "url": "sftp://files.example.com:22"}


def copying(edited, integration, source, path):
    edited.set("Ingestion", f"sales/integration/{integration}", "source", source)
    return edited.set("Owner", f"sales/integration/{integration}", "datasets.0.path", path)


def violations(rule, edited):
    return list(rule.check_stack(AccessModel(edited.graph)))


@pytest.mark.parametrize(
    ("general", "sensitive", "relation"),
    [
        ((BUCKET, "orders"), (BUCKET, "/orders"), "is"),
        ((BUCKET, "/"), (BUCKET, "orders/eu"), "holds"),
        ((BUCKET, ""), (BUCKET, "orders"), "holds"),
        ((BUCKET, "orders/eu/2027"), (BUCKET, "orders"), "lies inside"),
        ((BUCKET, "orders"), (BUCKET, "orders-private"), None),
        ((BUCKET, "orders/us"), (BUCKET, "orders/eu"), None),
        ((BUCKET, "Orders"), (BUCKET, "orders"), None),
        ((BUCKET | {"store": "other"}, "orders"), (BUCKET, "orders"), None),
        ((AMAZON, "orders"), (BUCKET, "orders"), None),
        ((BUCKET | {"url": "https://Files.example.com:443", "store": "Exports"}, "orders"), (BUCKET, "orders"), "is"),
        ((BUCKET | {"url": "https://s3.eu-west-1.amazonaws.com"}, "orders"), (AMAZON, "orders"), "is"),
        ((SFTP, "/OUT"), (SFTP, "/out/orders"), "holds"),
        ((SFTP, "/out/stores"), (SFTP, "/out/orders"), None),
        ((SFTP, "stores"), (SFTP, "orders"), None),
        ((SFTP, "/home/lake"), (SFTP, "orders"), "may overlap"),
        ((SFTP, "orders"), (SFTP, "/home/lake/orders"), "may overlap"),
        ((BUCKET, GONE), (BUCKET, "orders"), "holds"),  # a plan from before paths were recorded
        (({"type": "s3"}, "orders"), ({"type": "s3"}, "orders"), None),  # sources that do not name their store
    ],
)
def test_a_general_folder_must_lie_apart_from_every_sensitive_one(plans, general, sensitive, relation):
    edited = copying(copying(Edited(plans["everything"]), "shop", *general), "crm", *sensitive)

    found = [(violation.scope, violation.message) for violation in violations(source_overlap, edited)]

    assert [(scope, f" {relation} the path " in message) for scope, message in found] == (
        [("sales/shop/carts", True)] if relation else []
    )


@pytest.mark.parametrize(
    ("account", "container", "path", "label"),
    [
        ("sales/refined", "enriched", "data/crm/sensitive/orders", "sales:enriched/data/crm/sensitive"),
        ("sales/raw", "raw-crm", "/", "sales:raw/data/crm/sensitive"),
        ("sales/raw", "error", "/data/erp", "sales:error/data/erp/sensitive"),
        ("sales/raw", "stream-clicks", "data", "sales:stream/data/clicks/sensitive"),
        ("finance/refined", "curated", "data/forecast/sensitive", "finance:curated/data/forecast/sensitive"),
        ("sales/refined", "enriched", "data/crm/general", None),
        ("finance/refined", "enriched", "data/crm/sensitive", None),
    ],
)
def test_the_lakes_own_sensitive_folders_are_copied_only_as_sensitive(plans, account, container, path, label):
    name = one(plans["everything"], "storage:StorageAccount", account).value("accountName")
    source = {"type": "adls", "url": f"https://{name}.dfs.core.windows.net", "store": container}
    edited = copying(Edited(plans["everything"]), "old-lake", source, path)

    named = [violation.message.split()[-1] for violation in violations(own_lake_source, edited)]

    assert named == ([label] if label else [])
    edited.set("Owner", "sales/integration/old-lake", "datasets.0.class", "sensitive")
    assert violations(own_lake_source, edited) == []


def test_a_plan_records_a_leading_slash_only_where_it_means_something(plans):
    def paths(integration):
        datasets = one(plans["everything"], "Owner", f"sales/integration/{integration}").inputs["datasets"]
        return [dataset["path"] for dataset in datasets]

    assert (paths("erp"), paths("shop"), paths("crm")) == (["exports", "/out/ledger"], [""], ["orders"])
