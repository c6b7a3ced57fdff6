"""Runs all the jobs of a stack on a lake on this machine, in an order in which one run is enough."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from .context import RunContext
from .engines.spark import submit_locally
from .job import Step, job_steps, run_steps
from .job_log import DatasetLog, EventHandler
from .local_lake import LocalLake
from .secret_keys import read_local_key
from .spec import IntegrationSpec, Spec


def run_jobs(
    specs: list[Spec],
    lake: LocalLake,
    handle: EventHandler,
    on_start: Callable[[Spec], None] = lambda spec: None,
) -> None:
    """Each of the specs must come after those that make its inputs."""
    read_key = partial(read_local_key, lake.keys_folder)
    for spec, steps in _lists_first(specs):
        on_start(spec)
        log = DatasetLog(spec.zone, spec.owner, "", handle)
        run_steps(steps, RunContext(lake, log, submit_locally, read_key=read_key))


def _lists_first(specs: list[Spec]) -> Iterator[tuple[Spec, list[Step]]]:
    """Takes the work on each list of people out of its job, since two jobs may each have a list that the other uses."""
    remaining = [job_steps(spec) for spec in specs]
    for index, spec in enumerate(specs):
        for dataset in spec.datasets if isinstance(spec, IntegrationSpec) else ():
            if dataset.list_keys:
                steps = remaining[index]
                ingestion = next(step for step in steps if step[0] == dataset.name)
                opening = list(takewhile(lambda step: not step[0], steps))
                remaining[index] = [step for step in steps[len(opening) :] if step is not ingestion]
                yield spec, [*opening, ingestion]
    yield from zip(specs, remaining, strict=True)
