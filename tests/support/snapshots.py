"""Plans in the form that `diff` compares."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from lakezone.analysis.diff.snapshot import PlanSnapshot
from lakezone.config.recorded_settings import RecordedSettings
from lakezone.planning import plan_project

NOW = datetime(2027, 2, 1, 12, 30, tzinfo=UTC)


def snapshot_of(project):
    """Plans the project's dev stack."""
    return snapshot_of_plan(plan_project(project.root, "dev"))


def snapshot_of_plan(planned, edit=lambda plan: None):
    """`edit` may change a copy of the plan's JSON before it is read."""
    plan = json.loads(json.dumps(planned.to_json()))
    edit(plan)
    return replace(PlanSnapshot.read(plan, "the plan"), read_at=NOW)


def snapshot_of_settings(project):
    """Only the settings of the project's dev stack, which takes no planning."""
    loaded = project.load()
    settings = RecordedSettings.model_validate(json.loads(json.dumps(loaded.settings())))
    return replace(PlanSnapshot.empty("dev"), settings=settings, document=loaded.document)
