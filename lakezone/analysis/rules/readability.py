"""The rule that makes all others fail closed: whatever they can't see into is a finding."""

from collections.abc import Iterator

from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.unreadable import unreadable_resources
from lakezone.plan.resource import MEMBERSHIP_KINDS

from .own_controls import CHANGE_CONTROL
from .rule import Violation, stack_rule

# Resources of these providers can be the lake's own, so each one is excused by its name and never all at once.
_AZURE_PROVIDERS = ("azure-native", "azuread", "azure", "azapi")


@stack_rule(
    "readable-resources",
    reason="A template, a generic resource or another Azure provider could hold what these rules would refuse.",
    fix="Use azure-native's typed resource. Name a group by its resource, or list it under `principals`.",
    own_controls=CHANGE_CONTROL,
)
def readable_resources(access: AccessModel) -> Iterator[Violation]:
    """The stack has no resource, and no membership, that the rules can't see into."""
    for resource in unreadable_resources(access.graph):
        message = f"the rules can't see into a {resource.type}"
        if resource.package in _AZURE_PROVIDERS:
            yield Violation(resource, message)
        else:
            message += f", since they do not know the provider {resource.package}. Review it, and add an exception"
            yield Violation(resource, message, scope=f"{resource.package}/{resource.name}")

    for membership in access.graph.of(*MEMBERSHIP_KINDS):
        groups = access.principals.named_by(membership, "groupObjectId")
        if any(access.principals[key].kind == "unknown" for key in groups):
            yield Violation(membership, "the rules can't tell which group it fills, and it may be one of the lake's")
