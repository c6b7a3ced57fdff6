"""Azure's limits on how many of a thing there may be, counted from the finished estate."""

from collections import Counter
from collections.abc import Iterator
from ipaddress import IPv4Network

from lakezone.config.addresses import container_apps_overlap
from lakezone.core.layers import STAGING_LAYERS
from lakezone.core.problems import Fault
from lakezone.core.resource_id import ResourceId

from .accounts import shares_rule_of_raw
from .estate import Estate, ZoneModel
from .job_alerts import job_alerts
from .network import RESERVED_BY_AZURE, SPARE_ADDRESSES, OwnNetworkModel

MAX_ROLE_ASSIGNMENTS = 4000
MAX_LIFECYCLE_RULES = 100
MAX_FACTORY_ENTITIES = 5000
MAX_FACTORY_IDENTITIES = 150
MAX_EVENT_TRIGGERS = 500
MAX_LOG_ALERTS = 1000  # on one resource, which is the zone's resource group
_ZONE_LOG_ALERTS = 3  # denials, key-access and acl-changed
MAX_SPEC_BYTES = 100_000  # Linux takes 128 KiB in one environment variable


def limit_faults(estate: Estate) -> Iterator[Fault]:
    for zone in estate.zones:
        yield from _lifecycle_faults(zone)
        yield from _factory_faults(zone)
        yield from _job_faults(zone)
        yield from _endpoint_faults(zone)
    for subscription_id, count in role_assignments(estate).items():
        if count > MAX_ROLE_ASSIGNMENTS:
            yield Fault(
                ("principals",),
                f"subscription {subscription_id} would get {count:,} role assignments, "
                f"and Azure allows {MAX_ROLE_ASSIGNMENTS:,}",
                "name groups as deployers, previewers, auditors, operators and authors, "
                "or give zones their own `subscription_id`",
            )


def role_assignments(estate: Estate) -> Counter[str]:
    """Counts the role assignments in each subscription."""
    counts = Counter(site.subscription_id for site, _ in estate.all_grants())
    for zone in estate.zones:
        counts[zone.site.subscription_id] += len(zone.needs.role_assignments)
        counts.update(ResourceId(scope).subscription_id for scope in zone.needs.outside_role_scopes)
    return counts


def factory_entities(zone: ZoneModel) -> int:
    """Counts all that a factory holds, which Azure calls its entities."""
    return len(zone.needs.factory_objects) + len(zone.factory_endpoints)


def log_alerts(zone: ZoneModel) -> int:
    """Counts the zone's log alert rules."""
    return _ZONE_LOG_ALERTS + sum(len(mailing.alerts) for job in zone.jobs for mailing in job_alerts(job))


def _job_faults(zone: ZoneModel) -> Iterator[Fault]:
    network = zone.network
    if (
        zone.jobs
        and isinstance(network, OwnNetworkModel)
        and (reserved := container_apps_overlap(network.address_space))
    ):
        message = f"overlaps {reserved}, which Container Apps reserves, and the zone's contracts and SQL run there"
        yield Fault(("zones", zone.name, "network", "address_space"), message, "use another private range")
    for account, count in Counter(event.account for job in zone.jobs for event in job.events).items():
        if count > MAX_EVENT_TRIGGERS:
            message = f"its {account} account would have {count} event triggers, and Azure allows {MAX_EVENT_TRIGGERS}"
            fix = "each input of a product takes one, and each list that an owner uses: move some to another zone"
            yield Fault(("zones", zone.name), message, fix)
    if (count := log_alerts(zone)) > MAX_LOG_ALERTS:
        message = f"it would have {count:,} log alert rules, and Azure allows {MAX_LOG_ALERTS:,}"
        yield Fault(("zones", zone.name), message, "give more datasets the same curators, or move some to another zone")
    for job in zone.jobs:
        if len(job.spec) > MAX_SPEC_BYTES:
            yield Fault(
                (*job.owner.config_path, "datasets"),
                f"their contracts, reference data or SQL take {len(job.spec):,} bytes compressed, and a job holds "
                f"{MAX_SPEC_BYTES:,}",
                "shorten the reference data, or move some datasets to another owner",
            )


def _factory_faults(zone: ZoneModel) -> Iterator[Fault]:
    identities = 1 + sum(owner.has_credential for owner in zone.owners)
    if identities > MAX_FACTORY_IDENTITIES:
        yield Fault(
            ("zones", zone.name),
            f"its factory would have {identities} identities, one for its key and one for each integration and "
            f"product, and Azure assigns at most {MAX_FACTORY_IDENTITIES}",
            "retire some, or put the new ones in another zone",
        )
    if (count := factory_entities(zone)) > MAX_FACTORY_ENTITIES:
        yield Fault(
            ("zones", zone.name),
            f"its factory would hold {count:,} entities, and Azure allows {MAX_FACTORY_ENTITIES:,}",
            "move some integrations to another zone",
        )


def _endpoint_faults(zone: ZoneModel) -> Iterator[Fault]:
    if not isinstance(zone.network, OwnNetworkModel):  # `doctor` counts the free addresses of an existing subnet
        return
    room = IPv4Network(zone.network.endpoints.address_prefix).num_addresses - RESERVED_BY_AZURE - SPARE_ADDRESSES
    if (count := len(zone.needs.private_endpoints)) > room:
        message = f"has addresses for {room} private endpoints, and the zone would have {count}"
        fix = "move some of the integrations that have an endpoint to another zone"
        yield Fault(("zones", zone.name, "network", "address_space"), message, fix)


def _lifecycle_faults(zone: ZoneModel) -> Iterator[Fault]:
    for account in zone.accounts:
        if len(account.lifecycle) <= MAX_LIFECYCLE_RULES:
            continue
        # The fault points at the last owner that adds a rule. A stream's retention is set under `raw`.
        *_, (owner, layer) = (
            (owner, "raw" if owned.layer == "stream" else owned.layer)
            for owner in zone.owners
            for owned in owner.layers
            if owned.account == account.kind and (owned.delete_after_days or owned.has_own_container)
            if owned.layer not in STAGING_LAYERS and not shares_rule_of_raw(owner, owned)
        )
        yield Fault(
            (*owner.config_path, layer),
            f"the {account.kind} account of zone {zone.name} would have {len(account.lifecycle)} lifecycle rules, "
            f"and Azure allows {MAX_LIFECYCLE_RULES}",
            "set delete_after_days on fewer owners, or move some to another zone",
        )
