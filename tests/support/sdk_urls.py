"""The URL that Microsoft's own client PUTs each kind of resource to, read from the client's source."""

import re
from functools import cache
from pathlib import Path

import azure.mgmt

# By kind: the package below azure.mgmt, and the operation that creates one.
OPERATIONS = {
    "app:Job": "appcontainers:jobs_create_or_update",
    "app:ManagedEnvironment": "appcontainers:managed_environments_create_or_update",
    "applicationinsights:Workbook": "applicationinsights/v2023_06_01:workbooks_create_or_update",
    "authorization:RoleAssignment": "authorization/v2022_04_01:role_assignments_create",
    "authorization:RoleDefinition": "authorization/v2022_05_01_preview:role_definitions_create_or_update",
    "datafactory:CredentialOperation": "datafactory:credential_operations_create_or_update",
    "datafactory:Dataset": "datafactory:datasets_create_or_update",
    "datafactory:Factory": "datafactory:factories_create_or_update",
    "datafactory:IntegrationRuntime": "datafactory:integration_runtimes_create_or_update",
    "datafactory:LinkedService": "datafactory:linked_services_create_or_update",
    "datafactory:ManagedPrivateEndpoint": "datafactory:managed_private_endpoints_create_or_update",
    "datafactory:Pipeline": "datafactory:pipelines_create_or_update",
    "eventhub:EventHub": "eventhub:event_hubs_create_or_update",
    "eventhub:Namespace": "eventhub:namespaces_create_or_update",
    "keyvault:Key": "keyvault:keys_create_if_not_exist",
    "keyvault:Vault": "keyvault:vaults_create_or_update",
    "managedidentity:UserAssignedIdentity": "msi/v2024_11_30:user_assigned_identities_create_or_update",
    "monitor:ActionGroup": "monitor/v2023_01_01:action_groups_create_or_update",
    "monitor:DiagnosticSetting": "monitor/v2021_05_01_preview:diagnostic_settings_create_or_update",
    "monitor:MetricAlert": "monitor/v2018_03_01:metric_alerts_create_or_update",
    "monitor:ScheduledQueryRule": "monitor/v2022_08_01_preview:scheduled_query_rules_create_or_update",
    "network:NetworkSecurityGroup": "network:network_security_groups_create_or_update",
    "network:PrivateDnsZoneGroup": "network:private_dns_zone_groups_create_or_update",
    "network:PrivateEndpoint": "network:private_endpoints_create_or_update",
    "network:Subnet": "network:subnets_create_or_update",
    "network:VirtualNetwork": "network:virtual_networks_create_or_update",
    "network:VirtualNetworkPeering": "network:virtual_network_peerings_create_or_update",
    "operationalinsights:Workspace": "loganalytics:workspaces_create_or_update",
    "privatedns:PrivateZone": "privatedns:private_zones_create_or_update",
    "privatedns:VirtualNetworkLink": "privatedns:virtual_network_links_create_or_update",
    "purview:Account": "purview:accounts_create_or_update",
    "resources:ResourceGroup": "resource/resources:resource_groups_create_or_update",
    "storage:BlobContainer": "storage:blob_containers_create",
    "storage:BlobContainerImmutabilityPolicy": "storage:blob_containers_create_or_update_immutability_policy",
    "storage:BlobServiceProperties": "storage:blob_services_set_service_properties",
    "storage:ManagementPolicy": "storage:management_policies_create_or_update",
    "storage:StorageAccount": "storage:storage_accounts_create",
    "synapse:BigDataPool": "synapse:big_data_pools_create_or_update",
    "synapse:SqlPool": "synapse:sql_pools_create",
    "synapse:Workspace": "synapse:workspaces_create_or_update",
}
# lakezone's own resources that have an Azure id.
DYNAMIC_OPERATIONS = {
    "lakezone:KeyActivation": "synapse:keys_create_or_update",
    "lakezone:ManagedEndpoint": OPERATIONS["datafactory:ManagedPrivateEndpoint"],
    "lakezone:ManagedNetwork": "datafactory:managed_virtual_networks_create_or_update",
    "lakezone:PoolEncryption": "synapse:sql_pool_transparent_data_encryptions_create_or_update",
    "lakezone:SecretKey": "keyvault:secrets_create_or_update",
    "lakezone:SqlAdmin": "synapse:workspace_aad_admins_create_or_update",
    "lakezone:SqlAuditing": "synapse:workspace_managed_sql_server_blob_auditing_policies_create_or_update",
    "lakezone:Trigger": "datafactory:triggers_create_or_update",
    "lakezone:VaultKey": OPERATIONS["keyvault:Key"],
    "lakezone:VaultSecret": "keyvault:secrets_create_or_update",
}
# The client has `default` in the URL, where azure-native takes it as an input.
_FIXED_NAMES = {
    "storage:BlobContainerImmutabilityPolicy": "immutabilityPolicyName",
    "storage:BlobServiceProperties": "blobServicesName",
}
_IN_THE_QUERY = {"network:VirtualNetworkPeering": "syncRemoteAddressSpace"}
_REQUEST_BUILDER = re.compile(r'def build_(\w+)_request\(.*?_url = .*?"(/[^"]*)"', re.DOTALL)


@cache
def _urls_in(package):
    urls = {}
    for file in Path(azure.mgmt.__path__[0], package, "operations").glob("*.py"):
        group = file.name.removesuffix("operations.py")[1:]  # older clients have a file for each group of operations
        urls |= {group + name: url for name, url in _REQUEST_BUILDER.findall(file.read_text())}
    return urls


def sdk_url(kind):
    """With each parameter in braces, as a template for the resource's id."""
    package, _, operation = (OPERATIONS | DYNAMIC_OPERATIONS)[kind].partition(":")
    url = _urls_in(package)[operation].replace("/resourcegroups/", "/resourceGroups/")
    return url[1:] if url.startswith("/{") else url  # a scope is an id, which starts with its own slash


def url_inputs(kind):
    """The inputs that make up the resource's id."""
    if kind not in OPERATIONS:
        return set()
    return {*re.findall(r"{(\w+)}", sdk_url(kind)), _FIXED_NAMES.get(kind)} - {None}


def inputs_outside_the_body(kind):
    return url_inputs(kind) | {_IN_THE_QUERY.get(kind)}
