"""One run of a local lake is enough, even if two jobs each use a list of the other's."""

from dataclasses import replace

from lakezone.processing.local_run import run_jobs
from lakezone.processing.spec import IntegrationSpec
from lakezone.processing.storage.client import StorageClient

from .insurer import ANN, BOB, Insurer


def test_lists_go_first(tmp_path):
    one, other = (Insurer(tmp_path / name).with_erase().deliver(1, ANN, BOB) for name in ("one", "other"))
    one.erase(1, "M-ann")
    other.erase(1, "M-bob")
    specs = [
        IntegrationSpec("clinical", "one", (one.members.dataset, replace(other.erasures.dataset, name="list"))),
        IntegrationSpec("clinical", "other", (other.members.dataset, replace(one.erasures.dataset, name="list"))),
    ]
    lake, events = StorageClient(), []
    lake.keys_folder = tmp_path / "keys"

    run_jobs(specs, lake, lambda event, error: events.append(event["lakezone"]))

    assert (one.members.rows(), other.members.rows()) == ([BOB], [ANN])
    assert events.count("processed") == 4
    assert {"held", "failed"}.isdisjoint(events)
