"""The keys at the top of a config. Each shared service and consumer adds more, as `schema.py` describes."""

# ruff: noqa: RUF012  # pydantic copies each default

from typing import Annotated

from pydantic import Field

from .naming import NamingConfig
from .products import ProcessingConfig
from .pseudonym_keys import PseudonymKeyConfig
from .section import Section
from .validators import AS_SET, MAY_BE_BLANK, ONE_OR_MANY, whole_number
from .values import (
    Date,
    Emails,
    Guid,
    LogWorkspaceId,
    Members,
    PrincipalName,
    PrincipalType,
    Region,
    ResourceGroupId,
    RoleHolders,
    Scope,
    Slug,
    Tags,
    Text,
)
from .zones import ZoneConfig


class PrincipalConfig(Section):
    """A user, group or service principal in Entra, or a consumer, that the config refers to by name."""

    type: PrincipalType = Field(examples=["group"])
    """The kind of principal: `group`, `user` or `service_principal`."""
    object_id: Guid | None = None
    """The object id in Entra. For an application, use its service principal's. Leave it out to create a group."""
    members: Members = []
    """The members of a group that lakezone creates. It can't be set together with `object_id`."""
    users: RoleHolders = []
    """Required for a consumer: everyone who can use it, and so reads what it reads. This list itself grants nothing."""


class ExceptionConfig(Section):
    """An exception that excuses some findings of one policy rule until a date."""

    rule: Text = Field(examples=["protection"])
    """The id of the rule whose findings are excused."""
    scope: Scope = Field(examples=["sales/raw"])
    """The scope that a finding prints after the rule's id. Give all of it, or its start up to a `/`."""
    reason: Text = Field(examples=["why this is acceptable"])
    """Why these findings are acceptable."""
    expires: Date = Field(examples=["2027-06-30"])
    """The last day on which the exception applies, in UTC."""


class PlatformConfig(Section):
    """The settings of a whole environment."""

    prefix: Slug = Field(examples=["acme"])
    """A short name for your organization, which goes into the name of each resource and group."""
    location: Region = Field(examples=["westeurope"])
    """The Azure region of the shared resources, and of each zone that sets no `location` of its own."""
    naming: NamingConfig = NamingConfig()
    """Templates for the names of resources and Entra groups. A kind with no template keeps lakezone's own names."""
    resource_group_id: ResourceGroupId | None = None
    """The id of an existing resource group for what zones share, such as the log workspace. By default one is made."""
    tags: Tags = {}
    """Azure tags for the resources of every zone, and the shared ones. With a zone's own, there can be up to 45."""
    alerts: Emails = []
    """The e-mail addresses that get every zone's alerts."""
    processing: ProcessingConfig = ProcessingConfig()
    """Settings for the jobs that validate and transform data."""
    principals: Annotated[dict[PrincipalName, PrincipalConfig], MAY_BE_BLANK] = {}
    """The users, groups and service principals that the config refers to, each under a name that you choose."""
    deployers: RoleHolders = []
    """The existing principals that manage folders. The default is whoever runs Pulumi, which suits one person only."""
    previewers: RoleHolders = []
    """The principals that may run `pulumi preview` and `pulumi refresh`. This lets them read no file in the lake."""
    auditors: RoleHolders = []
    """The principals that may see the resources' configuration and logs, but no data."""
    pseudonym_keys: Annotated[dict[Slug, PseudonymKeyConfig], MAY_BE_BLANK] = {}
    """The keys that integrations share for their pseudonyms. An integration that is in none has a key of its own."""
    log_workspace_id: LogWorkspaceId | None = None
    """The id of an existing Log Analytics workspace to send logs to. By default, lakezone creates one."""
    log_retention_days: Annotated[int, whole_number(30, 730)] = 90
    """How many days logs are kept, from 30 to 730. It applies only to a workspace that lakezone creates."""
    log_archive_days: Annotated[int, whole_number(31, 4383)] | None = None
    """How many days logs are kept in all, archived after `log_retention_days`: up to 730, or years such as 2556."""
    exceptions: Annotated[list[ExceptionConfig], ONE_OR_MANY] = []
    """Exceptions to the policy rules. Each excuses some findings of one rule until a date."""
    accepted_changes: Annotated[list[Text], ONE_OR_MANY, AS_SET] = []
    """The ids of the unsafe changes that you mean to make, as `lakezone diff` prints them."""
    zones: Annotated[dict[Slug, ZoneConfig], MAY_BE_BLANK] = {}
    """The landing zones, each under its name. A zone is usually written in its own folder, `zones/<name>/`."""
