"""Configs that load, and that `check` must refuse or warn of, from the YAML to the command's output."""

import json

import pytest

from tests.support.project import CRM, ZONE
from tests.support.queries import one


@pytest.mark.slow
def test_check_points_at_the_line_of_each_leak_and_each_loss(lakezone, example, example_plan, plan_once):
    own_account = one(example_plan, "storage:StorageAccount", "sales/refined").value("accountName")
    example.set(ZONE, network={"allowed_ips": ["20.0.0.0/9", "21.0.0.0/9"]})
    example.set(CRM, inbox={"sensitive": None, "general": {"writers": ["shops"]}})
    example.set(CRM, inbox={"delete_after_days": 7, "every": "4d"})
    example.set(CRM, datasets={"stores": {"class": "general", "path": "/"}})
    example.set(
        "zones/sales/integrations/mirror.yaml",
        owner="team@example.com",
        source={"type": "adls", "url": f"{own_account.upper()}.dfs.core.windows.net", "container": "enriched"},
        datasets={"orders": {"class": "general", "path": "data/crm"}},
    )
    example.set(
        "zones/sales/workspaces/lab.yaml",
        owner="team@example.com",
        workspace={"general": {"writers": ["privacy-officers"], "readers": ["analysts"]}},
    )

    result = lakezone("check", "--json")

    def key_at(finding):
        line = (example.root / finding["file"]).read_text().splitlines()[finding["line"] - 1]
        return line.strip()

    assert result.exit_code == 1, result.stderr
    assert {finding["rule"]: key_at(finding) for finding in json.loads(result.stdout)["findings"]} == {
        "account-firewall": "allowed_ips:",
        "inbox-class": "writers:",
        "inbox-retention": "delete_after_days: 7",
        "own-lake-source": "path: data/crm",
        "source-overlap": "path: /",
    }
    plan = lakezone("plan").stdout
    assert "to the sandbox sales:workspace/data/lab/general" in plan


@pytest.mark.slow
def test_a_frameworks_table_counts_every_open_finding(lakezone, project, plan_once):
    project.set(CRM, raw={"sensitive": {"writers": ["analysts"]}}).set(ZONE, factory={"customer_managed_key": False})

    hitrust, mcsb = (lakezone("check", "--framework", name).stdout.splitlines() for name in ("hitrust", "mcsb"))

    least_privilege = next(line for line in hitrust if line.startswith("1143.01c1System.123-01.c"))
    assert "1 finding" in least_privilege and "Privileges are given only as needed" in least_privilege
    assert not any(line.startswith("(none)") for line in hitrust)
    assert mcsb[3].split()[:3] == ["(none)", "1", "finding"] and mcsb[3].endswith("factory-encryption")
