"""The keys of a ViewDefinition. An unknown one is refused, since it may be meant to change the rows."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from lakezone.core.problems import quoted, suggestion

from .errors import ViewError
from .values import to_json

_Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
# The keys that describe a view or a part of one, and make no difference to its rows.
_NOTES = {"id", "extension", "description", "tag", "tags"}
_VIEW_NOTES = {
    *("$schema", "resourceType", "resourceDefinition", "meta", "language", "text", "url", "identifier", "version"),
    *("name", "title", "status", "experimental", "date", "publisher", "contact", "useContext", "jurisdiction"),
    *("purpose", "copyright", "copyrightLabel", "approvalDate", "lastReviewDate", "author", "profile"),
}


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, alias_generator=to_camel, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_notes(cls, data: Any) -> Any:
        notes = _NOTES | _VIEW_NOTES if cls is Definition else _NOTES
        return {key: value for key, value in data.items() if key not in notes} if isinstance(data, dict) else data


class ColumnDefinition(_Part):
    name: _Name
    path: str
    collection: bool = False
    type: str | None = Field(None, exclude=True)  # the path itself says which type its values have


class Select(_Part):
    column: list[ColumnDefinition] = []
    select: list["Select"] = []
    for_each: str | None = None
    for_each_or_null: str | None = None
    repeat: list[str] = []
    union_all: list["Select"] = []


class Where(_Part):
    path: str


class Constant(_Part):
    model_config = ConfigDict(extra="allow")  # for its value, as in valueString

    name: _Name


class Definition(_Part):
    resource: str
    fhir_version: list[str] = []
    constant: list[Constant] = []
    select: Annotated[list[Select], Field(min_length=1)]
    where: list[Where] = []

    def to_text(self) -> str:
        """Returns it as JSON that changes only if the rows may."""
        return to_json(self.model_dump(by_alias=True, exclude_defaults=True))


def read_definition(data: Any) -> Definition:
    try:
        return Definition.model_validate(data)
    except ValidationError as error:
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path, fix = first["loc"], "see the ViewDefinition in docs/fhir.md"
    name = quoted(next((step for step in reversed(path) if isinstance(step, str)), "the view"))
    if first["type"] == "extra_forbidden":
        keys = [to_camel(key) for part in (Definition, Select, ColumnDefinition) for key in part.model_fields]
        raise ViewError(f"has the key {name}, which lakezone doesn't support there", suggestion(name, keys, fix), path)
    if first["type"] == "missing":
        raise ViewError(f"lacks the key {name}", fix, path)
    cause = "input should be an object" if first["type"] == "model_type" else first["msg"][0].lower() + first["msg"][1:]
    raise ViewError(f"has a wrong value for {name}: {cause}", fix, path)
