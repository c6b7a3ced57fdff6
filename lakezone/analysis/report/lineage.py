"""Follows each column of a product's dataset back to the integrations' columns that it is made from."""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import Any

from lakezone.core.facts import (
    ColumnSourceFacts,
    DatasetFacts,
    DeidentificationFacts,
    OutputColumnFacts,
    OwnerFacts,
    ProducedDatasetFacts,
    ValidatedDatasetFacts,
)
from lakezone.plan.graph import Graph

Row = dict[str, Any]

UNNAMED = "*"  # stands for the output of a query that can't be named
_HOW = ("copied", "computed", "counted")  # from the one that shows the most of a value to the one that shows the least


class ColumnLineage:
    """The columns of every dataset whose columns a plan knows."""

    def __init__(self, graph: Graph) -> None:
        self._datasets: dict[str, DatasetFacts] = {
            owner.dataset_id(dataset): dataset for _, owner in graph.all_facts(OwnerFacts) for dataset in owner.datasets
        }
        self._columns: dict[str, dict[str, Row]] = {}
        for _, owner in graph.all_facts(OwnerFacts):
            for dataset, copy in owner.general_copies:  # at which tracing stops
                self._columns[owner.copy_id(dataset)] = {
                    column.name: {
                        "name": column.name,
                        "type": column.type,
                        "personal": column.passes_on_personal_data,
                        "treatment": column.treatment,
                    }
                    for column in copy.written_columns
                }
        inputs = {
            id_: [source.dataset_id for source in dataset.inputs] if isinstance(dataset, ProducedDatasetFacts) else []
            for id_, dataset in self._datasets.items()
        }
        for id_ in TopologicalSorter(inputs).static_order():
            if (columns := self._describe(self._datasets.get(id_))) is not None:
                self._columns[id_] = {column["name"]: column for column in columns}

    def columns_of(self, dataset_id: str) -> list[Row] | None:
        """Returns a row for each of a dataset's columns, or None if the plan doesn't know them."""
        return list(self._columns[dataset_id].values()) if dataset_id in self._columns else None

    def _describe(self, dataset: DatasetFacts | None) -> list[Row] | None:
        if isinstance(dataset, ValidatedDatasetFacts):
            return [
                {"name": name, "type": type_, "personal": name in dataset.personal} for name, type_ in dataset.columns
            ]
        if isinstance(dataset, ProducedDatasetFacts) and dataset.columns is not None:
            reasons = _approvals(dataset.deidentified, dataset.columns) if dataset.deidentified else {}
            return [self._output(column, reasons.get(column.name)) for column in dataset.columns]
        return None

    def _output(self, column: OutputColumnFacts, approved_because: str | None) -> Row:
        origins: dict[tuple[str, str], Row] = {}
        paths = (origin for source in column.sources for origin in self._origins(source))
        for origin in sorted(paths, key=lambda origin: _HOW.index(origin["how"])):
            origins.setdefault((origin["dataset"], origin["column"]), origin)
        return {
            "name": column.name,
            "personal": column.personal,
            "traced": column.traced and all(self._is_traced(source) for source in column.sources),
            "approved": approved_because,
            "sources": [self._source(source) for source in column.sources],
            "origins": [origins[key] for key in sorted(origins)],
        }

    def _source(self, source: ColumnSourceFacts) -> Row:
        """Describes a column of an input. Its `personal` is None if the plan doesn't know that column."""
        column = self._input_column(source) or {}
        return source.model_dump() | {"personal": column.get("personal"), "approved": column.get("approved")}

    def _origins(self, source: ColumnSourceFacts) -> Iterator[Row]:
        """Yields the integrations' columns behind a column of an input. The step that hides the most gives `how`."""
        if not self._is_produced(source):
            yield self._source(source)
        elif column := self._input_column(source):
            for origin in column["origins"]:
                yield origin | {"how": max(origin["how"], source.how, key=_HOW.index)}

    def _is_traced(self, source: ColumnSourceFacts) -> bool:
        column = self._input_column(source)
        return not self._is_produced(source) or bool(column and column["traced"])

    def _is_produced(self, source: ColumnSourceFacts) -> bool:
        return isinstance(self._datasets.get(source.dataset), ProducedDatasetFacts)

    def _input_column(self, source: ColumnSourceFacts) -> Row | None:
        columns = self._columns.get(source.dataset, {})
        return columns.get(source.column) or columns.get(UNNAMED)


def _approvals(claim: DeidentificationFacts, columns: list[OutputColumnFacts]) -> dict[str, str]:
    """Returns the reason for each approved column. `*` has those of the columns that the plan could not name."""
    named = {column.name for column in columns}
    of_the_rest = "; ".join(f"{name}: {reason}" for name, reason in claim.columns.items() if name not in named)
    return {name: claim.columns.get(name, of_the_rest) for name in claim.approved_among(columns)}
