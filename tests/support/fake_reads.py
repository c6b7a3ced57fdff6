"""Resource Manager's reads, as documented, over a FakeArm's records. Shares no code with lakezone."""

import json
import re
from urllib.parse import urlencode

from tests.support.cloud import TENANT
from tests.support.fake_arm import DATA_CONTRIBUTOR, DATA_OWNER
from tests.support.fake_policy import FakePolicy
from tests.support.fake_purview import failure
from tests.support.fake_vaults import SECRET_USER
from tests.support.loopback import Response

OWNER, CONTRIBUTOR = "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", "b24988ac-6180-42a0-ab88-20f7382dd24c"
READER, DATA_READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7", "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1"
FACTORY_CONTRIBUTOR = "673868aa-7521-48a0-acc6-0f60742d39f5"
_BLOBS = "Microsoft.Storage/storageAccounts/blobServices/containers/blobs"
ROLES = {
    OWNER: ("Owner", {"actions": ["*"]}),
    CONTRIBUTOR: ("Contributor", {"actions": ["*"], "notActions": ["Microsoft.Authorization/*/Write"]}),
    READER: ("Reader", {"actions": ["*/read"]}),
    DATA_OWNER: ("Storage Blob Data Owner", {"dataActions": [f"{_BLOBS}/*"]}),
    DATA_CONTRIBUTOR: ("Storage Blob Data Contributor", {"dataActions": [f"{_BLOBS}/read", f"{_BLOBS}/write"]}),
    DATA_READER: ("Storage Blob Data Reader", {"dataActions": [f"{_BLOBS}/read"]}),
    SECRET_USER: ("Key Vault Secrets User", {"dataActions": ["Microsoft.KeyVault/vaults/secrets/getSecret/action"]}),
    FACTORY_CONTRIBUTOR: ("Data Factory Contributor", {"actions": ["Microsoft.DataFactory/factories/*"]}),
}
ASSIGNMENT = "authorization:RoleAssignment"
MANAGEMENT_GROUP = "/providers/Microsoft.Management/managementGroups/root"
_PROVIDERS = (
    "App DataFactory EventGrid EventHub KeyVault ManagedIdentity Network OperationalInsights "
    "Purview Sql Storage ContainerService Synapse"
)
_PAGE = 7


def _below(id_, scope):
    return scope == MANAGEMENT_GROUP or f"{id_}/".lower().startswith(f"{scope}/".lower())


class FakeReads:
    """Stands before the FakeArm's FakeManagement, which gets what is not answered here."""

    def __init__(self, arm):
        self.arm = arm
        self.unregistered = set()
        self.taken = set()  # names that strangers hold
        self.subscriptions = []
        self.policy = FakePolicy(arm)
        self.unverified = set()  # e-mail addresses whose passcode nobody has entered

    def grant(self, holder, role, scope, **more):
        id_ = f"{scope}/providers/Microsoft.Authorization/roleAssignments/by-hand-{len(self.arm.calls)}"
        definition = f"/providers/Microsoft.Authorization/roleDefinitions/{role}"
        inputs = {"principalId": holder, "principalType": "User", "roleDefinitionId": definition, "scope": scope}
        return self.arm.store(ASSIGNMENT, inputs | more, id_, {})[0]

    def answer(self, request, caller):
        if "api-version" not in request.query:
            return failure(400, "MissingApiVersionParameter")
        path = request.path
        if path.endswith("/Microsoft.PolicyInsights/checkPolicyRestrictions"):
            return self.policy.check(request)
        if re.search(
            "/triggers/|/keys/[^/]+$|/secrets/[^/]+$|/administrators/|/auditingSettings/"
            "|/managedVirtualNetworks/|/virtualNetworkLinks$|/sqlPools/",
            path,
        ):
            return self.arm.management.answer(request, caller)
        if request.method == "POST" and path.endswith("/checkNameAvailability"):
            return self._availability(path.split("/")[4], json.loads(request.body))
        answer = self._read(request, caller) if request.method == "GET" else None
        if isinstance(answer, list):
            start = int(request.query.get("$skipToken", 0))
            link = f"https://{request.host}{path}?{urlencode(request.query | {'$skipToken': start + _PAGE})}"
            answer = {"value": answer[start : start + _PAGE]} | ({"nextLink": link} if answer[start + _PAGE :] else {})
        if answer is not None:
            return Response(body=answer)
        if request.method != "GET" or path.endswith("/ingestionPrivateEndpointConnections"):
            return self.arm.management.answer(request, caller)
        return failure(404, "ResourceNotFound")

    def _read(self, request, caller):
        path = request.path
        scope, _, authorization = path.partition("/providers/Microsoft.Authorization/")
        parent, _, last = path.rpartition("/")
        if path in self.arm.of_kind("monitor:ActionGroup"):
            return self._action_group(path, request.query["api-version"])
        if path in self.arm.of_kind("synapse:Workspace"):  # its key's status changes as time passes
            workspace = self._resource(path)
            workspace["properties"] |= self.arm.management.answer(request, caller).body["properties"]
            return workspace
        if path in self.arm.records:
            return self._resource(path)
        if authorization.startswith("roleDefinitions/"):
            return self._definition(last) if scope in self.arm.records else None  # as for a Reader of the group
        if authorization and scope.count("/") > 2 and scope not in self.arm.records:
            return None
        if authorization == "policyAssignments":
            return self.policy.assignments_at(scope)
        if authorization == "permissions":
            held = [each for each in self._assignments(scope, True) if each["properties"]["principalId"] == caller]
            return [self._permission(each["properties"]) for each in held]
        if authorization == "roleAssignments":
            return self._assignments(scope, request.query.get("$filter") == "atScope()")
        if path == "/subscriptions":
            return [{"id": f"/subscriptions/{each}", "tenantId": TENANT} for each in self.subscriptions]
        if last == "providers":
            names = [*(f"Microsoft.{each}" for each in _PROVIDERS.split()), "microsoft.insights"]
            state = {True: "NotRegistered", False: "Registered"}
            return [{"namespace": name, "registrationState": state[name in self.unregistered]} for name in names]
        if parent.endswith("/deletedVaults") and last in self.arm.soft_deleted_vaults:
            return {"properties": {"scheduledPurgeDate": "2027-04-15T08:00:00Z"}}
        if path.endswith("/Microsoft.Purview/accounts"):
            ids = (id_ for id_ in self.arm.records if re.search("/Microsoft.Purview/accounts/[^/]+$", id_))
            return [{"id": id_} for id_ in ids if id_.split("/")[2] == path.split("/")[2]]
        if last in ("userAssignedIdentities", "triggers") and path.partition("/providers/")[0] in self.arm.records:
            return [self._resource(id_) for id_ in self.arm.records if id_.rpartition("/")[0] == path]
        if last == "privateEndpointConnections" and parent in self.arm.records:
            return self._connections(parent)
        return None

    def _resource(self, id_):
        record = self.arm.records[id_]
        properties = record.outputs
        properties |= properties.pop("properties", {})
        if "state" in properties:
            properties["runtimeState"] = properties.pop("state")
        if rules := properties.pop("networkRuleSet", None):
            properties["networkAcls"] = rules | {
                "ipRules": [{"value": rule["iPAddressOrRange"]} for rule in rules["ipRules"]],
                "virtualNetworkRules": [
                    {"id": each["virtualNetworkResourceId"]} for each in rules["virtualNetworkRules"]
                ],
            }
        # Azure doesn't keep the case of an id.
        shown = id_.replace("/resourceGroups/", "/resourcegroups/")
        identity = properties.pop("identity", None)
        return {"id": shown, "name": id_.rsplit("/", 1)[-1], "identity": identity, "properties": properties}

    def _action_group(self, id_, version):
        group = self._resource(id_)
        for receiver in group["properties"]["emailReceivers"]:
            receiver["status"] = "Enabled"  # verified or not
            if version >= "2026-03-01":
                is_pending = receiver["emailAddress"] in self.unverified
                receiver["verificationStatus"] = "VerificationPending" if is_pending else "Verified"
        return group

    def _assignments(self, scope, at_scope):
        return [
            self._resource(id_)
            for id_, each in self.arm.of_kind(ASSIGNMENT).items()
            if _below(scope, each.inputs["scope"]) or (not at_scope and _below(each.inputs["scope"], scope))
        ]

    def _definition(self, guid):
        custom = [id_ for id_ in self.arm.of_kind("authorization:RoleDefinition") if id_.endswith(guid)]
        name, permission = ROLES.get(guid, ("Another role", {"actions": []}))
        return self._resource(custom[0]) if custom else {"properties": {"roleName": name, "permissions": [permission]}}

    def _permission(self, assignment):
        (permission,) = self._definition(assignment["roleDefinitionId"].rsplit("/", 1)[-1])["properties"]["permissions"]
        return permission | {"condition": assignment.get("condition")}

    def _connections(self, target):
        asked = [(each["endpoint"], each["status"]) for each in self.arm.management.requests_to.get(target, [])]
        for id_, each in self.arm.of_kind("network:PrivateEndpoint").items():
            if each.inputs["privateLinkServiceConnections"][0]["privateLinkServiceId"] == target:
                asked.append((id_, "Approved"))
        return [
            {
                "id": f"{target}/privateEndpointConnections/c{number}",
                "properties": {"privateEndpoint": {"id": id_}, "privateLinkServiceConnectionState": {"status": status}},
            }
            for number, (id_, status) in enumerate(asked)
        ]

    def _availability(self, namespace, body):
        if namespace in self.unregistered:
            return failure(409, "MissingSubscriptionRegistration")
        if not body["type"].startswith(f"{namespace}/"):
            return failure(400, "InvalidResourceType")
        held = {*self.taken, *self.arm.soft_deleted_vaults, *(id_.rsplit("/", 1)[-1] for id_ in self.arm.records)}
        free = body["name"] not in held
        answer = {"available" if namespace == "Microsoft.Synapse" else "nameAvailable": free}
        return Response(body=answer | ({} if free else {"reason": "AlreadyExists", "message": "It is in use."}))
