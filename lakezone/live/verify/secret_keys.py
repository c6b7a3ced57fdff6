"""Checks that each pseudonym and erasure key is in its vault as lakezone made it. No key's value is read."""

from collections.abc import Iterator
from functools import partial

from lakezone.azure.secret_keys import fault_of, recovery_advice
from lakezone.core.resource_id import ResourceId
from lakezone.live.azure_reader import AzureReader
from lakezone.live.results import CheckResult, CheckTask, ok, problem
from lakezone.plan.graph import Graph
from lakezone.resource_types.key_vault import SECRET_KEY_KIND


def tasks(graph: Graph, azure: AzureReader) -> Iterator[CheckTask]:
    for id_ in graph.azure_ids(SECRET_KEY_KIND):
        yield CheckTask("keys", id_.name, partial(_check, id_, azure))


def _check(id_: ResourceId, azure: AzureReader) -> Iterator[CheckResult]:
    secret = azure.find(id_)
    if not (fault := fault_of(secret)):
        yield ok(f"the key {id_.name} is in its vault")
    elif secret:
        yield problem(f"the key {id_.name} {fault}", "see 'If a key is lost' in docs/keys.md")
    else:
        yield problem(f"the key {id_.name} {fault}", f"if it is new, pulumi up. Otherwise, {recovery_advice(id_)}")
