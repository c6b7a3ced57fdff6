"""Data folders, who reaches each one, and the containers that are write-once."""

from typing import Any, get_args

from lakezone.analysis.access.acl import Acl
from lakezone.analysis.access.caveats import network_warning
from lakezone.analysis.access.decide import ANYONE, who_can
from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.model import AccessModel, Target
from lakezone.analysis.access.roles import Operation
from lakezone.analysis.lifecycle import Retention
from lakezone.core.layers import Layer
from lakezone.resource_types.storage import IMMUTABILITY_POLICY

_LAYERS = get_args(Layer)


def data_folders(access: AccessModel) -> list[dict[str, Any]]:
    folders, retention = access.data_folders.values(), Retention(access.graph)
    in_order = sorted(folders, key=lambda folder: (folder.zone, _LAYERS.index(folder.layer), folder.path))
    return [_folder(access, folder, retention) for folder in in_order]


def principals(access: AccessModel, folders: list[dict[str, Any]]) -> list[dict[str, str]]:
    """Returns everyone whom a reader can ask about, including those who reach no folder."""
    kinds = {grant["principal"]: grant["kind"] for folder in folders for grant in folder["read"] + folder["write"]}
    kinds |= {who.name: who.kind for who in access.principals.everyone()}
    return [{"name": name, "kind": "anyone" if name == ANYONE.name else kinds[name]} for name in sorted(kinds)]


def write_once_policies(access: AccessModel) -> list[dict[str, Any]]:
    """Returns a row for each immutability policy, including those that the user's own code adds."""
    return [
        {
            "zone": access.graph.zone_of(policy),
            "account": policy.value("accountName"),
            "container": policy.value("containerName"),
            "days": policy.value("immutabilityPeriodSinceCreationInDays"),
        }
        for policy in access.graph.of(IMMUTABILITY_POLICY.kind)
    ]


def allowed_principals(access: AccessModel, operation: Operation, target: Target) -> list[dict[str, Any]]:
    """Returns the answer of `who-can` as plain data."""
    return [
        {
            "principal": who.name,
            "kind": who.kind,
            "by": decision.by,
            "reason": decision.reason,
            "network": network_warning(access, who, target),
        }
        for who, decision in who_can(access, operation, target)
    ]


def _folder(access: AccessModel, folder: ManagedFolder, retention: Retention) -> dict[str, Any]:
    target = access.target_of(folder)
    return {
        "label": folder.label,
        "zone": folder.zone,
        "layer": folder.layer,
        "account": folder.account_name,
        "container": folder.container_name,
        "path": folder.path,
        "class": folder.data_class,
        "owner": folder.owner and folder.owner.owner,
        "owner_kind": folder.owner and folder.owner.kind,
        "datasets": folder.dataset_names,
        "lists": folder.owner.lists_in(folder.layer, folder.data_class) if folder.owner else [],
        "write_once_days": folder.write_once_days,
        "holds_tables": folder.tables is not None,
        "delete_after_days": retention.days_in(folder),
        "acl": _acl_with_names(access, folder.access),
        "read": allowed_principals(access, "read", target),
        "write": allowed_principals(access, "write", target),
    }


def _acl_with_names(access: AccessModel, acl: Acl) -> list[str]:
    """Writes each entry with a name in place of an id, since a plan has only stand-ins for the ids of new groups."""
    return [
        f"{entry.type}:{access.principals[entry.who].name if entry.who else ''}:{entry.permissions}" for entry in acl
    ]
