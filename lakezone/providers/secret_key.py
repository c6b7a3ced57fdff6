"""Makes the secret key of pseudonyms or erasures in a vault. Nothing here changes, reads or deletes a key.

The value is no input and no output, so Pulumi never has it.
"""

import pulumi
from pulumi.dynamic import CreateResult, DiffResult, ReadResult, Resource, UpdateResult

from lakezone.azure import secret_keys
from lakezone.azure.errors import ProviderError
from lakezone.core.resource_id import ResourceId
from lakezone.resource_types.key_vault import VAULT_API_VERSION

from .base import AzureProvider, Props, declared_inputs, diff_inputs, with_drift


class SecretKeyProvider(AzureProvider):
    """Creates one key, or takes up the one that has its name. It recovers a key that someone has deleted.

    Inputs: `resourceId`, and `readers`, which tells the rules which integrations may read it.
    """

    def diff(self, _id: str, _olds: Props, _news: Props) -> DiffResult:
        return diff_inputs(_olds, _news, replace_on=("resourceId",))

    def create(self, props: Props) -> CreateResult:
        id_ = ResourceId(props["resourceId"])
        try:
            with self.arm() as arm:
                secret_keys.create_unless_there(arm, self.retries, id_)
        except secret_keys.SoftDeletedError:
            self._recover(id_)
        self._require_usable(id_)
        return CreateResult(props["resourceId"], declared_inputs(props))

    def update(self, _id: str, _olds: Props, _news: Props) -> UpdateResult:
        """Never makes a key. Another value under the same name would change every pseudonym, and undo erasures."""
        id_ = ResourceId(_id)
        with self.arm() as arm:
            if not arm.find(id_, VAULT_API_VERSION):
                self._recover(id_)
        self._require_usable(id_)
        return UpdateResult(declared_inputs(_news))

    def read(self, id_: str, props: Props) -> ReadResult:
        with self.arm(reading=True) as arm:
            fault = secret_keys.fault_of(arm.find(id_, VAULT_API_VERSION))
        return with_drift(id_, props, [f"the key {fault}"] if fault else [])

    def _recover(self, id_: ResourceId) -> None:
        try:
            secret_keys.recover(self.credential(), self.read_retries, id_)
        except ProviderError as error:
            advice = secret_keys.recovery_advice(id_)
            message = f"The key {id_.name} is deleted, and this deployment can't recover it. {error} So, {advice}."
            raise ProviderError(message) from None

    def _require_usable(self, id_: ResourceId) -> None:
        """Waits for the secret, since a recovery takes a few seconds."""
        with self.arm() as arm:
            secret = arm.wait_until(id_, lambda: arm.find(id_, VAULT_API_VERSION), f"{id_} has not appeared.")
        if fault := secret_keys.fault_of(secret):
            raise ProviderError(f"The key {id_.name} {fault}. See 'If a key is lost' in docs/keys.md.")


class SecretKey(Resource, module="lakezone", name="SecretKey"):
    def __init__(self, name: str, props: Props, opts: pulumi.ResourceOptions) -> None:
        super().__init__(SecretKeyProvider(), name, props, opts)
