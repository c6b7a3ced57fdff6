"""Makes a secret key in a private vault, through Resource Manager, which never gives a secret's value back."""

import re
import secrets
from typing import Any

from azure.core.credentials import TokenCredential

from lakezone.core.resource_id import ResourceId
from lakezone.processing.secret_keys import KEY_BYTES
from lakezone.resource_types.key_vault import SECRET_KEY_PROPERTIES, VAULT_API_VERSION

from .arm import ArmClient
from .errors import Cause, ProviderError, RetryableError
from .rest import RequestRefused, RestClient, unless_missing
from .retries import RetryBudget

_DATA_API_VERSION = "7.4"
_IS_SOFT_DELETED = re.compile("deleted ?but ?recoverable|deleted state", re.IGNORECASE)


class SoftDeletedError(ProviderError):
    """A deleted secret still holds the name."""


def create_unless_there(arm: ArmClient, retries: RetryBudget, id_: ResourceId) -> None:
    """Writes a random key, unless the secret exists. Every try looks first, and all tries send the same value."""
    value = secrets.token_hex(KEY_BYTES)

    def attempt() -> None:
        if unless_missing(lambda: arm.send("GET", id_, VAULT_API_VERSION)):
            return
        try:
            arm.send("PUT", id_, VAULT_API_VERSION, {"properties": SECRET_KEY_PROPERTIES | {"value": value}})
        except RequestRefused as refusal:
            message = str(refusal).replace(value, "[the key]")  # a refusal may quote the request
            if _IS_SOFT_DELETED.search(message):
                raise SoftDeletedError(message) from None
            if refusal.status == 409:
                raise RetryableError(Cause.BUSY, f"{id_} is busy. {message}") from None
            raise ProviderError(message) from None

    retries.call(arm.host, attempt)


def recover(credential: TokenCredential, retries: RetryBudget, id_: ResourceId) -> None:
    """Starts the recovery of a deleted secret. Only the vault's own endpoint offers that."""
    endpoint = f"https://{id_.parent.name}.vault.azure.net"
    with RestClient(endpoint, "https://vault.azure.net/.default", credential, "The vault is private.") as vault:
        link = f"/deletedsecrets/{id_.name}/recover"
        retries.call(vault.host, lambda: vault.send("POST", link, _DATA_API_VERSION))


def recovery_advice(id_: ResourceId) -> str:
    command = f"az keyvault secret recover --vault-name {id_.parent.name} --name {id_.name}"
    return f"from a network that reaches the vault, run: {command}. See 'If a key is lost' in docs/keys.md"


def fault_of(secret: Any) -> str | None:
    """Says why a secret, as Resource Manager gives it, is not the usable key that lakezone made."""
    if not secret:
        return "is gone"
    properties = secret["properties"]
    if properties.get("contentType") != SECRET_KEY_PROPERTIES["contentType"]:
        return "has a version that lakezone did not write"
    return None if properties["attributes"]["enabled"] else "is disabled"
