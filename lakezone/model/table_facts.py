"""Describes each of an integration's tables for `diff`, from the spec that its job is really given."""

from dataclasses import asdict

from lakezone.core.facts import ChangesFacts, TableFacts
from lakezone.processing import spec

from .jobs import JobModel


def table_facts(job: JobModel) -> dict[str, TableFacts]:
    """Returns the facts of each table that the job keeps in enriched, by its dataset's name."""
    job_spec = spec.decode(job.spec) if job.validated else None
    if not isinstance(job_spec, spec.IntegrationSpec):
        return {}
    return {dataset.name: _facts_of(dataset) for dataset in job_spec.datasets}


def _facts_of(dataset: spec.IngestDataset) -> TableFacts:
    changes = dataset.changes
    return TableFacts(
        primary_key=list(dataset.contract.primary_key),
        renames=[(old, column.name) for column in dataset.contract.properties for old in column.renamed_from],
        changes=ChangesFacts.model_validate(asdict(changes)) if changes else None,
        files=list(dataset.files),
        resent=dataset.resent,
        rejected_above=dataset.hold.rejected_above,
        shrinks_by=dataset.hold.shrinks_by,
        holds_off=[name for name, setting in asdict(dataset.hold).items() if setting is False],
        accept=list(dataset.accept),
        discard=list(dataset.discard),
        rebuild=dataset.rebuild,
        plain_numbers=[column.name for column in dataset.contract.properties if column.is_plain_number],
        dates_with_time=[column.name for column in dataset.contract.properties if column.is_declared_as_date],
    )
