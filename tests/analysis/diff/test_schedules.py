"""What `diff` says about a schedule's windows. It is 12:30 on 1 February, so the last one that ran ended at 12:00."""

import pytest

from lakezone.analysis.diff.schedules import changed_windows, long_backlogs
from tests.support.snapshots import snapshot_of_plan

TRIGGER = "sales/integration/crm/copy_crm__orders"


@pytest.fixture
def scheduled(planned_example):
    def snapshot(start="2027-01-01T00:00:00Z", minutes=60, started=True, exists=True):
        def edit(plan):
            (trigger,) = (r for r in plan["resources"] if r["name"] == TRIGGER and r["type"].endswith(":Trigger"))
            trigger["inputs"]["properties"] |= {"startTime": start, "frequency": "Minute", "interval": minutes}
            trigger["inputs"]["started"] = started
            if not exists:
                plan["resources"].remove(trigger)

        return snapshot_of_plan(planned_example, edit)

    return snapshot


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({}, {"minutes": 120, "start": "2027-02-01T12:00:00Z"}, None),
        ({}, {"started": False}, None),
        ({}, {"minutes": 120}, "all since 2027-01-01T00:00:00Z would be copied again"),
        (
            {},
            {"minutes": 120, "start": "2027-02-01T11:00:00Z"},
            "from 2027-02-01T11:00:00Z to 2027-02-01T12:00:00Z would run",
        ),
        ({}, {"start": "2026-12-01T00:00:00Z"}, "may copy files again"),
        ({}, {"start": "2027-02-01T13:00:00Z"}, "from 2027-02-01T12:00:00Z to 2027-02-01T13:00:00Z would never be"),
        ({"started": False}, {"start": "2027-02-01T12:00:00Z"}, "It is paused"),
        ({"start": "2027-06-01T00:00:00Z"}, {"start": "2027-05-01T00:00:00Z"}, None),
        ({"start": "2027-06-01T00:00:00Z"}, {"start": "2027-07-01T00:00:00Z"}, "would never be copied"),
    ],
)
def test_windows_may_change_only_where_the_last_one_ended(scheduled, old, new, words):
    found = [change.what for change in changed_windows(scheduled(**old), scheduled(**new))]

    assert [words in what for what in found] == ([True] if words else [])


def test_a_new_schedule_says_how_many_past_windows_it_runs_and_very_many_are_unsafe(scheduled):
    base = scheduled(exists=False)

    (told,) = long_backlogs(base, scheduled())
    (change,) = long_backlogs(base, scheduled("2017-01-01T00:00:00Z", minutes=15))

    assert "running 756 past windows" in told
    assert change.id == f"backlog:{TRIGGER}:2017-01-01T00:00:00Z" and "353,617" in change.what
    assert list(long_backlogs(scheduled("2017-01-01T00:00:00Z"), scheduled("2017-01-01T00:00:00Z"))) == []
