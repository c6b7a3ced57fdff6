"""Datasets: where each one comes from, and the claims that one holds no personal data."""

from collections import defaultdict
from typing import Any

from lakezone.analysis.extension import feature_analyses
from lakezone.core.facts import (
    DatasetFacts,
    IngestionFacts,
    OwnerFacts,
    ProducedDatasetFacts,
    SourceFacts,
    ValidatedDatasetFacts,
)
from lakezone.core.privacy_facts import GeneralCopyFacts, ListUseFacts
from lakezone.core.reachability import reachable
from lakezone.plan.graph import Graph

from .lineage import ColumnLineage

Row = dict[str, Any]


def sources_by_owner(graph: Graph) -> dict[str | None, list[SourceFacts]]:
    """Returns the ways in of each integration, by the URN of its component."""
    found: defaultdict[str | None, list[SourceFacts]] = defaultdict(list)
    for analysis in feature_analyses():
        for resource, source in analysis.sources(graph):
            owner = graph.ancestor(resource, OwnerFacts.KIND)
            found[owner and owner.urn].append(source)
    for resource, ingestion in graph.all_facts(IngestionFacts):
        if ingestion.source:
            found[resource.parent].append(ingestion.source)
        if ingestion.inbox:
            found[resource.parent].append(SourceFacts(type="inbox"))
    return dict(found)


def datasets(graph: Graph) -> list[Row]:
    """Returns a row for each dataset and each general copy.

    An integration that declares none has one row, with no name, for whatever lands in its folders.
    """
    sources = sources_by_owner(graph)
    rows: list[Row] = []
    for resource, owner in graph.all_facts(OwnerFacts):
        if owner.kind == "integration" and not owner.retired:
            rows += [_arriving(owner, dataset, sources.get(resource.urn, [])) for dataset in owner.datasets or [None]]
        rows += [_copy(owner, dataset, copy) for dataset, copy in owner.general_copies]
        rows += [_produced(owner, dataset) for dataset in owner.produced_datasets]
    rows += _retired_inputs(graph, {row["id"] for row in rows})

    inputs = {row["id"]: row["inputs"] for row in rows}
    lineage = ColumnLineage(graph)
    for row in rows:
        row["columns"] = lineage.columns_of(row["id"])
        row["origins"] = sorted(id_ for id_ in reachable(row["id"], inputs) if not inputs.get(id_))
    return sorted(rows, key=lambda row: row["id"])


def deidentifications(rows: list[Row]) -> list[Row]:
    classes = {row["id"]: row["class"] for row in rows}
    return [
        {
            "dataset": row["id"],
            "sensitive_inputs": [id_ for id_ in row["inputs"] if classes.get(id_) == "sensitive"],
            **row["deidentified"],
        }
        for row in rows
        if row.get("deidentified")
    ]


def _common(owner: OwnerFacts, dataset: DatasetFacts | None) -> Row:
    return {
        "id": owner.dataset_id(dataset) if dataset else f"{owner.zone}/{owner.owner}",
        "zone": owner.zone,
        "owner": owner.owner,
        "name": dataset and dataset.name,
        "class": dataset and dataset.data_class,
        "retired": False,
    }


def _arriving(owner: OwnerFacts, dataset: DatasetFacts | None, sources: list[SourceFacts]) -> Row:
    has_contract = isinstance(dataset, ValidatedDatasetFacts)
    return _common(owner, dataset) | {
        "inputs": [],
        "sources": [source.model_dump() for source in sources],
        "contract": has_contract,
        "personal": dataset.personal if has_contract else [],
        "erase": _list_use(dataset.erase.people) if has_contract and dataset.erase else None,
    }


def _copy(owner: OwnerFacts, dataset: DatasetFacts, copy: GeneralCopyFacts) -> Row:
    return _common(owner, dataset) | {
        "id": owner.copy_id(dataset),
        "class": "general",
        "inputs": [],
        "copy_of": owner.dataset_id(dataset),
        "suppress": [_list_use(use) for use in copy.suppress],
    }


def _list_use(use: ListUseFacts) -> Row:
    return {"list": use.dataset_id, "key": use.key, "inputs": use.inputs}


def _produced(owner: OwnerFacts, dataset: ProducedDatasetFacts) -> Row:
    return _common(owner, dataset) | {
        "inputs": sorted({source.dataset_id for source in dataset.inputs}),
        "engine": "spark" if dataset.spark else "duckdb",
        "warehouse": dataset.warehouse,
        "deidentified": dataset.deidentified and dataset.deidentified.model_dump(),
        "suppress": [_list_use(use) for use in dataset.suppress],
    }


def _retired_inputs(graph: Graph, listed: set[str]) -> list[Row]:
    """Returns rows for the inputs that products still name, although their retired owners list no datasets."""
    produced = (dataset for _, owner in graph.all_facts(OwnerFacts) for dataset in owner.produced_datasets)
    inputs = {source.dataset_id: source for dataset in produced for source in dataset.inputs}
    return [
        {"id": id_, "name": source.dataset, "retired": True, "inputs": []}
        | source.model_dump(include={"zone", "owner", "data_class", "layer"})
        for id_, source in inputs.items()
        if id_ not in listed
    ]
