"""Writes the lines of `plan` and `check` about general copies, lists of people and erasures."""

from collections.abc import Iterator, Sequence

from lakezone.analysis.safe_harbor import BASIS, CopyJudgement
from lakezone.core.facts import OwnerFacts
from lakezone.core.phrases import first_few
from lakezone.core.privacy_facts import CopiedColumnFacts, ListUseFacts
from lakezone.plan.graph import Graph

from .output import count


def privacy_lines(graph: Graph) -> Iterator[str]:
    """Yields a line for each copy, each erasure, and each list that leaves people out of something."""
    for owner in sorted((owner for _, owner in graph.all_facts(OwnerFacts)), key=lambda owner: owner.config_path):
        for table in owner.validated_datasets:
            if copy := table.general_copy:
                yield f"copy: {owner.copy_id(table)} has {', '.join(map(_column, copy.columns))}"
                yield from (f"suppress: {owner.copy_id(table)} leaves out {_people(use)}" for use in copy.suppress)
            if erasure := table.erase:
                line = f"erase: {owner.dataset_id(table)} erases {_people(erasure.people)}"
                if erasure.products:
                    line += f". Within {count(erasure.within_hours, 'hour')} they leave {first_few(erasure.products)}"
                yield line
        for dataset in owner.produced_datasets:
            for use in dataset.suppress:
                inputs = f"from its {'inputs' if len(use.inputs) > 1 else 'input'} {', '.join(use.inputs)}"
                yield f"suppress: {owner.dataset_id(dataset)} leaves out {_people(use)}, {inputs}"


def judgement_lines(judgements: Sequence[CopyJudgement]) -> Iterator[str]:
    for judgement in judgements:
        yield f"copy: {judgement.id} {judgement.claim}"
        yield from (f"  why: {reason}" for reason in judgement.reasons)
    if judgements:
        yield f"note: {BASIS}"


def _column(column: CopiedColumnFacts) -> str:
    return f"{column.name} ({'withheld: see `lakezone check`' if column.is_withheld else column.treatment})"


def _people(use: ListUseFacts) -> str:
    return f"the people on {use.dataset_id}, by {use.key}"
