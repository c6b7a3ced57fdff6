"""Purview's rule, its roles, its scanner as a principal, and its place in the plan's summary and the report."""

from collections.abc import Iterator

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.principals import Principal
from lakezone.analysis.extension import Analysis, ServiceRole, ZoneDetails, ZoneLink
from lakezone.analysis.rules.own_controls import AUDIT_LOGGING
from lakezone.analysis.rules.rule import Violation, stack_rule
from lakezone.azure.purview_policy import DATA_CURATOR, DATA_READER, SOURCE_ADMIN
from lakezone.core.resource_id import ResourceId
from lakezone.plan.graph import Graph
from lakezone.resource_types.data_factory import FACTORY

from .model import ScannerFacts
from .resource_types import PURVIEW_ACCOUNT

SCANNER_NAME = "Purview scanner"
CATALOG_SOURCE = "lakezone:CatalogSource"
_COLLECTION, _CURATOR_GRANT = "lakezone:Collection", "lakezone:DataCurator"
_ROLE_NAMES = {DATA_CURATOR: "Data Curator", DATA_READER: "Data Reader", SOURCE_ADMIN: "Data Source Administrator"}


@stack_rule(
    "factory-data-curator",
    FACTORY.kind,
    reason="A factory reports lineage to Purview only as Data Curator, which its link to Purview doesn't grant.",
    fix="Set `purview`, and leave purview.grant_curator on. If its admin made the grant, say so in an exception.",
    own_controls=AUDIT_LOGGING,
)
def factory_data_curator(access: AccessModel) -> Iterator[Violation]:
    """Each factory is linked to Purview, and that its identity is made Data Curator there."""
    grants = access.graph.of(_CURATOR_GRANT)
    curators = {key for grant in grants for key in access.principals.named_by(grant, "principalId")}
    for factory in access.graph.of(FACTORY.kind):
        if not factory.value("purviewConfiguration.purviewResourceId"):
            yield Violation(factory, "it is not linked to Purview", setting=("purview",))
        elif factory.urn not in curators:
            yield Violation(factory, "its identity is not made Data Curator", setting=("purview", "grant_curator"))


def scanners(graph: Graph) -> Iterator[Principal]:
    """Yields the identity of the existing account, or of the created one."""
    for _, facts in graph.all_facts(ScannerFacts):
        yield Principal(facts.object_id.lower(), SCANNER_NAME, "scanner", scans=True)
    for account in graph.of(PURVIEW_ACCOUNT.kind):
        yield Principal(account.urn, SCANNER_NAME, "scanner", created=True, scans=True)


def collection_roles(access: AccessModel) -> Iterator[ServiceRole]:
    for collection in access.graph.of(_COLLECTION):
        for member in collection.known_items("members"):
            # A group that the stack creates is known by its name, since its id is only a stand-in.
            holder = access.principals.group_keys.get(member.get("principal", "")) or str(member["id"]).lower()
            role = _ROLE_NAMES.get(member["role"]) or str(member["role"])
            yield ServiceRole(holder, role, f"Purview collection {collection.name}", "purview")
    for grant in access.graph.of(_CURATOR_GRANT):
        for holder in access.principals.named_by(grant, "principalId"):
            yield ServiceRole(holder, _ROLE_NAMES[DATA_CURATOR], "Purview's root collection", "purview")


def zone_details(zone: Graph) -> ZoneDetails:
    names = sorted({ResourceId(source.inputs["accountId"]).name for source in zone.of(CATALOG_SOURCE)})
    is_scanned = _is_scanned(zone)
    links = [ZoneLink("Purview", name, "scans the accounts" if is_scanned else None) for name in names]
    return ZoneDetails(links, {"purview": names, "scanned": is_scanned})


def plan_notes(graph: Graph) -> Iterator[str]:
    if _is_scanned(graph):
        yield "Purview's scanner can read them all."


def _is_scanned(graph: Graph) -> bool:
    return any(source.inputs["scan"] for source in graph.of(CATALOG_SOURCE))


ANALYSIS = Analysis(
    rules=(factory_data_curator,),
    principals=scanners,
    roles=collection_roles,
    zone_details=zone_details,
    plan_notes=plan_notes,
)
