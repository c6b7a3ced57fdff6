"""Changes to the SQL and the columns of a product's dataset."""

from collections.abc import Iterator

from lakezone.core.facts import OutputColumnFacts, OwnerFacts, ProducedDatasetFacts

from .settings.words import listed
from .snapshot import PlanSnapshot
from .unsafe_change import UnsafeChange


def produced_datasets(snapshot: PlanSnapshot) -> dict[str, ProducedDatasetFacts]:
    """Returns each product's datasets, by zone/owner/dataset."""
    owners = (owner for _, owner in snapshot.graph.all_facts(OwnerFacts))
    return {owner.dataset_id(dataset): dataset for owner in owners for dataset in owner.produced_datasets}


def has_other_sql(old: ProducedDatasetFacts, new: ProducedDatasetFacts) -> bool:
    """Whether the SQL differs in more than comments and layout. An older plan knows only its text."""
    return old.sql != new.sql and (old.query is None or old.query != new.query)


def changed_results(base: PlanSnapshot, head: PlanSnapshot) -> Iterator[UnsafeChange | str]:
    """Tells of new SQL and of what it does to the columns. A column that goes is unsafe, since readers name it."""
    before = produced_datasets(base)
    for name, new in produced_datasets(head).items():
        if not (old := before.get(name)):
            if new.columns:
                yield f"Dataset {name} has the columns {listed(map(_with_sources, new.columns))}."
            continue
        sentences = columns_in_words(old, new)
        if has_other_sql(old, new):
            yield " ".join([f"Dataset {name} has new SQL, whose result replaces its table.", *sentences])
        elif sentences:
            yield " ".join([f"Dataset {name} follows its inputs.", *sentences])
        for column in _lost_columns(old, new):
            what = f"Dataset {name} loses the column {column}, so whatever reads that column fails."
            instead = "Keep it until its readers have moved on, then accept this."
            yield UnsafeChange(f"column-removed:{name}:{column}", what, instead, zone=name.partition("/")[0])


def columns_in_words(old: ProducedDatasetFacts, new: ProducedDatasetFacts) -> list[str]:
    """Returns sentences on the columns that are new, and on those that are now made from others."""
    if old.columns is None or new.columns is None:
        return []
    before = {column.name.casefold(): column for column in old.columns}
    added = [column for column in new.columns if column.name.casefold() not in before]
    remade = [
        column for column in new.columns if _sources(before.get(column.name.casefold(), column)) != _sources(column)
    ]
    changed = {"New columns": added, "Now made otherwise": remade}
    return [f"{title}: {listed(map(_with_sources, columns))}." for title, columns in changed.items() if columns]


def _lost_columns(old: ProducedDatasetFacts, new: ProducedDatasetFacts) -> list[str]:
    names = {column.name.casefold() for column in new.columns or ()}
    return [column.name for column in old.columns or () if column.name.casefold() not in {*names, "*"}]


def _sources(column: OutputColumnFacts) -> list[str]:
    sources = sorted({f"{source.dataset}.{source.column}" for source in column.sources})
    if column.personal:
        sources.append("personal")
    return sources if column.traced else [*sources, "not traced"]


def _with_sources(column: OutputColumnFacts) -> str:
    sources = _sources(column)
    return f"{column.name} ({listed(sources)})" if sources else column.name
