"""Tells a deleted resource in an export of Azure's FHIR service, which lists those if it is asked to."""

from typing import Any

_DELETED_STATE = "http://azurehealthcareapis.com/data-extensions/deleted-state"


def is_deleted(resource: dict[str, Any]) -> bool:
    meta = resource.get("meta")
    extensions = meta.get("extension") if isinstance(meta, dict) else None
    return isinstance(extensions, list) and any(
        isinstance(item, dict) and (item.get("url"), item.get("valueString")) == (_DELETED_STATE, "soft-deleted")
        for item in extensions
    )
