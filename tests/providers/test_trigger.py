"""Data Factory triggers, against a loopback Resource Manager."""

import pytest

from lakezone.azure.errors import ProviderError
from lakezone.providers.trigger import TriggerProvider
from tests.providers.faults import WRITE_FAULTS, first_of_each_write
from tests.providers.inputs import (
    ACCOUNT,
    FACTORY,
)
from tests.support.fake_purview import failure

RUN = {"pipelineReference": {"type": "PipelineReference", "referenceName": "copy"}}
WINDOWS = {
    "type": "TumblingWindowTrigger",
    "pipeline": RUN,
    "frequency": "Hour",
    "interval": 1.0,
    "maxConcurrency": 1.0,
    "startTime": "2026-01-01T00:00:00Z",
}
EVENTS = {
    "type": "BlobEventsTrigger",
    "pipelines": [RUN],
    "scope": ACCOUNT,
    "events": ["Microsoft.Storage.BlobCreated"],
}


def trigger(properties, started=True):
    return {"resourceId": f"{FACTORY}/triggers/t", "properties": properties, "started": started}


def test_an_event_subscription_that_fails_is_asked_for_again(management, configured):
    management.subscriptions_to_fail = 2

    configured(TriggerProvider()).create(trigger(EVENTS))

    assert (management.subscriptions_to_fail, management.triggers()) == (0, {"t": "Started"})


@pytest.mark.parametrize("properties", [WINDOWS, EVENTS], ids=["windows", "events"])
def test_a_trigger_is_started_changed_paused_and_removed_while_it_runs(management, configured, properties):
    provider, props = configured(TriggerProvider()), trigger(properties)
    id_ = provider.create(props).id
    assert management.triggers() == {"t": "Started"}

    provider.update(id_, props, trigger(properties | {"description": "new"}))
    assert management.triggers() == {"t": "Started"}
    assert management.arm.records[id_].inputs["description"] == "new"

    provider.update(id_, props, trigger(properties, started=False))
    assert management.triggers() == {"t": "Stopped"}
    assert provider.read(id_, props).outs["drift"] == ["the trigger is stopped"]

    provider.update(id_, props, props)
    provider.delete(id_, props)
    provider.delete(id_, props)
    assert management.triggers() == {}


def test_new_windows_make_the_trigger_again_and_nothing_else_does(management, configured):
    provider, old = configured(TriggerProvider()), trigger(WINDOWS)
    id_ = provider.create(old).id

    provider.update(id_, old, trigger(WINDOWS | {"delay": "01:00:00"}))
    assert ("delete", "trigger", id_) not in management.arm.calls

    provider.update(id_, old, trigger(WINDOWS | {"interval": 2.0, "startTime": "2026-06-01T00:00:00Z"}))
    assert management.arm.records[id_].inputs["typeProperties"]["interval"] == 2
    assert management.triggers() == {"t": "Started"}


@pytest.mark.parametrize(("start", "refused"), [("2026-01-01T00:00:00Z", True), ("2099-01-01T00:00:00Z", False)])
def test_windows_of_a_new_length_are_refused_once_they_would_repeat_the_past(configured, start, refused):
    old, new = (trigger(WINDOWS | {"startTime": start, "interval": hours}) for hours in (1.0, 2.0))

    assert bool(configured(TriggerProvider()).check(old, new).failures) == refused


def test_windows_may_get_a_new_length_until_the_first_one_has_run(configured):
    old, new = (trigger(WINDOWS | {"interval": hours}) for hours in (24.0 * 365 * 90, 2.0))

    assert configured(TriggerProvider()).check(old, new).failures == []


def test_a_denial_is_never_taken_for_a_missing_trigger(cloud, management, configured):
    provider = configured(TriggerProvider())
    id_ = provider.create(trigger(WINDOWS)).id
    cloud.inject(failure(403, "AuthorizationFailed"))

    with pytest.raises(ProviderError, match="403 AuthorizationFailed"):
        provider.delete(id_, trigger(WINDOWS))


@pytest.mark.parametrize("fault", WRITE_FAULTS, ids=lambda fault: str(fault.status))
@pytest.mark.parametrize("took_effect", [False, True])
def test_a_fault_on_any_write_is_survived(cloud, management, configured, fault, took_effect):
    cloud.inject(fault, first_of_each_write(), times=99, after=took_effect)

    configured(TriggerProvider()).create(trigger(EVENTS))

    assert management.triggers() == {"t": "Started"}
