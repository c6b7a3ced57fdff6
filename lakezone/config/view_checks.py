"""Checks that a dataset with a `view` has no setting that would contradict the versions of its resources."""

from collections.abc import Iterator

from lakezone import registry
from lakezone.core.problems import Fault, KeyPath

from .owners import IntegrationConfig
from .sources import DatasetConfig


def view_faults(path: KeyPath, dataset: DatasetConfig, integration: IntegrationConfig) -> Iterator[Fault]:
    view = (*path, "view")
    for key in ("changes", "resent") if dataset.kind != "master" else ():
        if getattr(dataset, key):
            message = "does not apply with a `view`: the latest version of each resource wins"
            yield Fault((*path, key), message, "remove it", related=(view,))
    for source in registry.sources():
        if source.config_in(integration) and not source.brings_files:
            message = "needs the NDJSON files of a bulk export, and this source brings none"
            fix = "copy the export from a storage account, or deliver it to an inbox"
            yield Fault(view, message, fix, related=((*path[:-2], "source"),))
