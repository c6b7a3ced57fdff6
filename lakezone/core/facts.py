"""Facts: the inputs that lakezone's own components and providers register, as typed models.

A policy pack sees only resources and their inputs. So a component writes what the rules need to know into its inputs,
and the analysis reads it back through the same class. A key that is missing or unknown is an error, never a pass.

The keys are part of plan format 1, and of users' Pulumi state.
"""

# ruff: noqa: RUF012  # pydantic copies each default

from datetime import date
from typing import Any, ClassVar, Literal

from .layers import OWNER_SECTIONS, AccountKind, DataClass, Layer, OwnerKind
from .privacy_facts import COPY_SUFFIX, ErasureFacts, GeneralCopyFacts, ListUseFacts
from .problems import KeyPath
from .records import Record, stored_as

# A dynamic resource's inputs may also hold these, which are no facts: Pulumi's pickle of its provider, and the
# differences that a refresh found.
DRIFT = "drift"
BOOKKEEPING_KEYS = ("__provider", DRIFT)

# The rule on personal columns in general datasets. A product's job applies it too, with the same exceptions.
PERSONAL_COLUMNS_RULE = "personal-columns"


class FactsError(Exception):
    """A resource's inputs do not hold the facts that its kind should have."""


class Facts(Record):
    """All the inputs of one kind of resource."""

    KIND: ClassVar[str]

    def to_inputs(self) -> dict[str, Any]:
        """Returns the facts as a resource's inputs, without the fields that were not set."""
        return self.model_dump(mode="json", exclude_unset=True)


class PolicyException(Record):
    """An entry of `exceptions` in the config."""

    rule: str
    scope: str
    reason: str
    expires: str

    def covers(self, rule: str, scope: str) -> bool:
        """Says whether it is for a finding of this rule and scope, whatever the date."""
        return self.rule == rule and f"{scope}/".startswith(f"{self.scope}/")


class EndingGrant(Record):
    """A membership that has a last day. After that day a plan still has this record, and lacks the membership."""

    member: str
    group: str  # its key
    until: str
    reason: str | None = None

    def __str__(self) -> str:
        return f"{self.member}'s membership of {self.group}"

    def days_left(self, today: date) -> int:
        """It is 0 on the last day, and negative once the grant has ended."""
        return (date.fromisoformat(self.until) - today).days


class PlatformFacts(Facts):
    """What the config excuses from the rules, the unsafe changes that it accepts, and its grants that end."""

    KIND = "lakezone:Platform"

    exceptions: list[PolicyException]
    accepted_changes: list[str] = stored_as("acceptedChanges")
    ending_grants: list[EndingGrant] = stored_as("endingGrants", default=[])
    # Set only if what zones share is in a group that the stack does not create.
    resource_group_id: str | None = stored_as("resourceGroupId", default=None)


class DirectoryFacts(Facts):
    """Who the deployers are."""

    KIND = "lakezone:Directory"

    deployers: list[str]  # their object ids
    deployers_are_named: bool = stored_as("deployersAreNamed")  # if not, the deployer is whoever runs Pulumi


class PrincipalFacts(Facts):
    """An entry of `principals` in the config."""

    KIND = "lakezone:Principal"

    principal: str
    kind: Literal["group", "user", "service_principal"]
    object_id: str | None = stored_as("objectId", default=None)  # None for a group that the stack creates


class ZoneFacts(Facts):
    """The name of a landing zone, and its resource group if the stack does not create that."""

    KIND = "lakezone:Zone"

    zone: str
    resource_group_id: str | None = stored_as("resourceGroupId", default=None)


class NetworkFacts(Facts):
    """Who provides a zone's private DNS zones, and its subnets if the stack does not create them."""

    KIND = "lakezone:Network"

    dns: Literal["own", "existing", "policy"]
    endpoints_subnet_id: str | None = stored_as("endpointsSubnetId", default=None)
    jobs_subnet_id: str | None = stored_as("jobsSubnetId", default=None)  # None until the zone has jobs


class AccountFacts(Facts):
    """Which of a zone's three storage accounts this is."""

    KIND = "lakezone:Account"

    kind: AccountKind
    # Whether its firewall admits Azure's trusted services only because lakezone's own resources need that.
    needs_trusted_services: bool = stored_as("needsTrustedServices", default=False)


class DatasetFacts(Record):
    """What the datasets of every kind of owner have."""

    name: str
    data_class: DataClass = stored_as("class")


class ArrivingDatasetFacts(DatasetFacts):
    """An integration's dataset."""

    kind: Literal["transactional", "master"]
    path: str | None = None  # the folder that is copied from its source, if one is


class ChangesFacts(Record):
    """How the rows of a dataset change its keys."""

    order_by: str | None = stored_as("orderBy", default=None)
    deleted_when: list[tuple[str, list[str]]] = stored_as("deletedWhen", default=[])  # each column and its values


class TableFacts(Record):
    """How deliveries change a dataset's table.

    A plan from before tables has none of these keys. Its config couldn't set any, so the defaults describe it, except
    that its primary key is not known.
    """

    primary_key: list[str] | None = stored_as("primaryKey", default=None)
    renames: list[tuple[str, str]] = []  # each earlier name of a column, and its name today
    changes: ChangesFacts | None = None
    files: list[str] = []
    resent: str | None = None
    rejected_above: float | None = stored_as("rejectedAbove", default=None)  # None: the default for its kind
    shrinks_by: float = stored_as("shrinksBy", default=50)
    holds_off: list[str] = stored_as("holdsOff", default=[])  # the other keys of `hold` that are set to `allow`
    accept: list[str] = []
    discard: list[str] = []
    rebuild: int = 0
    # The columns that are a `number` of no size. A table that stores one with nine decimal places keeps it so.
    plain_numbers: list[str] = stored_as("plainNumbers", default=[])
    # The columns that are a `date` whose physicalType has a time. A table that stores one as a date keeps it so.
    dates_with_time: list[str] = stored_as("datesWithTime", default=[])


class ValidatedDatasetFacts(ArrivingDatasetFacts):
    """An integration's dataset that has a contract."""

    personal: list[str]  # the columns that hold personal data
    columns: list[tuple[str, str]]  # each column's name and SQL type
    table: TableFacts = TableFacts()
    general_copy: GeneralCopyFacts | None = stored_as("generalCopy", default=None)
    erase: ErasureFacts | None = None
    is_list: bool = stored_as("isList", default=False)  # whether it is used as a list of people, so no row expires


class InputFacts(Record):
    """A dataset that a product's SQL reads."""

    alias: str
    zone: str
    layer: Layer
    owner: str
    dataset: str
    data_class: DataClass = stored_as("class")
    is_copy: bool = stored_as("isCopy", default=False)  # whether the SQL reads that dataset's general copy

    @property
    def dataset_id(self) -> str:
        return f"{self.zone}/{self.owner}/{self.dataset}{COPY_SUFFIX if self.is_copy else ''}"


class DeidentificationFacts(Record):
    """Why a dataset that is made from personal data holds none, and who confirmed that."""

    reason: str
    approved_by: str
    columns: dict[str, str] = {}  # the output columns that may be made from personal data, each with its reason

    def approved_among(self, output: "list[OutputColumnFacts]") -> set[str]:
        """Returns the names of the output columns that it approves.

        It approves `*` also by naming columns that the plan could not name. The job then publishes only those.
        """
        names = {column.name for column in output}
        return names & {*self.columns, *(["*"] if self.columns.keys() - names else [])}


class ColumnSourceFacts(Record):
    """A column of an input that an output column is made from."""

    dataset: str  # zone/owner/dataset, with :general after it for a copy
    column: str
    how: Literal["copied", "computed", "counted"]


class OutputColumnFacts(Record):
    """A column that a product's SQL gives."""

    name: str
    sources: list[ColumnSourceFacts]  # in the dataset's own inputs, which may be other products' datasets
    traced: bool  # False if it may have other sources than these
    personal: bool  # whether it may hold personal data, by any chain of products


class ProducedDatasetFacts(DatasetFacts):
    """A product's dataset."""

    sql: str  # a digest of the SQL, not its text
    spark: bool
    warehouse: bool
    inputs: list[InputFacts]
    deidentified: DeidentificationFacts | None = None
    suppress: list[ListUseFacts] = []
    # A plan from before columns were traced has neither of these.
    query: str | None = None  # a digest of the parsed SQL, which comments and layout do not change
    columns: list[OutputColumnFacts] | None = None

    @property
    def unapproved_columns(self) -> list[OutputColumnFacts]:
        """The columns that may hold personal data, and that its claim does not approve."""
        approved = self.deidentified.approved_among(self.columns or []) if self.deidentified else set()
        return [column for column in self.columns or [] if column.personal and column.name not in approved]


class TableFolderFacts(Record):
    """An owner's `general` or `sensitive` folder that holds tables."""

    layer: Layer
    data_class: DataClass = stored_as("class")
    delete_after_days: int | None = stored_as("deleteAfterDays", default=None)  # the owner's job applies it


class OwnerFacts(Facts):
    """An integration, a product or a workspace."""

    KIND = "lakezone:Owner"

    zone: str
    kind: OwnerKind
    owner: str
    contact: str
    retired: bool
    datasets: list[ValidatedDatasetFacts | ArrivingDatasetFacts | ProducedDatasetFacts]
    principal: str | None = None  # the name of its identity. A workspace has none
    table_folders: list[TableFolderFacts] = stored_as("tableFolders", default=[])  # a retired owner's too
    # By layer, the days after which its job deletes write-once files. No lifecycle rule can.
    write_once_expiry: dict[Layer, int] = stored_as("writeOnceExpiry", default={})

    @property
    def validated_datasets(self) -> list[ValidatedDatasetFacts]:
        return [dataset for dataset in self.datasets if isinstance(dataset, ValidatedDatasetFacts)]

    @property
    def produced_datasets(self) -> list[ProducedDatasetFacts]:
        return [dataset for dataset in self.datasets if isinstance(dataset, ProducedDatasetFacts)]

    @property
    def general_copies(self) -> list[tuple[ValidatedDatasetFacts, GeneralCopyFacts]]:
        return [(dataset, dataset.general_copy) for dataset in self.validated_datasets if dataset.general_copy]

    def datasets_in(self, layer: Layer, data_class: DataClass | None) -> list[str]:
        """Returns the names of the datasets that belong in one of its folders. A general copy has its dataset's."""
        copied = self.general_copies if (layer, data_class) == ("enriched", "general") else []
        own = [dataset.name for dataset in self.datasets if dataset.data_class == data_class]
        return [*own, *(dataset.name for dataset, _ in copied)]

    def lists_in(self, layer: Layer, data_class: DataClass | None) -> list[str]:
        """Returns the names of the lists of people in one of its folders. Their rows never expire."""
        tables = self.validated_datasets if layer == "enriched" else []
        return [dataset.name for dataset in tables if dataset.is_list and dataset.data_class == data_class]

    @property
    def config_path(self) -> KeyPath:
        """Where the owner's keys are in the config."""
        return ("zones", self.zone, OWNER_SECTIONS[self.kind], self.owner)

    def tables_in(self, layer: Layer, data_class: DataClass | None) -> TableFolderFacts | None:
        """Returns what is known of the tables in one of its folders, or None if that folder holds none."""
        by_folder = {(folder.layer, folder.data_class): folder for folder in self.table_folders}
        return by_folder.get((layer, data_class)) if data_class else None

    def dataset_id(self, dataset: DatasetFacts) -> str:
        return f"{self.zone}/{self.owner}/{dataset.name}"

    def copy_id(self, dataset: DatasetFacts) -> str:
        return f"{self.dataset_id(dataset)}{COPY_SUFFIX}"


class SourceFacts(Record):
    """Where an integration's data comes from."""

    type: str
    url: str | None = None
    store: str | None = None  # a bucket, a container or the like


class InboxTimingFacts(Record):
    """When files move from an inbox to raw."""

    every_minutes: int = stored_as("everyMinutes")
    settle_minutes: int = stored_as("settleMinutes")
    paused: bool


class IngestionFacts(Facts):
    """Where an integration's pipelines take data from: a source, an inbox or both."""

    KIND = "lakezone:Ingestion"

    source: SourceFacts | None = None
    inbox: bool
    inbox_timing: InboxTimingFacts | None = stored_as("inboxTiming", default=None)


class AclEntryFacts(Record):
    """One entry of a folder's ACL."""

    scope: Literal["access", "default"]
    type: Literal["user", "group", "mask", "other"]
    permissions: str
    # An entry for a group has its key and its object id. The rules use the key, since a preview lacks a new group's id.
    principal: str | None = None
    id: str | None = None


class FolderFacts(Record):
    """One folder and its ACL."""

    path: str  # "" is the container's root
    acl: list[AclEntryFacts]
    data_class: DataClass | None = stored_as("class", default=None)  # None above the data folders
    keep: bool = False  # whether it holds a file that stops a lifecycle rule from removing it


class FoldersFacts(Facts):
    """The top folders of a container, or one owner's folders in it."""

    KIND = "lakezone:Folders"

    zone: str
    layer: Layer
    account: str
    container: str
    folders: list[FolderFacts]
    adopt: bool
    owner: str | None = None
