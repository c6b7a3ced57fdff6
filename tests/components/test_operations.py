"""The workbook and the alerts."""

import hashlib
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.project import PLATFORM, ROOT, guid
from tests.support.pulumi_cli import CACHE
from tests.support.queries import count_of, of_kind, one
from tests.support.tools import needs

# From the Azure Monitor table reference: the columns that bear on these queries.
TABLES = {
    "StorageBlobLogs": {
        "string": "AccountName AuthenticationType CallerIpAddress Category MetricResponseType ObjectKey OperationName "
        "RequesterAppId RequesterObjectId RequesterUpn StatusCode StatusText Uri _ResourceId",
        "real": "DurationMs ServerLatencyMs",
        "long": "RequestBodySize ResponseBodySize",
        "datetime": "TimeGenerated",
    },
    "ADFPipelineRun": {"string": "PipelineName RunId Status _ResourceId", "datetime": "End Start TimeGenerated"},
    "ADFActivityRun": {
        "string": "ActivityName ActivityType Output PipelineName PipelineRunId Status _ResourceId",
        "datetime": "End Start TimeGenerated",
    },
    "ContainerAppConsoleLogs": {"string": "ContainerName JobName Log _ResourceId", "datetime": "TimeGenerated"},
    "AZKVAuditLogs": {"string": "OperationName _ResourceId", "int": "HttpStatusCode", "datetime": "TimeGenerated"},
}
COLUMNS = {
    table: {f"{name}: {type_}" for type_, names in by_type.items() for name in names.split()}
    for table, by_type in TABLES.items()
}
PLACEHOLDER = re.compile(r"union isfuzzy=true (\w+), \(datatable\(([^)]*)\)\[\]\)")


def alert_query(rule):
    return rule.inputs["criteria"]["allOf"][0]["query"]


def queries(plan):
    charts = json.loads(one(plan, "applicationinsights:Workbook", "sales").inputs["serializedData"])["items"][1:]
    alerts = of_kind(plan, "monitor:ScheduledQueryRule")
    return [*(chart["content"]["query"] for chart in charts), *map(alert_query, alerts)]


@pytest.fixture(scope="module")
def kusto_errors():
    needs("npm", "Kusto's parser")
    pins = ROOT / "tools/kusto/package.json"
    home = CACHE / f"kusto-{hashlib.sha256(pins.read_bytes()).hexdigest()[:8]}"
    if not (home / "package-lock.json").exists():
        home.mkdir(parents=True, exist_ok=True)
        shutil.copy(pins, home)
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        subprocess.run(["npm", "install", *quietly], cwd=home, check=True)

    def errors(texts, columns):
        tables = {name: f"({', '.join(declared)})" for name, declared in columns.items()}
        output = subprocess.check_output(
            ["node", ROOT / "tools/kusto/check.js"],
            input=json.dumps({"tables": tables, "queries": texts}).encode(),
            env=os.environ | {"NODE_PATH": str(home / "node_modules")},
        )
        return json.loads(output)

    return errors


@pytest.mark.slow
def test_each_query_passes_kustos_parser_with_its_tables_and_in_an_empty_workspace(plans, kusto_errors):
    texts = queries(plans["everything"])
    bare = [PLACEHOLDER.sub(r"\1", text) for text in texts]
    wrong = [bare[0].replace("JobName", "Job"), "StorageBlobLogs | where StatusCode >= 400"]

    assert kusto_errors(texts + bare, COLUMNS) == [[]] * 64
    assert kusto_errors(texts, {}) == [[]] * 32
    assert all(kusto_errors(wrong, COLUMNS))


def test_an_empty_table_has_the_real_ones_columns(plans):
    placeholders = {found for text in queries(plans["everything"]) for found in PLACEHOLDER.findall(text)}

    assert {table for table, _ in placeholders} == TABLES.keys()
    assert all({*columns.split(", ")} <= COLUMNS[table] for table, columns in placeholders)


def test_the_workbook_starts_with_the_tables_of_a_zone_that_has_jobs(plans):
    def titles(zone):
        workbook = one(plans["everything"], "applicationinsights:Workbook", zone)
        return [item["name"] for item in json.loads(workbook.inputs["serializedData"])["items"][1:]]

    assert titles("sales")[:7] == [
        "Tables",
        "Held deliveries",
        "Stale datasets",
        "Waiting products",
        "Stray data",
        "Rebuilds, migrations, erasures and expired data",
        "Most frequent operations",
    ]
    assert titles("finance")[0] == "Most frequent operations"


def test_each_alert_goes_to_the_configs_addresses(plans):
    plan = plans["dev"]
    group = one(plan, "monitor:ActionGroup", "sales")
    metrics, logs = of_kind(plan, "monitor:MetricAlert"), of_kind(plan, "monitor:ScheduledQueryRule")

    assert [receiver["emailAddress"] for receiver in group.inputs["emailReceivers"]] == ["data-ops@example.com"]
    assert [alert.inputs["actions"] for alert in metrics] == [[{"actionGroupId": group.id}]] * 6
    assert [rule.inputs["actions"] for rule in logs] == [{"actionGroups": [group.id]}] * 3
    assert {alert.inputs["scopes"][0] for alert in metrics} == {
        account.id for account in of_kind(plan, "storage:StorageAccount")
    }


def test_with_no_addresses_alerts_still_fire_and_only_deployers_may_change_an_acl(project):
    principals = {"ci": {"type": "service_principal", "object_id": guid(1)}}
    plan = project.set(PLATFORM, alerts=[], principals=principals, deployers=["ci"]).plan()

    assert count_of(plan, "monitor:ActionGroup") == 0
    rule = one(plan, "monitor:ScheduledQueryRule", "sales/acl-changed")
    assert f'RequesterObjectId !in~ ("{guid(1)}")' in alert_query(rule)
