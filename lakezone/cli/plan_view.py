"""Prints a plan as a short summary and a tree of folders."""

from collections import defaultdict
from typing import get_args

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from lakezone.analysis.extension import feature_analyses
from lakezone.core.facts import AclEntryFacts, FolderFacts, FoldersFacts, OwnerFacts
from lakezone.core.layers import Layer
from lakezone.plan.records import Plan
from lakezone.plan.resource import MEMBERSHIP_KINDS, Resource
from lakezone.resource_types import resource_types
from lakezone.resource_types.storage import ACCOUNT, IMMUTABILITY_POLICY

from .output import count, print_lines
from .privacy_view import privacy_lines

_LAYERS = get_args(Layer)
_RETENTION_IN_TABLES = (
    "In a table, delete_after_days counts from each row's delivery. So in a table with a primary key, a key that has "
    "not been delivered again within that time leaves the table, even if the source still has it. The current "
    "snapshot of master data is never deleted, and nor are the rows of a list of people."
)


def show_plan(plan: Plan) -> None:
    # Text from the config is never read as markup.
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a file or a pipe gets whole lines

    resource_count = sum(resource.id is not None for resource in plan.resources)
    console.print(f"Stack {plan.stack}: {resource_count} resources, {len(plan.folders)} folders", style="bold")
    console.print(_counts(plan))
    for tree in _zone_trees(plan):
        console.print()
        console.print(tree)

    feature_notes = [note for analysis in feature_analyses() for note in analysis.plan_notes(plan.graph)]
    console.print()
    console.print(" ".join(["Deployers can read and write every folder.", *feature_notes]))
    owners = (owner for _, owner in plan.graph.all_facts(OwnerFacts) if owner.kind == "integration")
    if any(tables.delete_after_days for owner in owners for tables in owner.table_folders):
        console.print(_RETENTION_IN_TABLES, soft_wrap=True)
    if lines := list(privacy_lines(plan.graph)):
        print_lines(lines)
    for note in plan.notes:
        console.print(f"note: {note}", soft_wrap=True)
    for warning in plan.warnings:
        console.print(f"warning: {warning}", style="yellow", soft_wrap=True)


def _counts(plan: Plan) -> str:
    """Counts the main kinds of resource, as in `3 groups, 12 memberships`."""
    kinds_by_noun = {record.counted_as: (kind,) for kind, record in resource_types().items() if record.counted_as}
    counted = {**kinds_by_noun, "group": ("azuread:Group",), "membership": MEMBERSHIP_KINDS}
    numbers = {noun: len(plan.graph.of(*kinds)) for noun, kinds in counted.items()}
    return ", ".join(count(number, noun) for noun, number in numbers.items() if number)


def _zone_trees(plan: Plan) -> list[Tree]:
    """Returns a tree for each zone, of its accounts, their containers, and the data folders in those."""
    graph = plan.graph
    accounts = {account.value("accountName"): account for account in graph.of(ACCOUNT.kind)}
    members = _member_names(plan)
    write_once = {urn for policy in graph.of(IMMUTABILITY_POLICY.kind) for urn in policy.depends_on}

    nodes: dict[tuple[str, ...], Tree] = {}  # by the path from the zone down
    for resource, facts in sorted(graph.all_facts(FoldersFacts), key=lambda pair: _tree_order(pair[1])):
        zone, account, container = facts.zone, facts.account, facts.container
        if (zone,) not in nodes:
            nodes[zone,] = Tree(Text(f"zone {zone} ({accounts[account].value('location')})", "bold"))
        if (zone, account) not in nodes:
            nodes[zone, account] = nodes[zone,].add(
                Text.assemble(account, (_account_summary(accounts[account]), "dim"))
            )
        if (zone, account, container) not in nodes:
            nodes[zone, account, container] = nodes[zone, account].add(Text(container, "cyan"))

        for folder in facts.folders:
            if folder.data_class:
                remarks = _remarks(facts.layer, folder, graph.owner_of(resource), resource.urn in write_once)
                details = _access_summary(folder.acl, members, zone) + remarks
                nodes[zone, account, container].add(Text.assemble(folder.path, (details, "dim")))
    return [tree for key, tree in nodes.items() if len(key) == 1]


def _remarks(layer: Layer, folder: FolderFacts, owner: OwnerFacts | None, is_write_once: bool) -> str:
    """Returns the notes in parentheses that follow one of an owner's data folders."""
    remarks = []
    if owner and owner.retired:
        remarks.append("retired")
    if is_write_once:
        remarks.append("write-once")
    tables = owner and owner.tables_in(layer, folder.data_class)
    if tables and tables.delete_after_days:
        remarks.append(f"its job deletes rows and files after {count(tables.delete_after_days, 'day')}")
    elif owner and (days := owner.write_once_expiry.get(layer)):
        remarks.append(f"its job deletes files after {count(days, 'day')}")
    elif folder.keep:
        remarks.append("old files are deleted")
    if owner and (lists := owner.lists_in(layer, folder.data_class)):
        remarks.append(f"lists of people, whose rows never expire: {', '.join(lists)}")
    return "".join(f"  ({remark})" for remark in remarks)


def _member_names(plan: Plan) -> defaultdict[str, list[str]]:
    """Returns the names of each group's direct members, by the group's object id."""
    names = {principal.object_id: name for name, principal in plan.principals.items()}
    for record in resource_types().values():
        if not record.has_identity:
            continue
        for resource in plan.graph.of(record.kind):
            if object_id := plan.outputs[resource.urn].get("identity", {}).get("principalId"):
                names[object_id] = f"{record.title} {resource.name}"
    members: defaultdict[str, list[str]] = defaultdict(list)
    for group, member in plan.memberships:
        members[group].append(names.get(member, member))
    return members


def _tree_order(facts: FoldersFacts) -> tuple[str, int, str, str]:
    return facts.zone, _LAYERS.index(facts.layer), facts.container, facts.owner or ""


def _account_summary(account: Resource) -> str:
    rules = len(account.known_items("networkRuleSet.ipRules")) + len(
        account.known_items("networkRuleSet.virtualNetworkRules")
    )
    network = count(rules, "firewall rule") if rules else "private"
    return f"  {account.value('sku.name')}, {network}"


def _access_summary(acl: list[AclEntryFacts], members: dict[str, list[str]], zone: str) -> str:
    """Says who writes and who reads a folder. An owner in the folder's own zone is named without the zone."""
    text = ""
    for verb, permissions in (("write", "rwx"), ("read", "r-x")):
        groups = [entry.id for entry in acl if entry.id and entry.permissions == permissions]
        if who := sorted({name.replace(f":{zone}/", ":") for group in groups for name in members[group]}):
            text += f"  {verb}: {', '.join(who)}"
    return text
