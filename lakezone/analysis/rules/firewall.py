"""Defines the rule about who a storage account's firewall lets through."""

from collections.abc import Iterator
from ipaddress import IPv4Network, collapse_addresses

from lakezone.core.facts import AccountFacts
from lakezone.core.problems import KeyPath
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from lakezone.resource_types.storage import ACCOUNT

from .rule import must_be, resource_rule

# All the ranges together may be as wide as one range with this prefix. That leaves room for a large company's own
# addresses, and none for a whole cloud's or carrier's.
_WIDEST_PREFIX = 12
_MOST_ADDRESSES = 2 ** (32 - _WIDEST_PREFIX)


def _allowed_ips_setting(graph: Graph, account: Resource) -> KeyPath | None:
    """Returns the key that lists the ranges: the network's, unless no other account of the zone has the same ones."""
    facts, zone = graph.ancestor_facts(account, AccountFacts), graph.zone_of(account)
    if not facts or not zone:
        return None
    others = (other for other in graph.of(ACCOUNT.kind) if other is not account and graph.zone_of(other) == zone)
    if _allowed_addresses(account) in map(_allowed_addresses, others):
        return ("zones", zone, "network", "allowed_ips")
    return ("zones", zone, "accounts", facts.kind, "allowed_ips")


@resource_rule(
    "account-firewall",
    ACCOUNT.kind,
    reason="A stolen token is of little use from a network that the account refuses.",
    fix="Deny by default, allow only your own addresses and subnets, and with none disable public network access.",
    azure_policies=("34c877ad", "b2982f36"),
    find_setting=_allowed_ips_setting,
)
def account_firewall(account: Resource) -> Iterator[str]:
    """A storage account denies by default, and the ranges that it allows add up to no more than a /12."""
    yield from must_be(account, "networkRuleSet.defaultAction", "Deny")
    addresses = _allowed_addresses(account)
    if not addresses and not account.known_items("networkRuleSet.virtualNetworkRules"):
        yield from must_be(account, "publicNetworkAccess", "Disabled")

    ranges = []
    for address in addresses:
        try:
            ranges.append(IPv4Network(address, strict=False))
        except ValueError:  # also a marker, such as [unknown]
            yield f"it allows {address}, which is no known address or range"
    total = sum(network.num_addresses for network in collapse_addresses(ranges))
    if total > _MOST_ADDRESSES:
        widest = max(ranges, key=lambda network: network.num_addresses)
        listed = str(widest) if len(ranges) == 1 else f"{len(ranges)} ranges, of which {widest} is the widest"
        yield f"it allows {total:,} addresses ({listed}), and the limit is {_MOST_ADDRESSES:,}, a /{_WIDEST_PREFIX}"


def _allowed_addresses(account: Resource) -> list[str]:
    """Returns the ranges in an account's IP rules. A rule or a list that is not known yet is kept as its marker."""
    rules = account.value("networkRuleSet.ipRules", [])
    if not isinstance(rules, list):
        rules = [rules]
    return [str(rule.get("iPAddressOrRange") if isinstance(rule, dict) else rule) for rule in rules]
