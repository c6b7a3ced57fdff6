prefix: acme
location: westeurope
tags: {cost_center: "4100"}
alerts: [data-ops@example.com]
log_retention_days: 90
log_archive_days: 2556   # seven years
processing:
  image: acme.azurecr.io/lakezone:1.0
  registry_id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/images/providers/Microsoft.ContainerRegistry/registries/acme
purview:
  account_id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/governance/providers/Microsoft.Purview/accounts/acme
  curators: [privacy-officers]
principals:
  actuaries: {type: group}
  analysts: {type: group}
  privacy-officers: {type: group}
  pharmacies: {type: group}
  deploy-pipeline: {type: service_principal, object_id: 00000000-0000-0000-0000-000000000000}
  bi:
    type: fabric_workspace
    workspace_id: 33333333-3333-4333-8333-333333333333
    object_id: 44444444-4444-4444-8444-444444444444
    users: [analysts]
pseudonym_keys:
  members: {users: [integration:clinical/claims, integration:clinical/emr]}
deployers: [deploy-pipeline]
auditors: [privacy-officers]
defaults:
  network:
    dns: {mode: policy}   # the company's policy makes the DNS records
naming:
  region_codes: {westeurope: weu, northeurope: neu}
  resource_group: "rg-{zone}-{env}-{region}"
  storage_account: "st{zone:8}{account}{env:4}{hash:6}"
  key_vault: "kv-{zone:8}-{env:4}-{hash:6}"
  data_factory: "adf-{prefix}-{zone}-{env}-{hash:6}"
  identity: "id-{role}-{owner}-{zone}-{env}"
  virtual_network: "vnet-{zone}-{env}-{region}"
  subnet: "snet-{purpose}"
  network_security_group: "nsg-{purpose}-{zone}-{env}"
  private_endpoint: "pep-{purpose}-{zone}-{env}"
  network_interface: "nic-{purpose}-{zone}-{env}"
  container_apps_environment: "cae-{zone}-{env}-{region}"
  container_apps_resource_group: "rg-{zone}-jobs-{env}-{region}"
  job: "caj-{owner:15}-{env:4}-{hash:6}"
  log_workspace: "log-{prefix}-{env}-{region}"
  action_group: "ag-{zone}-{purpose}-{env}"
  alert_rule: "alert-{zone}-{purpose}-{env}"
  custom_role: "{prefix}-{zone}-{env}-{purpose}"
  group: "grp-{prefix}-{env}-{zone}-{owner}-{layer}-{class}-{role}"
  budget: "budget-{zone}-{env}"
  event_hubs_namespace: "evhns-{owner}-{env}-{hash:6}"
  synapse_workspace: "synw-{zone}-{env}-{hash:6}"
  synapse_resource_group: "rg-{zone}-synapse-{env}-{region}"
  sql_pool: "syndp{zone}{env}"
