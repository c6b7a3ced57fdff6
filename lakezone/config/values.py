"""The types of value that many sections of a config share."""

import re
from collections.abc import Callable
from datetime import date
from enum import Enum, auto
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema, WrapValidator

from lakezone.core.problems import quoted, suggestion
from lakezone.core.today import judging_day

from .regions import REGIONS
from .validators import (
    AS_SET,
    GUID_PATTERN,
    MAY_BE_BLANK,
    ONE_OR_MANY,
    BadValue,
    any_case,
    choices_schema,
    from_text,
    normalized_spelling,
    one_of,
    parse_guid,
    pattern_schema,
    resource_id,
)

MAX_TAGS = 45  # Azure allows 50, and lakezone adds its own
_A_GRANT = "write a name alone, or as in {name: contractor, until: 2027-03-31, reason: an audit}"
_SLUG = r"[a-z0-9]+(-[a-z0-9]+)*"


class NameUse(Enum):
    """Marks a key whose value names principals, so that each name is checked wherever the key is defined."""

    MEMBERS = auto()
    ROLE_HOLDERS = auto()


def _flag(text: str) -> bool:
    if text.lower() in ("true", "yes", "on"):
        return True
    if text.lower() in ("false", "no", "off"):
        return False
    raise BadValue(f"{quoted(text)} is neither true nor false", "write true or false")


def _region(text: str) -> str:
    region = normalized_spelling(re.sub(r"^\(.*?\)", "", text))  # the portal shows "(Europe) West Europe"
    if region not in REGIONS:
        fix = suggestion(region, REGIONS, "use a name that `az account list-locations` shows")
        raise BadValue(f"{quoted(text)} is not a region of the Azure public cloud", fix)
    return region


def _email(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]{1,64}@[A-Za-z0-9.-]{1,160}\.[A-Za-z-]{2,24}", text):
        raise BadValue(f"{quoted(text)} is not an e-mail address", "write one address, as team@example.com")
    return text


def _text(text: str) -> str:
    if not text:
        raise BadValue("is empty", "fill it in")
    return text


def _scope(text: str) -> str:
    if not text.strip("/") or "*" in text:
        raise BadValue(f"{quoted(text)} is not a scope", "copy it from the finding, or use its start, up to a /")
    return text.strip("/")


def _date(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise BadValue(f"{quoted(text)} is not a date", "write year-month-day, as in 2027-06-30") from None


def _slug(longest: int) -> AfterValidator:
    """Returns a validator for a name made of lower-case letters, digits and single inner hyphens."""

    def validate(text: str) -> str:
        if len(text) > longest:
            raise BadValue(f"{quoted(text)} is longer than {longest} characters", "shorten it")
        if not re.fullmatch(_SLUG, text):
            suggested = "-".join(re.findall(r"[a-z0-9]+", text.lower())) or "sales-eu"
            message = f"{quoted(text)} may hold only lower-case letters, digits and single inner hyphens"
            raise BadValue(message, f"use a name such as {quoted(suggested)}")
        return text

    return AfterValidator(validate)


def _principal_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,99}", text):
        raise BadValue(f"{quoted(text)} can't name a principal", "use up to 100 letters, digits and . _ @ -")
    return text


def _join_spaced_reference(value: Any) -> Any:
    """Reads `product: churn`, which YAML takes for a map, as `product:churn`."""
    if isinstance(value, dict) and len(value) == 1:
        ((kind, name),) = value.items()
        if kind in ("product", "integration") and isinstance(name, str):
            return f"{kind}:{name}"
    return value


class GrantEntry(NamedTuple):
    """An entry of a list of members that has a last day."""

    name: str
    until: str
    reason: str | None


def read_grant(value: Any) -> GrantEntry | None:
    """Reads `{name: contractor, until: 2027-03-31}`. Returns None for an entry that is only a name."""
    if not isinstance(_join_spaced_reference(value), dict):
        return None
    for key, text in value.items():
        if key not in GrantEntry._fields:
            raise BadValue(f"{quoted(key)} is not a key of a grant", suggestion(key, GrantEntry._fields, _A_GRANT))
        if not isinstance(text, str) or not text.strip() or not text.isprintable():
            raise BadValue(f"a grant's `{key}` must be one line of text", _A_GRANT)
    if missing := [key for key in ("name", "until") if key not in value]:
        raise BadValue(f"a grant lacks `{missing[0]}`", _A_GRANT)
    if ":" in (name := value["name"].strip()):
        message = f"{quoted(name)} is an owner's identity, whose jobs would fail when its grant ended"
        raise BadValue(message, "list it with no `until`")
    return GrantEntry(name, _date(value["until"].strip()), value.get("reason"))


def _without_ended_grants(entries: Any, validate: Callable[[Any], list[str]]) -> list[str]:
    """Validates every entry, and then leaves out the grants that are past their last day."""
    names, today = validate(entries), judging_day().isoformat()
    grants = map(read_grant, entries if isinstance(entries, list) else ())
    ended = {grant.name for grant in grants if grant and grant.until < today}
    return [name for name in names if name not in ended]


def _name_in_grant(value: Any) -> Any:
    return grant.name if (grant := read_grant(value)) else value


def _tag_name(text: str) -> str:
    if not 0 < len(text) <= 128 or re.search(r"[<>%&\\?/]", text) or not text.isprintable():
        raise BadValue(f"{quoted(text)} can't name an Azure tag", r"use 1 to 128 characters, without <>%&\?/")
    return text


def _tag_value(text: str) -> str:
    if len(text) > 256 or not text.isprintable():
        raise BadValue(f"{quoted(text)} can't be an Azure tag's value", "use one line of up to 256 characters")
    return text


RedundancyName = Literal["LRS", "ZRS", "GRS", "RA-GRS", "GZRS", "RA-GZRS"]
PerformanceName = Literal["standard", "premium"]
PrincipalTypeName = Literal["group", "user", "service_principal"]
DnsModeName = Literal["own", "existing", "policy"]

Redundancy = Annotated[RedundancyName, one_of(RedundancyName, ignored_prefix="standard")]
Performance = Annotated[PerformanceName, one_of(PerformanceName)]
PrincipalType = Annotated[PrincipalTypeName, one_of(PrincipalTypeName)]
DnsMode = Annotated[DnsModeName, one_of(DnsModeName)]
_FLAG_SCHEMA = {"anyOf": [{"type": "boolean"}, pattern_schema(f"^({any_case('true|false|yes|no|on|off')})$")]}
Flag = Annotated[bool, from_text(_flag, _FLAG_SCHEMA)]
Region = Annotated[str, from_text(_region, choices_schema(REGIONS, r"\(.*\) *"))]
Guid = Annotated[str, from_text(parse_guid, pattern_schema(f"^[{{]?{GUID_PATTERN.replace('a-f', 'a-fA-F')}[}}]?$"))]
Email = Annotated[str, from_text(_email, pattern_schema(r"^[^@\s]+@[^@\s]+\.[^@\s]+$"))]
Emails = Annotated[list[Email], ONE_OR_MANY, AS_SET]
Text = Annotated[str, from_text(_text)]
Scope = Annotated[str, from_text(_scope)]
Date = Annotated[str, from_text(_date, pattern_schema("^[0-9]{4}-[0-9]{2}-[0-9]{2}$"))]
Slug = Annotated[str, from_text(str, {"type": ["string", "integer"], "pattern": f"^{_SLUG}$"}), _slug(63)]
OwnerName = Annotated[str, from_text(str), _slug(56)]  # leaves room for a prefix in a container's name
PrincipalName = Annotated[str, from_text(_principal_name)]
_Reference = Annotated[str, from_text(str), BeforeValidator(_join_spaced_reference)]
_References = Annotated[list[_Reference], ONE_OR_MANY, AS_SET]
_GRANT_SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": ["string", "number"], "description": "A name from `principals`."},
        "until": {"type": "string", "description": "The grant's last day in UTC, as in 2027-03-31."},
        "reason": {"type": ["string", "number"], "description": "Why it is given."},
    },
    "required": ["name", "until"],
    "additionalProperties": False,
}
_Member = Annotated[
    _Reference,
    BeforeValidator(_name_in_grant),
    WithJsonSchema({"anyOf": [{"type": ["string", "number", "boolean"]}, _GRANT_SCHEMA]}),
]
# Names from `principals` or owners' identities, such as `product:churn`, that join a group. Some may have a last day.
Members = Annotated[list[_Member], ONE_OR_MANY, AS_SET, WrapValidator(_without_ended_grants), NameUse.MEMBERS]
# Names from `principals` that get a role. An owner's identity is refused.
RoleHolders = Annotated[_References, NameUse.ROLE_HOLDERS]
RoleHolder = Annotated[PrincipalName, NameUse.ROLE_HOLDERS]
# Owners' identities, such as `integration:sales/crm`. The key that takes them checks them.
Identities = _References
_TagName = Annotated[str, from_text(_tag_name)]
_TagValue = Annotated[str, from_text(_tag_value)]
# A null removes a tag that would be inherited.
Tags = Annotated[dict[_TagName, _TagValue | None], MAY_BE_BLANK]

_NETWORK = "/providers/Microsoft.Network"
ResourceGroupId = Annotated[str, resource_id("")]
VnetId = Annotated[str, resource_id(f"{_NETWORK}/virtualNetworks/<name>")]
SubnetId = Annotated[str, resource_id(f"{_NETWORK}/virtualNetworks/<vnet>/subnets/<name>")]
RouteTableId = Annotated[str, resource_id(f"{_NETWORK}/routeTables/<name>")]
LogWorkspaceId = Annotated[str, resource_id("/providers/Microsoft.OperationalInsights/workspaces/<name>")]
