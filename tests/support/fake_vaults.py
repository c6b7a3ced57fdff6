"""The vaults' own endpoints, and their soft delete, over a FakeArm's secrets."""

from tests.support.loopback import Response

SECRET_USER = "4633458b-17de-408a-b874-0445c86b69e6"
ROLE_DELAY = 600


def refusal(status, code, inner=None, message="Refused."):
    return Response(status, body={"error": {"code": code, "message": message, "innererror": {"code": inner}}})


class FakeVaults:
    def __init__(self, arm):
        self.arm, self.deleted, self.may_recover = arm, {}, set()
        forever = float("inf")
        arm.cloud.inject(self._answer, lambda request: request.host.endswith(".vault.azure.net"), forever)
        in_use = refusal(409, "ConflictError", message="The secret is currently in a deleted but recoverable state.")
        arm.cloud.inject(in_use, lambda request: request.method == "PUT" and request.path in self.deleted, forever)

    def values(self):
        """By the secret's name."""
        return {id_.rpartition("/")[2]: record.inputs["value"] for id_, record in self.arm.of_kind("secret").items()}

    def delete(self, id_):
        self.deleted[id_] = self.arm.records.pop(id_)

    def _answer(self, request):
        scope, _, caller = request.headers["authorization"].removeprefix("Bearer ").partition("|")
        if scope != "https://vault.azure.net/.default" or request.query != {"api-version": "7.4"}:
            return refusal(401, "Unauthorized")
        _, collection, name, *action = request.path.split("/")
        ending = f"/vaults/{request.host.partition('.')[0]}/secrets/{name}"
        id_ = next((id_ for id_ in (*self.arm.records, *self.deleted) if id_.endswith(ending)), None)
        if (request.method, collection, action) == ("POST", "deletedsecrets", ["recover"]):
            if caller not in self.may_recover:
                return refusal(403, "Forbidden", "ForbiddenByConnection")
            if id_ not in self.deleted:
                return refusal(404, "SecretNotFound")
            self.arm.records[id_] = self.deleted.pop(id_)
            return Response(body={})
        if id_ not in self.arm.records:
            return refusal(404, "SecretNotFound")
        if not self.arm._has_role(caller, SECRET_USER, id_, ROLE_DELAY):
            return refusal(403, "Forbidden", "ForbiddenByRbac")
        return Response(body={key: self.arm.records[id_].inputs.get(key) for key in ("value", "contentType")})


class Identity:
    """A credential whose tokens the loopback servers take."""

    def __init__(self, principal_id):
        self.principal_id = principal_id

    def get_token(self, *scopes, **_):
        from azure.core.credentials import AccessToken

        return AccessToken(f"{scopes[0]}|{self.principal_id}", 2**32)
