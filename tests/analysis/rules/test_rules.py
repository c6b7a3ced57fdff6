"""Each rule passes the shipped stacks, and fails a case of its own."""

from datetime import date

import pytest

from lakezone.analysis.access.decide import who_can
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.rules.catalog import all_rules, excusable_rules
from lakezone.analysis.rules.control_titles import control_title
from lakezone.analysis.rules.controls import FRAMEWORKS, azure_policies, controls
from lakezone.analysis.rules.evaluate import evaluate
from lakezone.plan.graph import Graph
from lakezone.plan.resource import UNKNOWN
from tests.support.graphs import DATA_CONTRIBUTOR, DATA_READER, GONE, ROLES, Edited
from tests.support.project import CHURN, CRM, LAB, PLATFORM, S3_SOURCE, ZONE, guid
from tests.support.queries import one

TODAY = date(2030, 1, 15)
RAW = ("storage:StorageAccount", "sales/raw")
VAULT = ("keyvault:Vault", "sales")
FACTORY = ("datafactory:Factory", "sales")
CRM_RAW = ("Folders", "sales/integration/crm/raw")
GRANT = ("authorization:RoleAssignment", "sales/raw/key-user+lake")
MEMBERSHIP = "azuread:index/groupMember:GroupMember"
IDENTITY = "managedidentity:UserAssignedIdentity"


def setting(resource, path, value):
    return lambda edited: edited.set(*resource, path, value)


def without(*resource):
    return lambda edited: edited.drop(*resource)


def role_on(kind, name, role=DATA_READER):
    return lambda edited: edited.assign(role, one(edited.plan, kind, name).id, "analysts")


def member(group, kind, name):
    return lambda edited: edited.join(group, one(edited.plan, kind, name))


def in_many_groups(count):
    def edit(edited):
        analysts = one(edited.plan, "Group", "analysts")
        for number in range(count - 1 - len(edited.plan.principals["analysts"].groups)):
            group = edited.add("azuread:index/group:Group", f"g{number}", {}).last
            edited.add(MEMBERSHIP, f"m{number}", {}, groupObjectId=group, memberObjectId=analysts)
        return edited

    return edit


def custom_role(actions, key="dataActions", on=RAW):
    def edit(edited):
        inputs = {"roleDefinitionId": guid(7), "roleName": "mine", "permissions": [{key: actions}]}
        return role_on(*on, guid(7))(edited.add("azure-native:authorization:RoleDefinition", "mine", inputs))

    return edit


def lifecycle_rule(action, prefixes, of_account="sales/refined"):
    def edit(edited):
        actions = {"baseBlob": {action: {"daysAfterModificationGreaterThan": 30}}}
        rule = {"name": "mine", "definition": {"actions": actions, "filters": {"prefixMatch": prefixes}}}
        account = one(edited.plan, "storage:StorageAccount", of_account).value("accountName")
        inputs = {"accountName": account, "policy": {"rules": [rule]}}
        return edited.add("azure-native:storage:ManagementPolicy", "mine", inputs)

    return edit


def pushing_to_general(edited):
    folders = ("Folders", "sales/integration/crm/inbox")
    sensitive_acl = one(edited.plan, *folders).inputs["folders"][2]["acl"]
    return edited.set(*folders, "folders.1.acl", sensitive_acl).set(*folders, "folders.2.acl", [])


def consumer_for_others(edited):
    facts = {"principal": "bi", "type": "bi", "title": "BI", "objectId": guid(9), "firewallId": "/bi"}
    edited.add("lakezone:index:Consumer", "bi", facts | {"users": ["crm-engineers"], "readsCopies": False})
    readers = one(edited.plan, "Group", "sales/curated/churn/sensitive/readers")
    return edited.change_last(id=None).add(
        "azuread:index/groupMember:GroupMember", "bi", {"memberObjectId": guid(9)}, groupObjectId=readers
    )


def rest_service(**properties):
    def edit(edited):
        for key, value in {"type": "RestService", **properties}.items():
            edited = edited.set(*SERVICE, f"properties.{key}", value)
        return edited

    return edit


def copying_own_raw(edited):
    account = one(edited.plan, *RAW).value("accountName")
    source = {"type": "adls", "url": f"https://{account}.dfs.core.windows.net", "store": "raw"}
    edited.set("Ingestion", "sales/integration/old-lake", "source", source)
    return edited.set("Owner", "sales/integration/old-lake", "datasets.0.path", "data")


FAILING = [
    ("account-transport", setting(RAW, "minimumTlsVersion", "TLS1_0")),
    ("account-transport", setting(RAW, "enableHttpsTrafficOnly", False)),
    ("account-shared-keys", setting(RAW, "allowSharedKeyAccess", GONE)),
    ("account-shared-keys", setting(RAW, "allowSharedKeyAccess", UNKNOWN)),
    ("account-shared-keys", setting(RAW, "isSftpEnabled", True)),
    ("account-anonymous-access", setting(RAW, "allowBlobPublicAccess", True)),
    ("account-anonymous-access", setting(("storage:BlobContainer", "sales/raw/raw"), "publicAccess", "Blob")),
    ("account-firewall", setting(RAW, "networkRuleSet.defaultAction", "Allow")),
    ("account-firewall", setting(RAW, "networkRuleSet", UNKNOWN)),
    ("account-firewall", setting(RAW, "networkRuleSet.ipRules", [])),
    ("account-firewall", setting(RAW, "networkRuleSet.ipRules.0.iPAddressOrRange", "0.0.0.0/0")),
    ("account-firewall", setting(RAW, "networkRuleSet.ipRules.0", UNKNOWN)),
    ("account-encryption", setting(RAW, "encryption.keySource", "Microsoft.Storage")),
    ("account-encryption", setting(RAW, "encryption.requireInfrastructureEncryption", GONE)),
    ("account-encryption", setting(RAW, "encryption.keyVaultProperties.keyVersion", "1")),
    ("account-soft-delete", without("storage:BlobServiceProperties", "sales/raw")),
    ("account-soft-delete", setting(("storage:BlobServiceProperties", "sales/raw"), "deleteRetentionPolicy", GONE)),
    ("vault-rbac", setting(VAULT, "properties.enableRbacAuthorization", False)),
    ("vault-recovery", setting(VAULT, "properties.enablePurgeProtection", GONE)),
    ("vault-firewall", setting(VAULT, "properties.publicNetworkAccess", "enabled")),
    ("key-rotation", setting(("VaultKey", "sales/raw"), "properties.rotationPolicy", GONE)),
    ("service-public-access", setting(FACTORY, "publicNetworkAccess", GONE)),
    ("factory-encryption", setting(FACTORY, "encryption", GONE)),
    ("subnet-security-group", setting(("network:Subnet", "sales/compute"), "networkSecurityGroup", GONE)),
    ("required-tags", setting(VAULT, "tags.environment", GONE)),
    ("protection", lambda edited: edited.change(*RAW, protect=False)),
    ("diagnostics", without("monitor:DiagnosticSetting", "sales/vault")),
    ("diagnostics", setting(("monitor:DiagnosticSetting", "sales/raw"), "logs.0.enabled", False)),
    (
        "diagnostics",  # on the account, where Azure has no logs
        lambda edited: edited.set("monitor:DiagnosticSetting", "sales/raw", "resourceUri", one(edited.plan, *RAW).id),
    ),
    ("private-endpoints", without("network:PrivateEndpoint", "sales/raw/blob")),
    ("private-endpoints", without("network:PrivateDnsZoneGroup", "sales/raw/dfs")),
    ("private-endpoints", without("network:PrivateEndpoint", "sales/factory/dataFactory")),
    ("key-grant", without(*GRANT)),
    ("key-grant", setting(GRANT, "roleDefinitionId", f"{ROLES}/{guid(1)}")),
    ("key-grant", lambda edited: edited.set(*GRANT, "scope", one(edited.plan, "VaultKey", "sales/refined").id)),
    ("key-grant", lambda edited: edited.change(*RAW, depends_on=[])),
    ("factory-data-curator", without("DataCurator", "sales")),
    ("factory-data-curator", setting(FACTORY, "purviewConfiguration", GONE)),
    ("readable-resources", lambda edited: edited.add("azure-native:resources:Deployment", "template", {})),
    ("readable-resources", lambda edited: edited.add("databricks:index/grants:Grants", "analysts", {})),
    ("readable-resources", lambda edited: edited.add("pulumi-python:dynamic:Resource", "mine", {})),
    ("readable-resources", lambda edited: edited.add("azure:storage/account:Account", "classic", {})),
    ("readable-resources", lambda edited: edited.add("azure-native:resources:DeploymentStackAtSubscription", "s", {})),
    ("readable-resources", lambda edited: edited.add(MEMBERSHIP, "by-id", {"groupObjectId": guid(3)})),
    ("readable-resources", lambda edited: edited.add(MEMBERSHIP, "looked-up", {"groupObjectId": UNKNOWN})),
    ("subnet-security-group", setting(("network:VirtualNetwork", "sales"), "subnets", [{"name": "inline"}])),
    ("no-data-roles", role_on(*RAW, "c025889f-8102-4ebf-b32c-fc0c6f0c6bd9")),  # Avere Operator
    ("no-data-roles", role_on(*RAW, "8e3af657-a8ff-443c-a75c-2fe8c4bcb635")),  # Owner
    ("no-data-roles", custom_role(["*/blobs/add/action"])),
    ("no-data-roles", custom_role(["*/blobs/modifyPermissions/action"])),
    ("no-data-roles", custom_role(["Microsoft.Authorization/*"], "actions")),
    ("no-data-roles", role_on("storage:BlobContainer", "sales/raw/raw")),
    ("no-data-roles", role_on(*RAW, DATA_CONTRIBUTOR)),
    ("no-data-roles", role_on("resources:ResourceGroup", "sales")),
    ("no-data-roles", lambda edited: edited.assign(DATA_READER, "/providers/Microsoft.Management/g/a", "analysts")),
    ("no-data-roles", lambda edited: edited.assign(DATA_READER, UNKNOWN, "analysts")),
    ("no-data-roles", role_on(*RAW, UNKNOWN)),
    ("no-data-roles", custom_role(["Microsoft.Storage/*/read"])),
    ("folders-closed", setting(CRM_RAW, "folders.1.acl.5.permissions", "--x")),
    ("folders-closed", setting(CRM_RAW, "folders.1.acl.11.permissions", "r--")),
    ("folders-closed", setting(CRM_RAW, "folders.0.acl.4.permissions", "r-x")),
    ("folders-closed", setting(CRM_RAW, "folders.0.acl.2.permissions", "rwx")),
    ("layer-writers", member("sales/raw/crm/general/writers", "Group", "analysts")),
    ("layer-writers", member("sales/enriched/crm/general/writers", IDENTITY, "sales/integration/weblogs")),
    ("layer-writers", member("sales/curated/churn/general/writers", IDENTITY, "sales/integration/crm")),
    ("layer-writers", member("sales/workspace/pricing-lab/general/writers", IDENTITY, "sales/integration/crm")),
    ("layer-readers", member("sales/raw/crm/sensitive/readers", IDENTITY, "sales/product/churn")),
    ("layer-readers", member("crm-engineers", IDENTITY, "sales/product/churn")),
    ("group-count", in_many_groups(200)),
]
SERVICE = ("datafactory:LinkedService", "sales/integration/crm/source")
NAMESPACE = ("eventhub:Namespace", "sales/integration/clicks")
SECRET_USER = "4633458b-17de-408a-b874-0445c86b69e6"
CHURN_FACTS = ("Owner", "sales/product/churn")
CRM_FACTS = ("Owner", "sales/integration/crm")
KEPT_EMAIL = {"name": "email", "treatment": "keep", "type": "VARCHAR", "sourceKind": "string", "personal": True}
UNSAFE_COPY = {
    "approvedBy": "privacy@example.com",
    "columns": [KEPT_EMAIL | {"inAKey": False, "freeText": True, "withheld": True}],
    "suppress": [],
}
CLOSED_LIST = {"zone": "sales", "owner": "erp", "dataset": "leavers", "class": "sensitive", "key": "email"}


def key_that_an_author_reaches(edited):
    inputs = {"resourceId": f"{one(edited.plan, *VAULT).id}/secrets/key", "readers": ["integration:sales/crm"]}
    return edited.add("pulumi-python:dynamic/lakezone:SecretKey", "key", inputs)


FAILING_WITH_EVERYTHING = [
    ("key-isolation", key_that_an_author_reaches),
    ("copied-columns", setting(CRM_FACTS, "datasets.0.generalCopy", UNSAFE_COPY)),
    ("list-access", setting(CHURN_FACTS, "datasets.1.suppress", [CLOSED_LIST])),
    ("personal-data", setting(CRM_FACTS, "datasets.0.class", "general")),
    ("product-inputs", without("Membership", "sales/enriched/crm/sensitive/readers+product:sales/churn")),
    ("deidentification", setting(CHURN_FACTS, "datasets.1.deidentified", GONE)),
    ("personal-columns", setting(CHURN_FACTS, "datasets.1.columns.0.personal", True)),
    ("source-overlap", setting(("Ingestion", "sales/integration/shop"), "source.url", S3_SOURCE["url"])),
    ("own-lake-source", copying_own_raw),
    ("inbox-class", pushing_to_general),
    ("inbox-retention", setting(("Ingestion", "sales/integration/crm"), "inboxTiming.paused", True)),
    ("table-lifecycle", lifecycle_rule("delete", ["enriched/data/crm/"])),
    ("table-lifecycle", lifecycle_rule("delete", [])),
    ("table-lifecycle", lifecycle_rule("delete", UNKNOWN)),
    ("table-lifecycle", lifecycle_rule("tierToArchive", ["curated/data/churn/general/by_page/_delta_log/"])),
    ("write-once-retention", setting(("Owner", "sales/integration/crm"), "writeOnceExpiry", {"raw": 29})),
    ("write-once-retention", lifecycle_rule("delete", ["raw-crm/"], "sales/raw")),
    ("consumer-reach", consumer_for_others),
    ("synapse-access", setting(("synapse:Workspace", "sales"), "azureADOnlyAuthentication", GONE)),
    ("synapse-reach", setting(CHURN_FACTS, "datasets.1.class", "sensitive")),
    ("synapse-reach", member("sales/enriched/weblogs/sensitive/readers", "synapse:Workspace", "sales")),
    ("service-public-access", setting(("app:ManagedEnvironment", "sales"), "publicNetworkAccess", GONE)),
    ("event-hub-access", setting(NAMESPACE, "disableLocalAuth", GONE)),
    ("event-hub-access", setting(NAMESPACE, "publicNetworkAccess", "Enabled")),
    ("private-endpoints", without("network:PrivateEndpoint", "sales/integration/clicks/namespace")),
    ("linked-service-secrets", setting(SERVICE, "properties.secretAccessKey", {"type": "SecureString", "value": "x"})),
    ("linked-service-secrets", setting(SERVICE, "properties.connectionString", "Server=a;Password=b")),
    ("linked-service-secrets", setting(SERVICE, "properties.authHeaders", {"X-Api-Key": "x"})),
    ("rest-tls", rest_service(url="http://api.example.com")),
    ("rest-tls", rest_service(url="https://api.example.com", tokenEndpoint="http://login.example.com")),
    ("rest-tls", rest_service(url="https://api.example.com", enableServerCertificateValidation=False)),
    ("database-tls", setting(SERVICE, "properties.type", "MySql")),
    ("linked-service-runtime", setting(SERVICE, "properties.connectVia", GONE)),
    (
        "linked-service-runtime",
        setting(("datafactory:IntegrationRuntime", "sales/self-hosted"), "properties.type", "Managed"),
    ),
    ("endpoints-approved", without("EndpointApproval", "sales/purview-queue")),
    ("secret-isolation", role_on(*VAULT, SECRET_USER)),
    ("secret-isolation", role_on(*VAULT, "db79e9a7-68ee-4b58-9aeb-b90e7c24fcba")),  # Key Vault Certificate User
    ("secret-isolation", role_on(*VAULT, "8e3af657-a8ff-443c-a75c-2fe8c4bcb635")),  # Owner
    ("secret-isolation", custom_role(["Microsoft.KeyVault/vaults/secrets/*"], on=VAULT)),
    ("secret-isolation", custom_role(UNKNOWN, on=VAULT)),
    ("secret-isolation", role_on("resources:ResourceGroup", "sales", SECRET_USER)),
    ("secret-isolation", role_on("VaultSecret", "sales/integration/crm", SECRET_USER)),
    ("no-data-roles", role_on("storage:BlobContainer", "sales/raw/stream-clicks")),
    (
        "no-data-roles",
        lambda edited: edited.set(
            "authorization:RoleAssignment",
            "sales/integration/clicks/blob-data-contributor+capture",
            "scope",
            one(edited.plan, *RAW).id,
        ),
    ),
]
PASSING = [
    setting(RAW, "minimumTlsVersion", "TLS1_3"),
    in_many_groups(199),
    lifecycle_rule("delete", []),  # this stack has no tables
    lambda edited: edited.add("acme:Thing", "mine", {}).change_last(id=None),  # a component
    lambda edited: edited.add("random:index/randomPet:RandomPet", "mine", {}),
    role_on("resources:ResourceGroup", "_shared"),
    role_on(*RAW, "acdd72a7-3385-48ef-bd42-f606fba81ae7"),
    lambda edited: edited.assign(DATA_READER, f"/subscriptions/{guid(5)}", "analysts"),
    custom_role(["Microsoft.Storage/storageAccounts/queueServices/*"]),
    member("sales/workspace/pricing-lab/general/writers", IDENTITY, "sales/product/churn"),
]


def everything(plans):
    """The stack with every feature on, where crm's inbox takes both classes."""
    return member("sales/inbox/crm/sensitive/writers", "Group", "crm-engineers")(Edited(plans["everything"]))


def open_findings(graph, today=TODAY):
    return [each for each in evaluate(graph, today) if not each.excused_by]


@pytest.mark.parametrize("stack", ["dev", "prod"])
def test_the_shipped_stacks_pass_every_rule(plans, stack):
    assert evaluate(Graph(plans[stack].resources), TODAY) == []


def test_with_every_feature_on_only_the_factory_without_a_key_is_a_finding(plans):
    findings = evaluate(everything(plans).graph, TODAY)

    assert [(each.rule.id, each.scope) for each in findings] == [("factory-encryption", "finance")]


@pytest.mark.parametrize(("rule", "edit"), FAILING)
def test_a_breach_fails_its_own_rule_and_no_other(plans, rule, edit):
    findings = evaluate(edit(Edited(plans["dev"])).graph, TODAY)

    assert {each.rule.id for each in findings} == {rule}
    assert "could not be judged" not in str(findings)


@pytest.mark.parametrize(("rule", "edit"), FAILING_WITH_EVERYTHING)
def test_a_breach_in_an_optional_part_fails_its_own_rule_and_no_other(plans, rule, edit):
    findings = evaluate(edit(everything(plans)).graph, TODAY)

    assert {each.rule.id for each in findings} == {rule, "factory-encryption"}
    assert "could not be judged" not in str(findings)


@pytest.mark.parametrize("edit", PASSING)
def test_a_harmless_change_passes(plans, edit):
    assert evaluate(edit(Edited(plans["dev"])).graph, TODAY) == []


def test_each_rule_has_a_failing_case_a_reason_a_fix_and_controls():
    assert {rule for rule, _ in FAILING + FAILING_WITH_EVERYTHING} == {rule.id for rule in excusable_rules()}
    for rule in all_rules():
        assert rule.reason and rule.fix
        assert any(controls(rule, framework) for framework in FRAMEWORKS)


def test_each_rule_says_what_it_checks():
    assert [rule.id for rule in all_rules() if not rule.checks.endswith(".")] == []


# Ids that no policy in azure_policies.csv has. Those of `hitrust` are in Microsoft's HITRUST/HIPAA initiative.
OTHER_KNOWN_CONTROLS = {
    "hitrust": {
        "0638.10k2Organizational.34569-10.k",
        "0643.10k3Organizational.3-10.k",
        "0904.10f2Organizational.1-10.f",
        "11109.01q1Organizational.57-01.q",
        "1129.01v1System.12-01.v",
        "1143.01c1System.123-01.c",
        "1145.01c2System.1-01.c",
        "1148.01c2System.78-01.c",
        "1153.01c3System.35-01.c",
        "1208.09aa3System.1-09.aa",
    },
    "hitrust-v11": {"01.v", "06.d", "10.f", "10.k"},
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_each_control_is_a_known_one_with_a_title(framework):
    known = {control for policy in azure_policies().values() for control in policy[framework].split()}
    used = {control for rule in all_rules() for control in controls(rule, framework)}

    assert set() < used <= known | OTHER_KNOWN_CONTROLS.get(framework, set())
    assert [control for control in used if not control_title(framework, control)] == []
    assert control_title(framework, "X-1") is None


def test_a_writer_that_the_users_program_adds_is_reported_there(plans):
    edited = member("sales/raw/crm/general/writers", "Group", "analysts")(Edited(plans["dev"]))

    assert [(each.urn, each.setting) for each in evaluate(edited.graph, TODAY)] == [(edited.last.urn, None)]


def test_a_rule_that_throws_is_a_finding(plans):
    findings = evaluate(Edited(plans["dev"]).set(*CRM_RAW, "folders", UNKNOWN).graph, TODAY)

    assert "could not be judged" in next(each for each in findings if each.rule.id == "folders-closed").message


def test_the_layer_table_is_reported_once_where_the_config_breaks_it(project):
    principals = {
        "etl": {"type": "service_principal", "object_id": guid(1)},
        "ann": {"type": "user", "object_id": guid(2)},
    }
    project.set(PLATFORM, principals=principals).set(ZONE, network={"dns": {"mode": "policy"}})
    project.set(CRM, inbox={"general": {"writers": ["ann", "etl"]}}, raw={"general": {"readers": ["product:churn"]}})
    project.set(CRM, enriched={"general": {"writers": ["ann", "etl"]}}).set(
        CHURN, curated={"general": {"writers": ["etl"]}}
    )
    project.set(LAB, workspace={"sensitive": {"writers": ["ann"]}})

    findings = evaluate(Graph(project.plan().resources), TODAY)

    assert [(each.scope, each.setting[-3:]) for each in findings] == [
        ("sales/raw/crm/general/product:sales/churn", ("raw", "general", "readers")),
        ("sales/enriched/crm/general/ann", ("enriched", "general", "writers")),
    ]


@pytest.mark.parametrize(
    ("exception", "expected"),
    [
        ({}, []),
        ({"scope": "sales"}, []),
        ({"expires": "2030-01-14"}, ["account-transport", "exception-expired"]),
        ({"scope": "sales/ra"}, ["account-transport", "exception-unused"]),
        ({"rule": "protection"}, ["account-transport", "exception-unused"]),
    ],
)
def test_an_exception_holds_for_its_rule_and_scope_until_its_last_day(plans, exception, expected):
    waiver = {"rule": "account-transport", "scope": "sales/raw", "reason": "old client", "expires": "2030-01-15"}
    edited = Edited(plans["dev"]).set(*RAW, "minimumTlsVersion", "TLS1_0")

    graph = edited.set("Platform", "platform", "exceptions", [waiver | exception]).graph

    assert [each.rule.id for each in open_findings(graph)] == expected


def test_a_role_that_reads_no_secret_may_be_given_on_a_vault_that_holds_some(plans):
    key_vault_reader = "21090545-7ca7-4776-b22c-e363652d74d2"

    findings = evaluate(role_on(*VAULT, key_vault_reader)(everything(plans)).graph, TODAY)

    assert {finding.rule.id for finding in findings} == {"factory-encryption"}


def test_a_network_whose_subnets_are_not_known_does_not_pass(plans):
    edited = Edited(plans["dev"]).add("azure-native:network:VirtualNetwork", "mine", {"subnets": UNKNOWN})

    assert "subnet-security-group" in {finding.rule.id for finding in evaluate(edited.graph, TODAY)}


def test_the_drift_that_a_refresh_records_is_no_fact(plans):
    assert evaluate(Edited(plans["dev"]).set(*CRM_RAW, "drift", ["an ACL differs"]).graph, TODAY) == []


def test_whoever_assigns_roles_on_a_factory_can_act_as_it(plans):
    edited = custom_role(["Microsoft.Authorization/roleAssignments/write"], "actions", on=FACTORY)(Edited(plans["dev"]))
    access = AccessModel(edited.graph)

    writers = who_can(access, "write", access.target_of(access.data_folders["sales:raw/data/crm/sensitive"]))

    assert {who.name: decision.by for who, decision in writers}["analysts"] == "factory"
