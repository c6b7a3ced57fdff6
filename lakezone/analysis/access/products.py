"""A product passes its sensitive inputs on to its own readers, and to the products that read it in turn."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lakezone.core.facts import ColumnSourceFacts, InputFacts, OutputColumnFacts, OwnerFacts, ProducedDatasetFacts
from lakezone.core.layers import TOP_FOLDER

from .folders import ManagedFolder
from .roles import Operation
from .routes import AccessRoute, FolderLink


@dataclass(frozen=True)
class _Output:
    """A product's dataset, with its id and its folder."""

    id: str
    dataset: ProducedDatasetFacts
    folder: ManagedFolder


class ThroughProducts(AccessRoute):
    """Whoever reads a dataset that is made from a sensitive one reads that data, unless it is de-identified.

    A general copy counts as such a dataset if an exception lets it keep a personal column.
    """

    id, title, phrase = "product", "Product", "through a product that passes it on"

    def linked_folders(self, operation: Operation, folder: ManagedFolder) -> Iterator[FolderLink]:
        if operation != "read" or folder.data_class != "sensitive":
            return
        origins = sorted(
            {source.dataset_id for source in self._inputs_in.get(folder.label, ()) if folder.is_about(source.dataset)}
        )
        made_from = self._reached_from(origins)
        columns = self._columns_carrying(origins, made_from)
        for output, _ in made_from.values():
            hops, earlier = [], output.id
            while earlier in made_from:
                hops.insert(0, _describe(made_from[earlier][0], columns[earlier]))
                earlier = made_from[earlier][1]
            reason = f"{earlier} is passed on to {', and from there to '.join(hops)}"
            yield FolderLink(output.folder.for_dataset(output.dataset.name), reason)

    def _reached_from(self, origins: list[str]) -> dict[str, tuple[_Output, str]]:
        """Returns each dataset that the data reaches, nearest first, with the id of the input that brings it there."""
        reached: dict[str, tuple[_Output, str]] = {}
        waiting = deque(origins)
        while waiting:
            input_id = waiting.popleft()
            for output in self._outputs_of.get(input_id, ()):
                if output.id not in reached and output.id not in origins:
                    reached[output.id] = output, input_id
                    waiting.append(output.id)
        return reached

    def _columns_carrying(self, origins: list[str], reached: dict[str, tuple[_Output, str]]) -> dict[str, set[str]]:
        """Returns the columns of each reached dataset that are made from those of the origins, or may be."""
        carrying: dict[str, set[str]] = {id_: set() for id_ in reached}

        def carries(column: OutputColumnFacts) -> bool:
            return not column.traced or any(
                source.dataset in origins or source.column in carrying.get(source.dataset, ())
                for source in column.sources
            )

        waiting = deque(output for output, _ in reached.values())
        while waiting:
            output = waiting.popleft()
            found = {column.name for column in output.dataset.columns or () if carries(column)}
            if found != carrying[output.id]:
                carrying[output.id] = found
                waiting += (later for later in self._outputs_of.get(output.id, ()) if later.id in reached)
        return carrying

    @cached_property
    def _passing_on(self) -> list[_Output]:
        owners = [owner for _, owner in self.access.graph.all_facts(OwnerFacts)]
        copies = [
            _Output(owner.copy_id(copy), copy, folder)
            for owner in owners
            for copy in _copies_with_personal_data(owner)
            if (folder := self.access.data_folders.get(_label(owner.zone, "enriched", owner.owner, "general")))
        ]
        return copies + [
            _Output(owner.dataset_id(dataset), dataset, folder)
            for owner in owners
            for dataset in owner.produced_datasets
            if not _is_deidentified(dataset)
            and (folder := self.access.data_folders.get(_label(owner.zone, "curated", owner.owner, dataset.data_class)))
        ]

    @cached_property
    def _outputs_of(self) -> dict[str, list[_Output]]:
        """The datasets that pass an input on, by that input's id."""
        outputs: defaultdict[str, list[_Output]] = defaultdict(list)
        for output in self._passing_on:
            for source in output.dataset.inputs:
                outputs[source.dataset_id].append(output)
        return outputs

    @cached_property
    def _inputs_in(self) -> dict[str, list[InputFacts]]:
        """The inputs that are passed on, by the label of their folder."""
        inputs: defaultdict[str, list[InputFacts]] = defaultdict(list)
        for output in self._passing_on:
            for source in output.dataset.inputs:
                inputs[_label(source.zone, source.layer, source.owner, source.data_class)].append(source)
        return inputs


def _label(zone: str, layer: str, owner: str, data_class: str) -> str:
    return f"{zone}:{layer}/{TOP_FOLDER}/{owner}/{data_class}"


def _copies_with_personal_data(owner: OwnerFacts) -> Iterator[ProducedDatasetFacts]:
    """Describes each such general copy as a dataset that is made from its sensitive table."""
    for table, copy in owner.general_copies:
        if not any(column.passes_on_personal_data for column in copy.columns):
            continue
        source = InputFacts(
            alias=table.name,
            zone=owner.zone,
            layer="enriched",
            owner=owner.owner,
            dataset=table.name,
            data_class="sensitive",
        )
        columns = [
            OutputColumnFacts(
                name=column.name,
                sources=[ColumnSourceFacts(dataset=source.dataset_id, column=column.name, how="copied")],
                traced=True,
                personal=column.passes_on_personal_data,
            )
            for column in copy.written_columns
        ]
        yield ProducedDatasetFacts(
            name=table.name,
            data_class="general",
            sql="",
            spark=False,
            warehouse=False,
            inputs=[source],
            columns=columns,
        )


def _is_deidentified(dataset: ProducedDatasetFacts) -> bool:
    """Whether it is general under a claim, and every column is traced to data that is not personal.

    One personal column is enough to pass on all of its inputs, since it says whom the rest of each row is about.
    """
    if dataset.data_class != "general" or not dataset.deidentified or not dataset.columns:
        return False
    return all(column.traced and not column.personal for column in dataset.columns)


def _describe(output: _Output, carrying: set[str]) -> str:
    """Names a dataset and the columns that hold the data, as in `sales/revenue/copy (personal email, amount)`."""
    columns = output.dataset.columns
    if not columns:
        return f"{output.id} (whose columns are not known)"
    shown = [_marked(column) for column in columns if column.name in carrying]
    if shown:
        return f"{output.id} ({', '.join(shown)})"
    return f"{output.id} (in which it decides the rows, and fills no column)"


def _marked(column: OutputColumnFacts) -> str:
    if not column.traced:
        return f"untraced {column.name}"
    return f"personal {column.name}" if column.personal else column.name
