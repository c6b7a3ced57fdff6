"""The managed folders of a stack."""

from dataclasses import dataclass, replace
from typing import Any

from lakezone.core.facts import AclEntryFacts, FoldersFacts, OwnerFacts, ProducedDatasetFacts, TableFolderFacts
from lakezone.core.layers import TOP_FOLDER, DataClass, Layer
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.resource_types.storage import ACCOUNT, CONTAINER, IMMUTABILITY_POLICY

from .acl import Acl, AclEntry
from .principals import PrincipalIndex


@dataclass(frozen=True)
class ManagedFolder:
    zone: str
    layer: Layer
    account_name: str
    container_name: str
    path: str
    data_class: DataClass | None  # None above the data folders
    access: Acl
    default: Acl
    adopts: bool  # whether it takes over files that are there already
    write_once_days: int | None
    owner: OwnerFacts | None
    resource: Resource  # the one that manages it
    account: Resource | None
    container: Resource | None
    dataset: str | None = None  # set if a question is about just one of the datasets in it

    @property
    def label(self) -> str:
        """Its name in questions and answers, such as `sales:raw/data/crm/general`."""
        return f"{self.zone}:{self.layer}/{self.path}".rstrip("/")

    @property
    def scope(self) -> str:
        """Its name in an exception's scope, such as `sales/raw/crm/general`."""
        return f"{self.zone}/{self.layer}/{self.path.removeprefix(f'{TOP_FOLDER}/')}"

    @property
    def owner_name(self) -> str | None:
        """The name of its integration, product or workspace, such as `crm`."""
        return self.owner and self.owner.owner

    @property
    def retired_owner(self) -> str | None:
        """The name of its owner, if this is a data folder of one that is retired."""
        return self.owner.owner if self.data_class and self.owner and self.owner.retired else None

    @property
    def prefix(self) -> str:
        """How the names of its files start, as a lifecycle rule writes them: `raw/data/crm/general/`."""
        return f"{self.container_name}/{self.path}/"

    @property
    def tables(self) -> TableFolderFacts | None:
        """What is known of the tables in it, or None if it holds none."""
        return self.owner.tables_in(self.layer, self.data_class) if self.owner else None

    @property
    def dataset_names(self) -> list[str]:
        """The names of the datasets and the general copies that belong in it."""
        return self.owner.datasets_in(self.layer, self.data_class) if self.owner else []

    @property
    def produced_datasets(self) -> list[ProducedDatasetFacts]:
        """Its product's datasets of this folder's class, or the one of them that a question is about."""
        datasets = self.owner.produced_datasets if self.owner else []
        return [
            dataset for dataset in datasets if dataset.data_class == self.data_class and self.is_about(dataset.name)
        ]

    def for_dataset(self, name: str) -> "ManagedFolder":
        """Returns the folder as far as it holds one dataset. For a name that is no dataset, that is all of it."""
        return replace(self, dataset=name) if name in self.dataset_names else self

    def is_about(self, dataset: str) -> bool:
        """Whether a question about this folder covers a dataset in it."""
        return self.dataset in (None, dataset)


def read_folders(graph: Graph, principals: PrincipalIndex) -> list[ManagedFolder]:
    """Returns every managed folder, with parents before their children."""
    accounts = {account.value("accountName"): account for account in graph.of(ACCOUNT.kind)}
    containers = {_account_and_container(container): container for container in graph.of(CONTAINER.kind)}
    write_once_days = {
        _account_and_container(policy): policy.value("immutabilityPeriodSinceCreationInDays")
        for policy in graph.of(IMMUTABILITY_POLICY.kind)
    }

    def acl(entries: list[AclEntryFacts], scope: str) -> Acl:
        return tuple(
            AclEntry(entry.type, principals.group_keys.get(entry.principal or "", entry.id), entry.permissions)
            for entry in entries
            if entry.scope == scope
        )

    folders = [
        ManagedFolder(
            zone=facts.zone,
            layer=facts.layer,
            account_name=facts.account,
            container_name=facts.container,
            path=folder.path,
            data_class=folder.data_class,
            access=acl(folder.acl, "access"),
            default=acl(folder.acl, "default"),
            adopts=facts.adopt,
            write_once_days=write_once_days.get((facts.account, facts.container)),
            owner=graph.owner_of(resource),
            resource=resource,
            account=accounts.get(facts.account),
            container=containers.get((facts.account, facts.container)),
        )
        for resource, facts in graph.all_facts(FoldersFacts)
        for folder in facts.folders
    ]
    return sorted(folders, key=lambda folder: (folder.zone, folder.container_name, folder.path))


def _account_and_container(resource: Resource) -> tuple[Any, Any]:
    return resource.value("accountName"), resource.value("containerName")
