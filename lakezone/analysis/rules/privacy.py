"""Rules about general copies, and about the lists of people that are suppressed or erased."""

from collections.abc import Iterator

from lakezone.analysis.access.model import AccessModel
from lakezone.core.facts import DatasetFacts, OwnerFacts
from lakezone.core.privacy_facts import COPIED_COLUMNS_RULE, ListUseFacts
from lakezone.core.problems import KeyPath, closest

from .data_flow import why_unreadable
from .own_controls import INFORMATION_FLOW, LEAST_PRIVILEGE
from .rule import Violation, stack_rule


@stack_rule(
    COPIED_COLUMNS_RULE,
    OwnerFacts.KIND,
    reason="Everyone who reads general data reads a general copy, so its job leaves such a column out.",
    fix="Remove the column from `general_copy.columns`, give it another treatment, or add it to the contract.",
    own_controls=INFORMATION_FLOW,
)
def copied_columns(access: AccessModel) -> Iterator[Violation]:
    """No general copy keeps a personal column as it is, or has a column that is not in the contract."""
    for resource, owner in access.graph.all_facts(OwnerFacts):
        for dataset, copy in owner.general_copies:
            for column in copy.columns:
                if not column.needs_an_exception:
                    continue
                if column.source_kind:
                    message = f"its general copy keeps {column.name}, which the contract marks as personal"
                else:
                    message = f"its general copy has {column.name}, which is not in the contract"
                    if meant := closest(column.name, dict(dataset.columns)):
                        message += f". The contract has {meant}"
                setting = (*owner.config_path, "datasets", dataset.name, "general_copy", "columns", column.name)
                yield Violation(resource, message, f"{owner.dataset_id(dataset)}/{column.name}", setting)


@stack_rule(
    "list-access",
    OwnerFacts.KIND,
    reason="A job that can't read a list of people publishes no new rows, and can't take anyone out.",
    fix="Have the list's owner add this owner to its readers in enriched. For another zone's, join both to a hub.",
    own_controls=LEAST_PRIVILEGE,
)
def list_access(access: AccessModel) -> Iterator[Violation]:
    """Each owner may read the lists under its `suppress` and `erase`, and can reach them over the network."""
    for resource, owner in access.graph.all_facts(OwnerFacts):
        for dataset, keys, use in _list_uses(owner):
            if reason := why_unreadable(access, owner, use, "enriched"):
                message = f"it uses the list {use.dataset_id}, and {reason}"
                setting = (*owner.config_path, "datasets", dataset.name, *keys, "list")
                yield Violation(resource, message, owner.dataset_id(dataset), setting)


def _list_uses(owner: OwnerFacts) -> Iterator[tuple[DatasetFacts, KeyPath, ListUseFacts]]:
    """Yields each use of a list, with its dataset and its keys under that dataset."""
    for table in owner.validated_datasets:
        if table.erase:
            yield table, ("erase",), table.erase.people
    for table, copy in owner.general_copies:
        for index, use in enumerate(copy.suppress):
            yield table, ("general_copy", "suppress", index), use
    for produced in owner.produced_datasets:
        for index, use in enumerate(produced.suppress):
            yield produced, ("suppress", index), use
