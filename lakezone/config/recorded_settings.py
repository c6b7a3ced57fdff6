"""Writes down every setting of a config, so that `diff` can compare two plans key by key."""

from typing import Any

from .attachments import Attachments
from .loader import ConfigReading


def record_settings(reading: ConfigReading, attachments: Attachments) -> dict[str, Any]:
    """Returns the `settings` of a plan's JSON."""
    return {
        "config": reading.platform.model_dump(mode="json", by_alias=True, serialize_as_any=True),
        "contracts": {"/".join(map(str, key)): contract.to_json() for key, contract in attachments.contracts.items()},
    }
