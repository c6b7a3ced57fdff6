"""What lakezone's own providers send to Resource Manager."""

from collections.abc import Callable
from typing import Any

from lakezone.core.resource_id import ResourceId
from lakezone.plan.resource import Resource
from lakezone.providers import budget, log_archive, trigger
from lakezone.resource_types import api_version_for
from lakezone.resource_types.key_vault import SECRET_KEY_KIND, SECRET_KEY_PROPERTIES

from .shapes import NoWireShape

Request = tuple[ResourceId, str, dict[str, Any]]  # the id, the API version and the body

_LOG_ARCHIVE = "lakezone:LogArchive"
# A provider with a `resourceId` sends its input `properties` as it is, except for these.
_PROPERTIES: dict[str, Callable[[dict[str, Any]], dict[str, Any]]] = {
    "lakezone:ManagedNetwork": lambda _: {},
    SECRET_KEY_KIND: lambda _: SECRET_KEY_PROPERTIES,  # and its value, which only the deployment makes
    "lakezone:SqlAdmin": lambda inputs: {
        "administratorType": "ActiveDirectory",
        "login": inputs["login"],
        "sid": inputs["principalId"],
        "tenantId": inputs["tenantId"],
    },
    "lakezone:Trigger": lambda inputs: trigger.request_body(inputs["properties"]),
    "lakezone:VaultSecret": lambda _: {"attributes": {"enabled": True}},  # and its value, which is never shown
}
# The others use the version in their resource provider's record.
_VERSIONS = {"lakezone:Budget": budget._API_VERSION, _LOG_ARCHIVE: log_archive._API}


def is_in_resource_manager(resource: Resource) -> bool:
    return "resourceId" in resource.inputs or resource.kind == _LOG_ARCHIVE


def own_requests(resource: Resource) -> list[Request]:
    """Returns the requests of one of lakezone's resources, or raises NoWireShape."""
    inputs = resource.inputs
    if resource.kind == _LOG_ARCHIVE:
        properties = {"totalRetentionInDays": inputs["days"]}
        return [_request(resource, f"{inputs['workspaceId']}/tables/{table}", properties) for table in inputs["tables"]]
    properties = _PROPERTIES[resource.kind](inputs) if resource.kind in _PROPERTIES else inputs.get("properties")
    if properties is None:
        raise NoWireShape("lakezone doesn't know the request that creates this type")
    return [_request(resource, inputs["resourceId"], properties)]


def _request(resource: Resource, given_id: str, properties: dict[str, Any]) -> Request:
    if not (id_ := ResourceId.parse(given_id)):
        raise NoWireShape("its id is not known yet")
    if not (api_version := _VERSIONS.get(resource.kind) or api_version_for(id_)):
        raise NoWireShape("lakezone doesn't know its API version")
    return id_, api_version, {"properties": properties}
