"""The type tokens of keys, memberships and managed endpoints, and those that lakezone 0.1 gave them.

States and saved plans still hold the older ones. This module loads no Pulumi, since `diff` reads them too.
"""

VAULT_KEY = "pulumi-python:dynamic/lakezone:VaultKey"
AZURE_NATIVE_KEY = "azure-native:keyvault/v20260201:Key"
SECRET_KEY = "pulumi-python:dynamic/lakezone:SecretKey"

MEMBERSHIP = "pulumi-python:dynamic/lakezone:Membership"
AZUREAD_MEMBER = "azuread:index/groupMember:GroupMember"

MANAGED_ENDPOINT = "pulumi-python:dynamic/lakezone:ManagedEndpoint"
AZURE_NATIVE_ENDPOINT = "azure-native:datafactory:ManagedPrivateEndpoint"
