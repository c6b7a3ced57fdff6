"""Finds retention settings that can't go together."""

from collections.abc import Iterator

from lakezone import registry
from lakezone.core.layers import OWNER_SECTIONS, Layer
from lakezone.core.problems import Fault, KeyPath

from .job_checks import SET_THE_IMAGE
from .owners import IntegrationConfig, OwnerConfig
from .platform import PlatformConfig
from .zones import ZoneConfig


def retention_faults(platform: PlatformConfig, zone_path: KeyPath, zone: ZoneConfig) -> Iterator[Fault]:
    yield from _write_once_faults(zone_path, zone)
    if not platform.processing.image:
        yield from _retention_image_faults(zone_path, zone)
        yield from _write_once_image_faults(zone_path, zone)
        yield from _retired_copy_image_faults(zone_path, zone)


def has_tables(owner: OwnerConfig, layer: Layer) -> bool:
    return any(table_layer == layer for table_layer, _ in owner.table_folders())


def _retention_image_faults(zone_path: KeyPath, zone: ZoneConfig) -> Iterator[Fault]:
    """Yields a fault for each retired owner whose tables expire. That takes a job, and the platform has no image."""
    for kind, name, owner in zone.owners():
        for layer, settings in owner.layers().items():
            if owner.retired and settings.delete_after_days and has_tables(owner, layer):
                yield Fault(
                    (*zone_path, OWNER_SECTIONS[kind], name, layer, "delete_after_days"),
                    "is applied to tables by a job, even for a retired owner, and processing.image is not set",
                    SET_THE_IMAGE,
                    related=(("processing", "image"),),
                )


def _retired_copy_image_faults(zone_path: KeyPath, zone: ZoneConfig) -> Iterator[Fault]:
    for name, integration in zone.integrations.items():
        if integration.retired and integration.has_general_copy:
            message = "takes a job that deletes the integration's general copies, and processing.image is not set"
            path = (*zone_path, "integrations", name, "retired")
            yield Fault(path, message, SET_THE_IMAGE, related=(("processing", "image"),))


def _write_once_faults(zone_path: KeyPath, zone: ZoneConfig) -> Iterator[Fault]:
    for name, integration in zone.integrations.items():
        path = (*zone_path, "integrations", name, "raw")
        period, days = integration.raw.immutable_days, integration.raw.delete_after_days
        if period and days and days < period:
            message = f"{days} is less than immutable_days {period}, and nothing can delete a file before then"
            fix = f"raise it to {period} or more"
            yield Fault((*path, "delete_after_days"), message, fix, related=((*path, "immutable_days"),))


def _write_once_image_faults(zone_path: KeyPath, zone: ZoneConfig) -> Iterator[Fault]:
    """Yields a fault for each integration whose write-once files take a job, where the platform has no image."""
    for name, integration in zone.integrations.items():
        if not integration.raw.immutable_days:
            continue
        if integration.raw.delete_after_days:
            key, work = "delete_after_days", "write-once files"
        elif _is_stream(integration):
            key, work = "immutable_days", "a stream"
        else:
            continue
        message = f"is applied to {work} by a job, and processing.image is not set"
        path = (*zone_path, "integrations", name, "raw", key)
        yield Fault(path, message, SET_THE_IMAGE, related=(("processing", "image"),))


def _is_stream(integration: IntegrationConfig) -> bool:
    return any(source.lands_in == "stream" and source.config_in(integration) for source in registry.sources())
