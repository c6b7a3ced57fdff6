"""The Resource Manager calls that dynamic providers make, as documented, over a FakeArm's records."""

import json
import re

from tests.support.arm_models import model_errors
from tests.support.fake_log_tables import FakeLogTables
from tests.support.fake_purview import failure
from tests.support.fake_synapse import answer_for_settings
from tests.support.loopback import Response

PROVISIONING = 240
STATUS_LAG = 60
SUBSCRIBING = 20
DELETING = 50
LINK_LAG = 45
ENDPOINT = "datafactory:ManagedPrivateEndpoint"
_VERSIONS = {
    "Microsoft.DataFactory": "2018-06-01",
    "Microsoft.Storage": "2024-01-01",
    "Microsoft.KeyVault": "2026-02-01",
    "Microsoft.Network": "2024-06-01",
    "Microsoft.OperationalInsights": "2023-09-01",
    "Microsoft.Purview": "2024-04-01-preview",
    "Microsoft.Synapse": "2021-06-01",
}
_MICROSOFTS = "/subscriptions/managed/resourceGroups/vnet/providers/Microsoft.Network/privateEndpoints"


class FakeManagement:
    def __init__(self, arm):
        self.arm, self.cloud = arm, arm.cloud
        self.requests_to = {}  # by target, the requests for a private endpoint connection
        self.endpoints_to_fail = 0  # how many of the next managed endpoints end in Failed
        self.failed_endpoints = []
        self.subscriptions_to_fail = 0  # the same for event subscriptions
        self.link_deleted_at = {}  # by DNS zone
        self.log_tables = FakeLogTables(self.cloud)

    def ask(self, target, name, status="Pending", origin=_MICROSOFTS, at=0):
        waiting = self.requests_to.setdefault(target, [])
        waiting.append({"endpoint": f"{origin}/{name}", "status": status, "at": at, "changed": 0})
        return waiting[-1]

    def endpoint_made(self, owner, name, properties):
        """It fails, after its PUT has been answered, if it meets another on the same target."""
        target = properties["privateLinkResourceId"]
        target_is_busy = any(each["at"] > self.cloud.now for each in self.requests_to.get(target, []))
        asked = self.ask(target, f"{owner}.{name}", at=self.cloud.now + PROVISIONING)
        asked["properties"] = properties
        if target_is_busy or self.endpoints_to_fail:
            self.endpoints_to_fail -= not target_is_busy
            self.failed_endpoints.append(name)
            asked["outcome"] = "Failed"
        return asked

    def factory_endpoint_made(self, id_):
        record, parts = self.arm.records[id_], id_.split("/")
        record.asked = self.endpoint_made(parts[8], parts[-1], record.inputs["properties"])

    def is_deleted(self, asked):
        return self.cloud.now >= asked.get("gone_at", float("inf"))

    def start_deleting(self, asked):
        asked |= {"status": "Disconnected", "gone_at": asked.get("gone_at", self.cloud.now + DELETING)}

    def _links_of(self, dns_zone):
        return [id_ for id_ in self.arm.of_kind("privatedns:VirtualNetworkLink") if id_.startswith(f"{dns_zone}/")]

    def sees_links_of(self, dns_zone):
        return self._links_of(dns_zone) or self.cloud.now < self.link_deleted_at.get(dns_zone, 0) + LINK_LAG

    def endpoint_state(self, asked):
        seen = asked["status"] if self.cloud.now >= asked["changed"] + STATUS_LAG else "Pending"
        made = asked.get("outcome", "Succeeded") if self.cloud.now >= asked["at"] else "Provisioning"
        fqdns = ["lake.example.com"] if made == "Succeeded" else []
        state = {"provisioningState": made, "connectionState": {"status": seen}, "fqdns": fqdns}
        return asked.get("properties", {}) | state

    def statuses(self):
        return [each["status"] for waiting in self.requests_to.values() for each in waiting]

    def triggers(self):
        return {id_.rsplit("/", 1)[-1]: each.generated["state"] for id_, each in self.arm.of_kind("trigger").items()}

    def answer(self, request, caller):
        path = request.path
        if request.query.get("api-version") != _VERSIONS[path.split("/")[6]]:
            return failure(400, "InvalidApiVersionParameter")
        top, rest = "/".join(path.split("/")[:9]), path.split("/")[9:]
        if top not in self.arm.records:
            return failure(404, "ResourceNotFound")
        body = json.loads(request.body or "null")
        self._finish_deleting_endpoints()
        if "/Microsoft.Synapse/" in top and (answer := answer_for_settings(self.arm, request.method, top, rest, body)):
            return answer
        match request.method, rest:
            case _, ["tables", table]:
                return self.log_tables.answer(request.method, self.arm.records[top], table, body)
            case "PUT", ["managedVirtualNetworks", "default"] if body == {"properties": {}}:
                return self._put(path, "network", {})
            case "GET", ["managedVirtualNetworks", "default", "managedPrivateEndpoints"]:
                return self._paged(request, self._endpoints(top))
            case "PUT" | "DELETE", ["managedVirtualNetworks", "default", "managedPrivateEndpoints", _]:
                return self._change_endpoint(request.method, path, body)
            case "PUT", ["keys", _] if not model_errors("keyvault:KeyCreateParameters", body):
                if path not in self.arm.records:  # otherwise it is returned as it is
                    self.arm.store("keyvault:Key", body, path, {})
                return Response(body={"id": path})
            case "GET", ["keys", _] if path in self.arm.records:
                return Response(body={"properties": self.arm.records[path].inputs["properties"]})
            case "GET", [] if "/privateDnsZones/" in path:
                return Response(body={"id": path})
            case "GET", ["virtualNetworkLinks"]:
                return self._paged(request, [{"id": id_} for id_ in self._links_of(top)])
            case "DELETE", [] if "/privateDnsZones/" in path:
                if self.sees_links_of(path):
                    return failure(409, "CannotDeleteResource")
                self.arm.delete(path)
                return Response(202)
            case "POST", ["integrationRuntimes", _, "listAuthKeys"] if path.rpartition("/")[0] in self.arm.records:
                return Response(body={"authKey1": "IR@key-of-the-runtime", "authKey2": "other"})
            case _, ["triggers", name, *action]:
                return self._trigger(request.method, f"{top}/triggers/{name}", "".join(action), body)
            case "PUT", ["administrators", "activeDirectory"] if not model_errors(
                "synapse:WorkspaceAadAdminInfo", body["properties"]
            ):
                return self._put(path, "admin", body["properties"])
            case "GET", ["administrators", "activeDirectory"] if path in self.arm.records:
                return Response(body={"properties": self.arm.records[path].inputs})
            case "PUT", ["secrets", _] if not model_errors("keyvault:SecretCreateOrUpdateParameters", body):
                return self._put(path, "secret", body["properties"])
            case "GET", ["secrets", _] if path in self.arm.records:
                shown = {key: value for key, value in self.arm.records[path].inputs.items() if key != "value"}
                return Response(body={"properties": shown})
            case _, [kind, *_] if re.fullmatch("(ingestionP|p)rivateEndpointConnection(s|Status)", kind):
                return self._connections(request, top, kind, body)
        return failure(404, "NotFound")

    def _put(self, id_, kind, inputs, **generated):
        self.arm.store(kind, inputs, id_, generated)
        return Response(body={"id": id_})

    @staticmethod
    def _paged(request, items):
        start = int(request.query.get("skip", 0))
        link = f"https://{request.host}{request.path}?api-version={request.query['api-version']}&skip={start + 5}"
        return Response(body={"value": items[start : start + 5], "nextLink": link if items[start + 5 :] else None})

    def _change_endpoint(self, method, id_, body):
        live = self.arm.records.get(id_)
        if method == "DELETE":
            if live:
                self.start_deleting(live.asked)
            return Response(200 if live else 204)
        if model_errors("datafactory:ManagedPrivateEndpointResource", body):
            return failure(400, "BadRequest")
        if live and ("gone_at" in live.asked or live.inputs["properties"] != body["properties"]):
            return failure(400, "ManagedPrivateEndpointInvalidPayload")
        if not live:
            self.arm.store(ENDPOINT, body, id_, {})
            self.factory_endpoint_made(id_)
        return Response(body={"id": id_})

    def _finish_deleting_endpoints(self):
        for id_, record in self.arm.of_kind(ENDPOINT).items():
            if self.is_deleted(record.asked):
                self.arm.delete(id_)

    def _endpoints(self, factory):
        return [
            {"name": id_.rsplit("/", 1)[-1], "properties": self.endpoint_state(record.asked)}
            for id_, record in self.arm.of_kind(ENDPOINT).items()
            if id_.startswith(f"{factory}/")
        ]

    def _connections(self, request, top, kind, body):
        ingestion = kind.startswith("ingestion")
        target = self.arm.records[top].generated["ingestionStorage"]["id"] if ingestion else top
        arrived = {
            f"{target}/privateEndpointConnections/c{number}": each
            for number, each in enumerate(self.requests_to.get(target, []))
            if each["at"] <= self.cloud.now
        }
        if request.method == "GET":
            listed = [
                {
                    "id": id_,
                    "properties": {
                        "privateEndpoint": {"id": each["endpoint"]},
                        "privateLinkServiceConnectionState": {"status": each["status"]},
                    },
                }
                for id_, each in arrived.items()
            ]
            return self._paged(request, listed)
        if ingestion and request.method == "POST":
            asked, status = arrived[body["privateEndpointId"]], body["status"]
        else:
            asked, status = arrived[request.path], body["properties"]["privateLinkServiceConnectionState"]["status"]
        if asked["status"] != "Pending":
            return failure(400, "InvalidPrivateEndpointConnectionStateChange")
        asked |= {"status": status, "changed": self.cloud.now}
        return Response(body={})

    def _trigger(self, method, id_, action, body):
        live = self.arm.records.get(id_)
        if method in ("PUT", "DELETE") and live and live.generated["state"] == "Started":
            return failure(400, "TriggerEnabledCannotUpdate")
        if method == "PUT":
            return self._put_trigger(id_, live, body)
        if not live:
            return Response(204) if method == "DELETE" else failure(404, "NotFound")
        state = live.generated
        settled = self.cloud.now >= state["since"] + SUBSCRIBING
        if settled and state.pop("fails", False):
            state["subscribed"] = False
        match method, action:
            case "GET", "":
                return Response(body={"properties": live.inputs | {"runtimeState": state["state"]}})
            case "DELETE", "" if not state["subscribed"]:
                self.arm.delete(id_)
            case "POST", "getEventSubscriptionStatus":
                statuses = ("Enabled", "Provisioning") if state["subscribed"] else ("Disabled", "Deprovisioning")
                return Response(body={"status": statuses[not settled]})
            case "POST", "subscribeToEvents" | "unsubscribeFromEvents" if not settled:
                message = "Resource cannot be updated during provisioning"
                return Response(400, body={"error": {"code": "BadRequest", "message": message}})
            case "POST", "subscribeToEvents" | "unsubscribeFromEvents":
                state |= {"subscribed": action == "subscribeToEvents", "since": self.cloud.now}
                if state["subscribed"] and self.subscriptions_to_fail:
                    self.subscriptions_to_fail -= 1
                    state["fails"] = True
                return Response(202)
            case "POST", "start" if live.inputs["type"] != "BlobEventsTrigger" or (state["subscribed"] and settled):
                state["state"] = "Started"
            case "POST", "stop":
                state["state"] = "Stopped"
            case _:
                return failure(400, "BadRequest")
        return Response()

    def _put_trigger(self, id_, live, body):
        sent = body["properties"]
        if "typeProperties" not in sent or model_errors("datafactory:TriggerResource", body):
            return failure(400, f"InvalidTrigger {model_errors('datafactory:TriggerResource', body)}")
        if self.arm.missing_references(id_, sent):
            return failure(400, "InvalidReference")
        fixed = ("frequency", "interval", "startTime")
        if live and any(live.inputs["typeProperties"].get(key) != sent["typeProperties"].get(key) for key in fixed):
            return failure(400, "TumblingWindowTriggerIntervalUpdateNotAllowed")
        return self._put(id_, "trigger", sent, state="Stopped", subscribed=False, since=0)
