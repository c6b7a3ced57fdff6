"""Rules about what flows from one dataset to the next."""

from collections.abc import Iterator

from lakezone.analysis.access.caveats import network_caveat
from lakezone.analysis.access.decide import decide_directly
from lakezone.analysis.access.model import AccessModel
from lakezone.core.facts import PERSONAL_COLUMNS_RULE, DatasetFacts, InputFacts, OutputColumnFacts, OwnerFacts
from lakezone.core.layers import TOP_FOLDER, Layer
from lakezone.core.privacy_facts import ListUseFacts
from lakezone.plan.resource import Resource

from .own_controls import INFORMATION_FLOW, LEAST_PRIVILEGE
from .rule import Violation, stack_rule


@stack_rule(
    "personal-data",
    OwnerFacts.KIND,
    reason="Personal data in a general folder is open to everyone who reads general data.",
    fix="Set `class: sensitive` on the dataset.",
    own_controls=INFORMATION_FLOW,
)
def personal_data(access: AccessModel) -> Iterator[Violation]:
    """No general dataset has a contract that labels a column as personal."""
    for resource, owner in access.graph.all_facts(OwnerFacts):
        for dataset in owner.validated_datasets:
            if dataset.data_class == "general" and dataset.personal:
                message = f"it is general, and its contract marks {', '.join(dataset.personal)} as personal"
                yield _dataset_violation(resource, owner, dataset, message, "class")


@stack_rule(
    "product-inputs",
    OwnerFacts.KIND,
    reason="A product's job runs as the product, so it fails on an input that the product may not read or can't reach.",
    fix="Have the input's owner list the product as a reader. For another zone's, join both zones to a hub.",
    own_controls=LEAST_PRIVILEGE,
)
def product_inputs(access: AccessModel) -> Iterator[Violation]:
    """Each product may read its inputs, and can reach them over the network."""
    for resource, owner in access.graph.all_facts(OwnerFacts):
        for dataset in owner.produced_datasets:
            for source in dataset.inputs:
                if message := why_unreadable(access, owner, source, source.layer):
                    yield _dataset_violation(resource, owner, dataset, message, "inputs", source.alias)


def why_unreadable(
    access: AccessModel, reader: OwnerFacts, source: InputFacts | ListUseFacts, layer: Layer
) -> str | None:
    """Says why an owner's job can't read a table, or returns None if it can."""
    identity = access.principals.owner_identities[reader.principal or ""]
    folder = access.data_folders[f"{source.zone}:{layer}/{TOP_FOLDER}/{source.owner}/{source.data_class}"]
    target = access.target_of(folder)
    if folder.owner and folder.owner.retired:
        return f"{source.owner} is retired, so remove the input"
    if not decide_directly(access, identity, "read", target).allowed:
        return f"{identity.name} can't read {folder.label}"
    caveat = network_caveat(access, identity, target)
    return caveat.text if caveat and caveat.blocks else None


@stack_rule(
    "deidentification",
    OwnerFacts.KIND,
    reason="What is made from sensitive data is sensitive, until someone answers for its not being so.",
    fix="Set `class: sensitive`, or add `deidentified: {reason: ..., approved_by: ...}`.",
    own_controls=INFORMATION_FLOW,
)
def deidentification(access: AccessModel) -> Iterator[Violation]:
    """Each general dataset with a sensitive input has a `deidentified` claim, with a reason and an approver."""
    for resource, owner in access.graph.all_facts(OwnerFacts):
        for dataset in owner.produced_datasets:
            sensitive = [source.alias for source in dataset.inputs if source.data_class == "sensitive"]
            if sensitive and dataset.data_class == "general" and not dataset.deidentified:
                message = f"it is general, and is made from sensitive {', '.join(sensitive)}"
                yield _dataset_violation(resource, owner, dataset, message, "class")


@stack_rule(
    PERSONAL_COLUMNS_RULE,
    OwnerFacts.KIND,
    reason="A claim is about a whole dataset, and does not show that anyone saw a personal column reach it.",
    fix="Leave the column out, set `class: sensitive`, or name it under `deidentified.columns` with a reason.",
    own_controls=INFORMATION_FLOW,
)
def personal_columns(access: AccessModel) -> Iterator[Violation]:
    """No general dataset has a column made from personal data, other than by a count, that its claim does not name."""
    owners = access.graph.all_facts(OwnerFacts)
    personal = {
        (owner.dataset_id(dataset), name)
        for _, owner in owners
        for dataset, names in _personal_columns_of(owner)
        for name in names
    }
    for resource, owner in owners:
        for dataset in owner.produced_datasets:
            if dataset.data_class != "general":
                continue
            if dataset.columns is None and any(source.data_class == "sensitive" for source in dataset.inputs):
                message = "it is general, and this plan is from before columns were traced, so plan it again"
                yield _dataset_violation(resource, owner, dataset, message, "sql")
            for column in dataset.unapproved_columns:
                message = f"it is general, and {_why_personal(column, personal)}"
                yield _dataset_violation(resource, owner, dataset, message, "sql")


def _personal_columns_of(owner: OwnerFacts) -> Iterator[tuple[DatasetFacts, list[str]]]:
    """Yields each of an owner's tables, with the columns that are personal to those who read it."""
    for validated in owner.validated_datasets:
        yield validated, validated.personal
    for produced in owner.produced_datasets:
        columns = produced.unapproved_columns if produced.data_class == "general" else produced.columns or []
        yield produced, [column.name for column in columns if column.personal]


def _why_personal(column: OutputColumnFacts, personal: set[tuple[str, str]]) -> str:
    if column.name == "*":
        return "its SQL gives columns that can't be named or traced, so they count as personal"
    sources = [
        f"{source.how} from the personal column {source.column} of {source.dataset}"
        for source in column.sources
        if source.how != "counted" and (source.dataset, source.column) in personal
    ]
    why = f"is {', and '.join(sources)}" if sources else "can't be traced, so it counts as personal"
    return f"its column {column.name} {why}"


def _dataset_violation(
    resource: Resource, owner: OwnerFacts, dataset: DatasetFacts, message: str, *keys: str
) -> Violation:
    return Violation(
        resource, message, owner.dataset_id(dataset), (*owner.config_path, "datasets", dataset.name, *keys)
    )
