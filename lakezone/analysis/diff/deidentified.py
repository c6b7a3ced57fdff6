"""Finds the claims of de-identification that a change adds or affects.

Such a claim says that a general dataset holds no personal data, although it is made from sensitive ones.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from lakezone.core.facts import ProducedDatasetFacts
from lakezone.core.layers import DATA_CLASSES
from lakezone.core.naming import digest
from lakezone.core.reachability import reachable

from .products import columns_in_words, has_other_sql, produced_datasets
from .snapshot import PlanSnapshot
from .unsafe_change import UnsafeChange

Produced = dict[str, ProducedDatasetFacts]  # by zone/owner/dataset

_SENSITIVE = ("sensitive",)


@dataclass(frozen=True)
class ChangedClaim:
    """A claim that a reviewer should read. `change` is `new`, or says what changed, as in `new SQL and inputs`."""

    dataset: str
    change: str
    reason: str
    approved_by: str

    def __str__(self) -> str:
        return f"{self.dataset} ({self.change}): {self.reason}. Approved by {self.approved_by}"


def changed_claims(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[ChangedClaim]:
    """Yields each claim that is new, and each whose dataset is now made differently."""
    before, after = produced_datasets(base), produced_datasets(head)
    for name, new in after.items():
        if not new.deidentified:
            continue
        reason, approved_by = new.deidentified.reason, new.deidentified.approved_by
        if name not in before or not before[name].deidentified:
            yield ChangedClaim(name, "new", reason, approved_by)
            continue
        parts = ["claim"] if before[name].deidentified != new.deidentified else []
        parts += _made_differently(name, before, after, behind=DATA_CLASSES)
        parts += ["class"] if before[name].data_class != new.data_class else []
        if parts:
            yield ChangedClaim(name, f"new {' and '.join(parts)}", reason, approved_by)


def unapproved_changes(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds a general dataset whose claim was approved for other SQL or columns, or that lets more personal data out.

    The id stands for the SQL and the columns, so accepting it accepts no later edit of either.
    """
    before, after = produced_datasets(base), produced_datasets(head)
    for name, new in after.items():
        if not new.deidentified or new.data_class != "general" or not base.graph.by_urn:
            continue
        old_claim = before[name].deidentified if name in before else None
        sentences = []
        if old_claim and (parts := _made_differently(name, before, after)):
            sentences.append(f"Dataset {name} has new {' and '.join(parts)} under a claim that was approved before.")
            sentences += columns_in_words(before[name], new)
        if released := sorted(new.deidentified.columns.keys() - (old_claim.columns.keys() if old_claim else set())):
            reasons = ", ".join(f"{column} ({new.deidentified.columns[column]})" for column in released)
            sentences.append(f"The claim of {name} lets columns made from personal data into general: {reasons}.")
        if sentences:
            instead = f"Have {new.deidentified.approved_by} approve this SQL and these columns, then accept this."
            id_ = f"deidentified:{name}:{_fingerprint(name, after)}"
            yield UnsafeChange(id_, " ".join(sentences), instead, zone=name.partition("/")[0])


def changed_without_a_claim(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange]:
    """Finds new SQL or columns in a general dataset that is made from sensitive ones under an exception."""
    before, after = produced_datasets(base), produced_datasets(head)
    for name, new in after.items():
        is_made_from_sensitive = any(source.data_class == "sensitive" for source in new.inputs)
        if new.deidentified or new.data_class != "general" or not is_made_from_sensitive or name not in before:
            continue
        if parts := _made_differently(name, before, after):
            what = f"Dataset {name} is general, has a sensitive input and no claim, and has new {' and '.join(parts)}."
            instead = "Give it a `deidentified` claim. Or have whoever granted its exception approve, then accept this."
            yield UnsafeChange(f"deidentified:{name}:{_fingerprint(name, after)}", what, instead, name.split("/")[0])


def _made_differently(name: str, before: Produced, after: Produced, behind: Collection[str] = _SENSITIVE) -> list[str]:
    """Names what differs in how a dataset is made. The products of some classes that it reads are a part of that."""
    old, new = before[name], after[name]
    parts = _differences(old, new)
    for upstream in _products_behind(name, after, behind):
        if upstream in before:
            parts += [f"{part} in its input {upstream}" for part in _differences(before[upstream], after[upstream])]
    return parts


def _differences(old: ProducedDatasetFacts, new: ProducedDatasetFacts) -> list[str]:
    is_new_sql = has_other_sql(old, new)
    differs = {
        "SQL": is_new_sql,
        "inputs": old.inputs != new.inputs,
        "columns": not is_new_sql and old.columns is not None and _lineage(old) != _lineage(new),
    }
    return [part for part, is_different in differs.items() if is_different]


def _products_behind(name: str, produced: Produced, classes: Collection[str]) -> list[str]:
    inputs = {
        dataset_id: [
            source.dataset_id
            for source in dataset.inputs
            if source.layer == "curated" and source.data_class in classes and source.dataset_id in produced
        ]
        for dataset_id, dataset in produced.items()
    }
    return sorted(reachable(name, inputs))


def _lineage(dataset: ProducedDatasetFacts) -> list[str]:
    return [column.model_dump_json(include={"name", "sources", "traced"}) for column in dataset.columns or ()]


def _fingerprint(name: str, produced: Produced) -> str:
    claim = produced[name].deidentified
    parts = sorted(claim.columns) if claim else []
    for dataset in (produced[dataset_id] for dataset_id in (name, *_products_behind(name, produced, _SENSITIVE))):
        inputs = (f"{source.alias}={source.dataset_id}" for source in dataset.inputs)
        parts += [dataset.query or dataset.sql, *inputs, *_lineage(dataset)]
    return digest(*parts)
