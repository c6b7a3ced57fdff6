"""What an integration gets whatever its source: its sign-in, its secret and its retirement."""

from tests.support.factory import in_factories, references
from tests.support.project import CRM, PROD, S3_SOURCE, STACK_FILE
from tests.support.queries import count_of, of_kind, one
from tests.support.sources import ORDERS


def test_an_integration_signs_in_as_itself_and_reads_only_its_own_secret(plans):
    plan = plans["everything"]
    credentials_seen = set()
    for resource in in_factories(plan):
        used = {
            reference["referenceName"]
            for _, reference in references(resource.id, resource.inputs)
            if "Cred" in reference["type"]
        }
        assert used <= {"_".join(resource.name.split("/")[1:3]).replace("-", "_")}
        credentials_seen |= used
    assert {"integration_crm", "integration_erp", "integration_old_lake"} <= credentials_seen
    grants = [
        assignment for assignment in of_kind(plan, "authorization:RoleAssignment") if "secret-user" in assignment.name
    ]
    assert {grant.inputs["scope"].rsplit("/", 1)[-1]: grant.inputs["principalId"] for grant in grants} == {
        f"source-{name}": plan.principals[f"integration:sales/{name}"].object_id for name in ("crm", "erp", "shop")
    }
    assert {secret.inputs["value"] for secret in of_kind(plan, "VaultSecret")} == {"[secret]"}


def test_a_missing_secret_is_a_warning_with_its_command_and_a_clear_one_an_error_without_its_value(project):
    project.set(CRM, source=S3_SOURCE, datasets=ORDERS)
    command = "pulumi config set --stack dev --secret --path secrets.sales.crm"
    assert [warning for warning in project.plan().warnings if command in warning]

    project.set(PROD, zones={"sales": {"integrations": {"crm": {"source": {"bucket": "of-prod"}}}}})
    assert project.with_secrets("dev", "crm").plan().warnings == []

    (problem,) = project.set(STACK_FILE, config={"lakezone:secrets": {"sales": {"crm": "hunter2"}}}).problems()
    assert "is not encrypted" in problem and command in problem and "hunter2" not in problem


def test_a_retired_integration_runs_nothing_needs_no_secret_and_keeps_its_stream(project):
    project.set(CRM, source=S3_SOURCE, datasets=ORDERS, inbox={}, retired=True)
    project.with_stream().set("zones/sales/integrations/clicks.yaml", retired=True)

    plan = project.plan()

    assert plan.warnings == []
    assert count_of(plan, "datafactory:LinkedService") == count_of(plan, "eventhub:Namespace") == 0
    assert one(plan, "storage:BlobContainer", "sales/raw/stream-clicks").protect
