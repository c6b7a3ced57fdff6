"""The base of every typed fact."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """A fixed set of keys, at any depth of a resource's inputs."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


def stored_as(key: str, **settings: Any) -> Any:
    """Returns a field whose key in the inputs differs from its name in Python."""
    return Field(validation_alias=key, serialization_alias=key, **settings)
