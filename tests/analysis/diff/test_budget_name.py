"""A budget's new name in `diff`."""

import pytest

from lakezone.analysis.diff.compare import compare
from tests.support.project import ZONE
from tests.support.snapshots import snapshot_of


@pytest.mark.slow
def test_renaming_a_budget_is_unsafe(project):
    base = snapshot_of(project.set(ZONE, budget=2000))

    (change,) = compare(base, snapshot_of(project.set(ZONE, naming={"budget": "spend-{zone}-{env}"}))).unsafe

    assert change.id.startswith("new-name:sales:budget:") and "becomes spend-sales-dev." in change.what
