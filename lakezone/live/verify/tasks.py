"""Lists the checks of `lakezone verify`, in the order in which they are reported."""

from collections.abc import Iterator

from lakezone.live.azure_reader import AzureReader
from lakezone.live.extension import feature_live_checks
from lakezone.live.results import CheckTask
from lakezone.planning import PlannedStack

from . import alerts, copies, endpoints, factories, firewalls, folders, groups, roles, secret_keys, tables
from .real_ids import RealIds

_UNSEEN = (
    "the ACLs and owners of what is inside a data folder, and folders or containers made by hand",
    "members of groups that the stack doesn't create",
    "roles that someone is only eligible for, roles in Entra, and delegations by Azure Lighthouse",
    "whoever can already sign in as an identity, and links from `lakezone share`",
)


def verify_tasks(planned: PlannedStack, azure: AzureReader) -> Iterator[CheckTask]:
    graph, ids = planned.plan.graph, RealIds(planned, azure)
    yield from folders.tasks(graph, ids, azure)
    yield from copies.tasks(graph, azure)
    yield from groups.tasks(planned.plan, ids, azure)
    yield from roles.tasks(graph, ids, azure)
    yield from secret_keys.tasks(graph, azure)
    yield from firewalls.tasks(graph, azure)
    yield from endpoints.tasks(graph, azure)
    yield from factories.endpoint_tasks(graph, azure)
    for checks in feature_live_checks():
        yield from checks.verify(planned, azure)
    yield from factories.trigger_tasks(graph, azure)
    yield from tables.tasks(graph, azure)
    yield from alerts.tasks(graph, azure)


def unseen_by_verify() -> list[str]:
    """Returns the access that `verify` can't see."""
    return [*_UNSEEN, *(phrase for checks in feature_live_checks() for phrase in checks.unseen)]
