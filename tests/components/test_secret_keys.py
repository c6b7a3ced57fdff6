"""The keys of pseudonyms and erasures in a plan: their roles and routes, and the rule that guards them."""

import json
from dataclasses import replace
from datetime import date

import pytest

from lakezone.analysis.rules.evaluate import evaluate
from lakezone.plan.graph import Graph
from lakezone.plan.resource import UNKNOWN
from tests.support.existing import JOBS_SUBNET, in_subnets
from tests.support.fake_vaults import SECRET_USER
from tests.support.graphs import Edited
from tests.support.keyed import CLINICAL, RESEARCH, WITH_HUB, as_an_insurer, share, with_research
from tests.support.project import HUB_GROUP, OTHER_SUBSCRIPTION, PLATFORM, Project, guid
from tests.support.queries import of_kind, one, waits_for

CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
SECRETS_OFFICER = "b86a8fe4-44ce-4948-aee5-eccb2c155cd7"
READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
TRIALS = "research/integration/trials"


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    """Claims and trials share a key across zones and subscriptions. Each kind of role holder is there but an author."""
    project = with_research(as_an_insurer(Project(tmp_path_factory.mktemp("keys") / "project")))
    share(project, "clinical/claims", "research/trials", zone="clinical")
    project.set(PLATFORM, principals={"ci": {"type": "service_principal", "object_id": guid(1)}})
    project.set(PLATFORM, deployers=["ci"], previewers=["analysts"], auditors=["analysts"])
    project.set(CLINICAL, factory={"operators": ["analysts"]}, synapse={"admins": "analysts", "spark_pool": {}})
    return project.set(RESEARCH, subscription_id=OTHER_SUBSCRIPTION).plan()


def key_named(plan, start):
    (key,) = (key for key in of_kind(plan, "SecretKey") if key.name.startswith(start))
    return key


def findings(graph):
    return [finding.message for finding in evaluate(graph, date(2027, 1, 1)) if finding.rule.id == "key-isolation"]


def as_previewed(graph):
    """A first preview knows no id."""
    return Graph(
        replace(resource, id=None, inputs=resource.inputs | {"scope": UNKNOWN})
        if resource.property_dependencies.get("scope")
        else resource
        for resource in graph.by_urn.values()
    )


def test_each_key_is_retained_has_no_value_and_is_opened_only_to_its_integrations(plan):
    for key in of_kind(plan, "SecretKey"):
        assert key.retain_on_delete and key.inputs.keys() - {"__provider"} == {"resourceId", "readers"}
    shared = key_named(plan, "clinical/pseudonyms-shared")
    roles = [role for role in of_kind(plan, "authorization:RoleAssignment") if role.inputs["scope"] == shared.id]
    holders = [plan.graph.sources(role, "principalId")[0].name for role in roles]
    assert sorted(holders) == ["clinical/integration/claims", TRIALS]
    assert {role.provider for role in roles} == {one(plan, "keyvault:Vault", "clinical").provider}
    others = [finding.message for finding in evaluate(plan.graph, date(2027, 1, 1))]
    assert [message for message in others if "Purview" not in message] == []  # the project has no catalog
    assert findings(as_previewed(plan.graph)) == []


def test_a_job_starts_only_once_it_can_reach_and_read_its_keys(plan):
    before_the_job = waits_for(plan, one(plan, "app:Job", "clinical/integration/claims"))
    assert one(plan, "Wait", "clinical/secret-keys-of-clinical").urn in before_the_job
    assert one(plan, "network:PrivateDnsZoneGroup", "clinical/vault/vault").urn in before_the_job

    endpoint = one(plan, "network:PrivateEndpoint", "research/vault-of-clinical/vault")
    assert one(plan, "keyvault:Vault", "clinical").id in json.dumps(endpoint.inputs)
    assert endpoint.azure_id.subscription_id == OTHER_SUBSCRIPTION
    sweep = next(found for found in of_kind(plan, "Trigger") if "validate_trials__sweep" in found.name)
    records = one(plan, "network:PrivateDnsZoneGroup", endpoint.name)
    assert {records.urn, one(plan, "Wait", "research/secret-keys-of-clinical").urn} <= waits_for(plan, sweep)


@pytest.mark.parametrize(
    ("role", "kind", "count"),
    [
        (SECRET_USER, "keyvault:Vault", 3),
        (SECRETS_OFFICER, "keyvault:Vault", 3),
        (CONTRIBUTOR, "resources:ResourceGroup", 3),
        (READER, "keyvault:Vault", 0),
    ],
)
def test_a_role_above_the_keys_is_a_finding_for_each(plan, role, kind, count):
    edited = Edited(plan).assign(role, one(plan, kind, "clinical").id, "analysts")
    assert sum(message.startswith("analysts holds") for message in findings(edited.graph)) == count


@pytest.mark.parametrize(("action", "is_finding"), [("backup/action", True), ("readMetadata/action", False)])
def test_a_backup_is_a_way_to_read_a_key(plan, action, is_finding):
    role = "00000000-0000-0000-0000-000000000007"
    permissions = [{"dataActions": [f"Microsoft.KeyVault/vaults/secrets/{action}"]}]
    inputs = {"roleDefinitionId": role, "roleName": "mine", "permissions": permissions}
    edited = Edited(plan).add("azure-native:authorization:RoleDefinition", "mine", inputs)
    edited = edited.assign(role, one(plan, "keyvault:Vault", "clinical").id, "analysts")
    assert any("can read the key" in message for message in findings(edited.graph)) == is_finding


def test_an_integration_may_not_read_anothers_key_or_change_its_own(plan):
    own, other = key_named(plan, "clinical/pseudonyms-clinical-emr"), key_named(plan, "clinical/erasures")
    identity = one(plan, "managedidentity:UserAssignedIdentity", "clinical/integration/emr")
    for key, role, words in ((other, SECRET_USER, "can read"), (own, SECRETS_OFFICER, "replace or delete")):
        inputs = {"roleDefinitionId": role, "scope": key.id, "principalId": UNKNOWN}
        token = "azure-native:authorization:RoleAssignment"
        graph = Edited(plan).add(token, "extra", inputs, principalId=identity, scope=key).graph
        for view in (graph, as_previewed(graph)):
            assert [f"{words} the key {key.name}" in message for message in findings(view) if "holds" in message] == [
                True
            ]


def test_whoever_can_act_as_a_user_is_a_finding(plan):
    factory = one(plan, "datafactory:Factory", "research")
    edited = Edited(plan).assign("673868aa-7521-48a0-acc6-0f60742d39f5", factory.id, "analysts")
    (message,) = findings(edited.graph)
    assert "analysts can read the key" in message and "can act as integration:research/trials" in message


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["own", "existing", "policy", "given subnets"])
def test_a_zones_jobs_have_a_way_to_its_vault_in_each_network_mode(project, mode):
    as_an_insurer(project)
    if mode == "given subnets":
        in_subnets(project, "clinical", existing={"jobs_subnet_id": JOBS_SUBNET})
    else:
        dns = {"mode": mode, "resource_group_id": HUB_GROUP if mode == "existing" else None}
        project.set(CLINICAL, network=WITH_HUB | {"dns": dns})
    plan = project.plan()

    endpoint = one(plan, "network:PrivateEndpoint", "clinical/vault/vault")
    jobs_subnet = one(plan, "app:ManagedEnvironment", "clinical").value("vnetConfiguration.infrastructureSubnetId")
    assert endpoint.value("subnet.id").partition("/subnets/")[0] == jobs_subnet.partition("/subnets/")[0]
    before_the_job = waits_for(plan, one(plan, "app:Job", "clinical/integration/claims"))
    assert endpoint.urn in before_the_job
    if mode in ("own", "existing"):
        assert one(plan, "privatedns:VirtualNetworkLink", "clinical/vault").urn in before_the_job
