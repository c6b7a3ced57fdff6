"""Defines the rules that each look at one resource's own settings."""

from collections.abc import Iterator

from lakezone.core.layers import SCRATCH_METADATA_KEY
from lakezone.plan.resource import KEY_KINDS, Resource
from lakezone.resource_types import KindsWhere
from lakezone.resource_types.data_factory import FACTORY
from lakezone.resource_types.key_vault import VAULT
from lakezone.resource_types.network import SUBNET, VIRTUAL_NETWORK
from lakezone.resource_types.storage import ACCOUNT, CONTAINER

from .own_controls import (
    ACCESS_BY_ROLE,
    CHANGE_CONTROL,
    KEY_MANAGEMENT,
    NAMED_USERS,
    PRIVATE_NETWORK,
    RECOVERY,
    together,
)
from .rule import must_be, resource_rule

_SUBNETS_WITHOUT_SECURITY_GROUP = ("GatewaySubnet", "AzureFirewall", "RouteServer")  # by the start of their names
_REQUIRED_TAGS = ("environment", "managed_by")


@resource_rule(
    "account-transport",
    ACCOUNT.kind,
    reason="Data and tokens must not cross the network in clear, or under a broken protocol.",
    fix="Set enable_https_traffic_only to True and minimum_tls_version to TLS1_2.",
    azure_policies=("404c3081", "fe83a0eb"),
)
def account_transport(account: Resource) -> Iterator[str]:
    """A storage account takes only HTTPS, with TLS 1.2 or later."""
    yield from must_be(account, "enableHttpsTrafficOnly", True)
    yield from must_be(account, "minimumTlsVersion", "TLS1_2", "TLS1_3")


@resource_rule(
    "account-shared-keys",
    ACCOUNT.kind,
    reason="An account key or a local user passes every ACL, and names nobody in the logs.",
    fix="Set allow_shared_key_access to False, and leave SFTP and NFS off.",
    azure_policies=("8c6a50c6",),
    own_controls=NAMED_USERS,
)
def account_shared_keys(account: Resource) -> Iterator[str]:
    """A storage account takes no shared key, and no file protocol that bypasses Entra sign-in."""
    yield from must_be(account, "allowSharedKeyAccess", False)
    yield from must_be(account, "isSftpEnabled", False, None)
    yield from must_be(account, "enableNfsV3", False, None)


@resource_rule(
    "account-anonymous-access",
    (ACCOUNT.kind, CONTAINER.kind),
    reason="Anonymous access opens data to anyone who has its address.",
    fix="Set allow_blob_public_access to False on the account, and public_access to None on its containers.",
    azure_policies=("4fa4b6c0",),
    own_controls=NAMED_USERS,
)
def account_anonymous_access(resource: Resource) -> Iterator[str]:
    """No storage account or container allows anonymous access."""
    if resource.kind == ACCOUNT.kind:
        yield from must_be(resource, "allowBlobPublicAccess", False)
    else:
        yield from must_be(resource, "publicAccess", "None", None)


@resource_rule(
    "account-encryption",
    ACCOUNT.kind,
    reason="Data at rest is encrypted twice, under a key that you control and can revoke.",
    fix="Set encryption.key_source to Microsoft.Keyvault with no key_version, and require infrastructure encryption.",
    azure_policies=("6fac406b", "4733ea7b"),
    own_controls=KEY_MANAGEMENT,
)
def account_encryption(account: Resource) -> Iterator[str]:
    """A storage account is encrypted twice, under the latest version of a key in a vault."""
    yield from must_be(account, "encryption.keySource", "Microsoft.Keyvault")
    yield from must_be(account, "encryption.requireInfrastructureEncryption", True)
    if account.value("encryption.keyVaultProperties.keyVersion"):
        yield "it may be pinned to one version of its key, and so miss each rotation"


@resource_rule(
    "vault-rbac",
    VAULT.kind,
    reason="With access policies, anyone who can edit the vault can give themselves its keys.",
    fix="Set enable_rbac_authorization to True.",
    azure_policies=("12d4fa5e",),
    own_controls=ACCESS_BY_ROLE,
)
def vault_rbac(vault: Resource) -> Iterator[str]:
    """A key vault gives access by Azure roles, and not by access policies."""
    yield from must_be(vault, "properties.enableRbacAuthorization", True)


@resource_rule(
    "vault-recovery",
    VAULT.kind,
    reason="A purged key takes with it everything that it encrypts.",
    fix="Set enable_soft_delete and enable_purge_protection to True.",
    azure_policies=("0b60c0b2", "1e66c121"),
)
def vault_recovery(vault: Resource) -> Iterator[str]:
    """A key vault has soft delete and purge protection."""
    yield from must_be(vault, "properties.enableSoftDelete", True, None)
    yield from must_be(vault, "properties.enablePurgeProtection", True)


@resource_rule(
    "vault-firewall",
    VAULT.kind,
    reason="Keys and secrets are reached from private networks only.",
    fix="Set public_network_access to Disabled, and network_acls.default_action to Deny.",
    azure_policies=("55615ac9", "405c5871"),
    own_controls=PRIVATE_NETWORK,
)
def vault_firewall(vault: Resource) -> Iterator[str]:
    """A key vault has no public network access, and its firewall denies by default."""
    yield from must_be(vault, "properties.publicNetworkAccess", "Disabled")
    yield from must_be(vault, "properties.networkAcls.defaultAction", "Deny")


@resource_rule(
    "key-rotation",
    KEY_KINDS,
    reason="Rotation bounds how long a copied key is of use.",
    fix="Give the key a rotation_policy with a rotate action.",
    azure_policies=("d8cf8476",),
    own_controls=together(KEY_MANAGEMENT, {"mcsb": ("DP-6",)}),
)
def key_rotation(key: Resource) -> Iterator[str]:
    """A key has a policy that rotates it."""
    actions = [step.get("action") for step in key.known_items("properties.rotationPolicy.lifetimeActions")]
    if not any(isinstance(action, dict) and str(action.get("type")).lower() == "rotate" for action in actions):
        yield "it has no known policy that rotates it"


@resource_rule(
    "service-public-access",
    KindsWhere(lambda record: record.must_be_private),
    reason="A factory, a catalogue and jobs are reached from private networks only.",
    fix="Set public_network_access to Disabled.",
    azure_policies=("1cf164be", "8b0323be"),
    own_controls=PRIVATE_NETWORK,
)
def service_public_access(service: Resource) -> Iterator[str]:
    """A factory, a catalogue and a job environment have no public network access."""
    yield from must_be(service, "publicNetworkAccess", "Disabled")


@resource_rule(
    "factory-encryption",
    FACTORY.kind,
    reason="A factory's definitions and cached data are encrypted under a key that you control.",
    fix="Leave factory.customer_managed_key on. It can't be added to a factory that exists.",
    azure_policies=("4ec52d6d",),
    own_controls=KEY_MANAGEMENT,
)
def factory_encryption(factory: Resource) -> Iterator[str]:
    """A factory is encrypted under a customer-managed key."""
    encryption = factory.value("encryption")
    if not isinstance(encryption, dict) or not encryption.get("keyName"):
        yield "it has no known customer-managed key"


@resource_rule(
    "subnet-security-group",
    (SUBNET.kind, VIRTUAL_NETWORK.kind),
    reason="A subnet with no security group admits whatever can route to it.",
    fix="Give it a network_security_group.",
    azure_policies=("e71308d3",),
)
def subnet_security_group(resource: Resource) -> Iterator[str]:
    """A subnet has a network security group, unless Azure reserves it for a gateway, a firewall or a route server."""
    subnets = [resource.inputs] if resource.kind == SUBNET.kind else resource.items("subnets")
    for subnet in subnets:
        name = str(subnet.get("subnetName") or subnet.get("name") or resource.name)
        is_exempt = name.startswith(_SUBNETS_WITHOUT_SECURITY_GROUP)
        if not is_exempt and not isinstance(subnet.get("networkSecurityGroup"), dict):
            yield f"subnet {name} has no known network security group"


@resource_rule(
    "required-tags",
    KindsWhere(lambda record: record.must_be_tagged),
    reason="Costs and incidents are traced to an environment by tags.",
    fix=f"Give it the tags {' and '.join(_REQUIRED_TAGS)}. A zone's are in zone.home.site.tags.",
    own_controls=CHANGE_CONTROL,
)
def required_tags(resource: Resource) -> Iterator[str]:
    """A resource that takes tags has the tags environment and managed_by."""
    tags = resource.value("tags")
    present = {name.lower() for name, text in tags.items() if text} if isinstance(tags, dict) else set()
    if missing := [name for name in _REQUIRED_TAGS if name not in present]:
        yield f"it lacks the tag {' and '.join(missing)}"


@resource_rule(
    "protection",
    KindsWhere(lambda record: record.must_be_protected, also=KEY_KINDS),
    reason="Azure deletes before it replaces, so one edit could otherwise destroy data or its key.",
    fix="Pass pulumi.ResourceOptions(protect=True).",
    own_controls=together(RECOVERY, CHANGE_CONTROL),
)
def protection(resource: Resource) -> Iterator[str]:
    """Pulumi may not delete or replace a resource that holds data or its key."""
    if not resource.protect and not is_scratch(resource):
        yield "it is not protected"


def is_scratch(container: Resource) -> bool:
    """Whether a container holds only copies, which a job can make again."""
    return container.kind == CONTAINER.kind and container.value(f"metadata.{SCRATCH_METADATA_KEY}") == "true"
