"""Every request body against Microsoft's own models."""

import copy
import re

import pytest

from lakezone.arm.resources import arm_resources
from lakezone.arm.shapes import SHAPES_FILE
from lakezone.resource_types import resource_types
from tests.support.arm_models import MODELS, SENT_AS, body_errors, microsofts_body, model_errors
from tests.support.keyed import as_an_insurer
from tests.support.project import SUBSCRIPTION
from tests.support.queries import azure_kind, of_kind
from tests.support.sdk_urls import DYNAMIC_OPERATIONS, OPERATIONS, sdk_url, url_inputs
from tools.arm_shapes.table import table_text


@pytest.mark.parametrize("kind", MODELS)
def test_each_body_fits_its_model(plans, kind):
    resources = [
        each for plan in plans.values() for each in plan.resources if SENT_AS.get(each.kind, each.kind) == kind
    ]
    assert resources
    assert [error for resource in resources for error in body_errors(resource.kind, resource.inputs)] == []


@pytest.fixture(scope="module")
def sent(plans):
    """What `lakezone plan --arm` makes of each plan's resources."""
    found = [arm_resources(plan, SUBSCRIPTION) for plan in plans.values()]
    assert [gap for shaped in found for gap in shaped.gaps] == []
    return [resource for shaped in found for resource in shaped.resources]


@pytest.mark.parametrize("kind", MODELS)
def test_the_template_has_the_body_that_microsofts_model_gives(sent, kind):
    resources = [resource for resource in sent if SENT_AS.get(resource.planned.kind, resource.planned.kind) == kind]

    assert resources
    for resource in resources:
        body = copy.deepcopy(resource.body)
        for profile in body.get("properties", {}).get("workloadProfiles", ()):
            del profile["enableFips"]  # azure-native sends it to a preview API, which the model is not of
        assert body == microsofts_body(resource.planned.kind, resource.planned.inputs)


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("lakezone:ManagedNetwork", "datafactory:ManagedVirtualNetworkResource"),
        ("lakezone:SqlAdmin", "synapse:WorkspaceAadAdminInfo"),
        ("lakezone:Trigger", "datafactory:TriggerResource"),
        ("lakezone:VaultSecret", "keyvault:SecretCreateOrUpdateParameters"),
    ],
)
def test_the_template_has_a_fitting_body_for_lakezones_own_resources(sent, kind, model):
    bodies = [resource.body for resource in sent if resource.planned.kind == kind]

    assert bodies
    if kind == "lakezone:SqlAdmin":  # this model has no wrapper of its own to check
        bodies = [body["properties"] for body in bodies]
    assert [error for body in bodies for error in model_errors(model, body)] == []


def test_the_template_has_every_resource_with_an_azure_id_at_that_id(plans):
    plan = plans["everything"]

    in_template = {resource.planned.urn: resource.id for resource in arm_resources(plan, SUBSCRIPTION).resources}

    assert (
        in_template.items() >= {resource.urn: resource.id for resource in plan.resources if resource.azure_id}.items()
    )


@pytest.mark.slow
def test_the_table_of_shapes_is_current():
    is_current = SHAPES_FILE.read_text() == table_text()

    assert is_current, "Run: python -m tools.arm_shapes"


def test_each_kind_in_a_plan_has_a_model(plans):
    kinds = {SENT_AS.get(each.kind) or azure_kind(each.type) for plan in plans.values() for each in plan.resources}
    assert kinds - {None} == MODELS.keys() == resource_types().keys() == OPERATIONS.keys()


@pytest.mark.parametrize("kind", OPERATIONS)
def test_each_id_template_is_the_url_that_microsofts_client_creates_that_kind_at(kind):
    template = resource_types()[kind].id_template
    for name in url_inputs(kind):
        if f"{{{name}}}" not in sdk_url(kind):
            template = template.replace(f"{{{name}}}", "default")

    assert template == sdk_url(kind)


def test_each_id_that_lakezones_providers_write_to_is_a_url_of_microsofts_client(plans, project):
    resources = [*plans["everything"].resources, *as_an_insurer(project).plan().resources]
    written = [resource for resource in resources if "resourceId" in resource.inputs]

    assert {each.kind for each in written} == DYNAMIC_OPERATIONS.keys()
    assert [
        each.id for each in written if not re.fullmatch(re.sub(r"{\w+}", "[^/]+", sdk_url(each.kind)), each.id)
    ] == []


@pytest.mark.parametrize(
    ("kind", "path", "value", "error"),
    [
        ("storage:StorageAccount", ["minimumTlsVersion"], "TLS12", "is not MinimumTlsVersion"),
        ("storage:StorageAccount", ["encryption", "key_vault_url"], "x", "no such writable field"),
        ("storage:StorageAccount", ["isHnsEnabled"], "true", "is not bool"),
        ("storage:StorageAccount", ["provisioningState"], "Succeeded", "no such writable field"),
        ("storage:StorageAccount", ["sku"], {}, "is required"),
        ("storage:ManagementPolicy", ["policy", "rules", 0, "definition", "filters"], {}, "is required"),
        ("datafactory:CredentialOperation", ["properties", "resource_id"], "x", "no such writable field"),
        ("authorization:RoleAssignment", ["principalType"], "Identity", "is not PrincipalType"),
        ("monitor:DiagnosticSetting", ["logs", 0], {"category": "x"}, "is required"),
    ],
)
def test_the_check_catches_a_wrong_body(plans, kind, path, value, error):
    inputs = target = copy.deepcopy(of_kind(plans["dev"], kind)[0].inputs)
    for key in path[:-1]:
        target = target[key]
    target[path[-1]] = value

    (found,) = body_errors(kind, inputs)
    assert error in found
