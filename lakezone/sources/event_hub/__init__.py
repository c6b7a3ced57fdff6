"""A stream of events. Each dataset is an event hub, which Capture writes to the integration's stream container."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lakezone.config.source_checks import SourceLocation
from lakezone.config.wish import AS_A_SOURCE_TYPE, Wish
from lakezone.core.data_origin import DataOrigin
from lakezone.core.naming import Names
from lakezone.core.problems import Fault
from lakezone.features import Source
from lakezone.model.ingestion import DatasetModel, IntegrationOutline
from lakezone.model.needs import Needs

from . import model
from .config import EventHubSourceConfig, stream_faults
from .names import NAMESPACE_NAME
from .resource_types import EVENT_HUB, NAMESPACE

if TYPE_CHECKING:
    from lakezone.analysis.diff.settings.meaning import Meanings
    from lakezone.analysis.extension import Analysis
    from lakezone.components import OwnerRef, ZoneRef


class EventHubSource(Source[EventHubSourceConfig]):
    type = "event_hub"
    title = "Events"
    config = EventHubSourceConfig
    nearest_way_to = (
        Wish(
            "(apache)?kafka|confluent|kinesis|pubsub|iothub|servicebus|mqtt",
            "reading from that broker",
            "send the events to a source of `type: event_hub`, which also takes Kafka clients",
            AS_A_SOURCE_TYPE,
        ),
    )
    lands_in = "stream"
    brings_files = False
    resource_types = (NAMESPACE, EVENT_HUB)
    name_kinds = (NAMESPACE_NAME,)
    log_tables = (
        "AZMSApplicationMetricLogs",
        "AZMSArchiveLogs",
        "AZMSAutoscaleLogs",
        "AZMSCustomerManagedKeyUserLogs",
        "AZMSDiagnosticErrorLogs",
        "AZMSKafkaCoordinatorLogs",
        "AZMSKafkaUserErrorLogs",
        "AZMSOperationalLogs",
        "AZMSRunTimeAuditLogs",
        "AZMSVnetConnectionEvents",
    )

    def check(self, config: EventHubSourceConfig, location: SourceLocation) -> Iterator[Fault]:
        return stream_faults(location)

    def needs(self, config: EventHubSourceConfig, integration: IntegrationOutline) -> Needs:
        return model.needs(config, integration)

    def origin_in_zone(
        self, config: EventHubSourceConfig, dataset: DatasetModel, integration: str, names: Names
    ) -> DataOrigin:
        """Purview can't scan Event Hubs, so the hub goes by its address."""
        return DataOrigin(dataset.name, f"sb://{model.host(config, names, integration)}/{dataset.name}")

    def build(self, zone: ZoneRef, integrations: Sequence[tuple[EventHubSourceConfig, OwnerRef]]) -> dict[str, Any]:
        if integrations:
            from .resources import build_streams

            build_streams(zone, integrations)
        names = zone.model.site.names
        hosts = {owner.model.name: model.host(config, names, owner.model.name) for config, owner in integrations}
        return {"streams": hosts}

    def analysis(self) -> Analysis:
        from .analysis import ANALYSIS

        return ANALYSIS

    def meanings(self) -> Meanings:
        from .meanings import MEANINGS

        return MEANINGS


FEATURE = EventHubSource()
