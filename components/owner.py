"""An integration, a product or a workspace: its identity, its groups and its folders."""

from dataclasses import dataclass

import pulumi

from lakezone.core.facts import ArrivingDatasetFacts, OwnerFacts, TableFolderFacts, ValidatedDatasetFacts
from lakezone.model.ingestion import copied_path
from lakezone.model.jobs import JobModel
from lakezone.model.owners import OwnerModel
from lakezone.model.table_facts import table_facts
from lakezone.model.tags import merged_tags

from .base import Component
from .directory import create_group
from .lake import LakeRef, add_owned_folders
from .references import DirectoryRef, OwnerRef
from .resource_group import ResourceGroupScope


@dataclass(frozen=True)
class OwnerArgs:
    resource_group: ResourceGroupScope
    model: OwnerModel
    job: JobModel | None
    directory: DirectoryRef
    lake: LakeRef


class Owner(Component):
    def __init__(self, name: str, args: OwnerArgs, opts: pulumi.ResourceOptions | None = None) -> None:
        model = args.model
        super().__init__("Owner", name, opts, _facts(model, args.job))

        # A retired owner keeps its identity, which owns the files that it wrote.
        identity = None
        if model.identity:
            tags = merged_tags(args.resource_group.site.tags, {"owner": model.contact})
            identity = args.resource_group.create_identity(name, model.identity.azure_name, self.child(), tags)
        groups = {group.key: create_group(group, args.directory.group_owner_ids, self) for group in model.groups}
        self.folders = {owned: add_owned_folders(args.lake, model, owned, groups, self) for owned in model.layers}

        self.ref = OwnerRef(model, self, identity, groups, list(self.folders.values()))
        self.register_outputs({"objectId": identity.principal_id} if identity else {})


def _facts(owner: OwnerModel, job: JobModel | None) -> OwnerFacts:
    arriving = {
        dataset.name: ArrivingDatasetFacts(
            name=dataset.name,
            data_class=dataset.data_class,
            kind=dataset.config.kind,
            path=copied_path(dataset, owner.sources),
        )
        for dataset in owner.datasets
    }
    tables = table_facts(job) if job else {}
    for validated in job.validated if job else ():
        name = validated.dataset.name
        arriving[name] = ValidatedDatasetFacts(
            **dict(arriving[name]),
            personal=list(validated.personal),
            columns=list(validated.columns.items()),
            table=tables[name],
            **validated.privacy_facts,
        )
    facts = OwnerFacts(
        zone=owner.zone,
        kind=owner.kind,
        owner=owner.name,
        contact=owner.contact,
        retired=owner.retired,
        datasets=[*arriving.values(), *(job.produced if job else ())],
        principal=owner.identity.principal if owner.identity else None,
    )
    write_once = (owned for owned in owner.layers if owned.immutable_days and owned.delete_after_days)
    optional = {
        "table_folders": _table_folder_facts(owner),
        "write_once_expiry": {owned.layer: owned.delete_after_days for owned in write_once},
    }
    return facts.model_copy(update={key: value for key, value in optional.items() if value})


def _table_folder_facts(owner: OwnerModel) -> list[TableFolderFacts]:
    return [
        TableFolderFacts(
            layer=owned.layer,
            data_class=folder.data_class,
            delete_after_days=owned.delete_after_days,
        )
        for owned in owner.layers
        for folder in owned.folders
        if folder.data_class and folder.holds_tables
    ]
