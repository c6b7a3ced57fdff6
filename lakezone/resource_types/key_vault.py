"""Key vaults and their keys."""

from lakezone.core.privacy_facts import KEY_CONTENT_TYPE

from .costs.key_vault import key_cost, vault_cost
from .record import (
    NO_PUBLIC_NETWORK,
    PROVIDERS,
    DiagramBox,
    PrivateLink,
    RequiredLogs,
    ResourceType,
    RiskyPermission,
    UniqueName,
)
from .storage import ASSIGN_ROLES

VAULT_API_VERSION = "2026-02-01"  # all earlier versions retire on 27 February 2027

READ_SECRETS = "Microsoft.KeyVault/vaults/secrets/getSecret/action"  # a data action
# A backup can be restored in another vault of the subscription, and read there.
OBTAIN_SECRETS = (READ_SECRETS, "Microsoft.KeyVault/vaults/secrets/backup/action")
CHANGE_VAULT = "Microsoft.KeyVault/vaults/write"
WRITE_SECRETS = "Microsoft.KeyVault/vaults/secrets/write"
CHANGE_SECRETS = tuple(  # data actions
    f"Microsoft.KeyVault/vaults/secrets/{action}" for action in ("setSecret/action", "update/action", "delete")
)

SECRET_KEY_KIND = "lakezone:SecretKey"  # the key of pseudonyms or erasures
# All that such a secret has but its value.
SECRET_KEY_PROPERTIES = {"contentType": KEY_CONTENT_TYPE, "attributes": {"enabled": True}}
SECRET_KEY_RISKS = (
    RiskyPermission(OBTAIN_SECRETS, "lets it read a pseudonym or erasure key", are_data_actions=True),
    RiskyPermission((ASSIGN_ROLES, CHANGE_VAULT), "lets it give itself a pseudonym or erasure key"),
    RiskyPermission(CHANGE_SECRETS, "lets it replace or delete a pseudonym or erasure key", are_data_actions=True),
    RiskyPermission((WRITE_SECRETS,), "lets it replace a pseudonym or erasure key"),
)

_VAULT_ID = PROVIDERS + "/Microsoft.KeyVault/vaults/{vaultName}"

VAULT = ResourceType(
    kind="keyvault:Vault",
    title="vault",
    id_template=_VAULT_ID,
    api_version=VAULT_API_VERSION,
    private_links=(PrivateLink("vault", "privatelink.vaultcore.azure.net"),),
    logs=RequiredLogs(("AuditEvent",)),
    must_be_tagged=True,
    must_be_protected=True,
    unique_name=UniqueName(),
    lockdowns=(NO_PUBLIC_NETWORK,),
    counted_as="vault",
    diagram=DiagramBox(
        "Key Vault",
        "vaultName",
        {"lakezone:VaultKey": "key", "lakezone:VaultSecret": "secret", SECRET_KEY_KIND: "secret key"},
    ),
    cost=vault_cost,
    dynamic_costs={"lakezone:VaultKey": key_cost},
)
KEY = ResourceType(
    kind="keyvault:Key", title="key", id_template=_VAULT_ID + "/keys/{keyName}", must_be_protected=True, cost=key_cost
)

TYPES = (VAULT, KEY)
