import pytest

from lakezone.analysis.diff.checks import run_checks
from tests.support.snapshots import snapshot_of_settings


@pytest.fixture
def judged(example):
    """Makes the edits in turn, and returns what the last one's settings amount to: unsafe ids, and all the words."""

    def judge(*edits):
        *preparations, last = edits
        for prepare in preparations:
            prepare(example)
        base = snapshot_of_settings(example)
        last(example)
        unsafe, told = run_checks(base, snapshot_of_settings(example))
        return [change.id for change in unsafe], "\n".join([*(change.what for change in unsafe), *told])

    return judge
