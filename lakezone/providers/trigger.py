"""Creates, starts, stops and deletes a Data Factory trigger.

Azure creates a trigger stopped, and refuses to change or delete one that is running.
"""

from datetime import datetime

import pulumi
from pulumi.dynamic import CheckFailure, CheckResult, CreateResult, DiffResult, ReadResult, Resource, UpdateResult

from lakezone.azure.arm import ArmClient
from lakezone.core.trigger_windows import repeats_windows, window_delay, window_length, windows
from lakezone.resource_types.data_factory import FACTORY_API_VERSION

from .base import AzureProvider, Props, declared_inputs, diff_inputs, with_drift

_TOP_LEVEL_KEYS = ("type", "description", "annotations", "pipeline", "pipelines")
_EVENT_TRIGGER = "BlobEventsTrigger"


class TriggerProvider(AzureProvider):
    """Manages one trigger.

    Inputs: `resourceId`, `started`, and `properties`, in the flat form that azure-native's classes give them.
    """

    def check(self, _olds: Props, news: Props) -> CheckResult:
        """Refuses a new window length that would run past windows again."""
        old, new = _olds.get("properties", {}), news["properties"]
        if not repeats_windows(old, new):
            return CheckResult(news, [])
        first_run = datetime.fromisoformat(old["startTime"]) + window_length(old) + window_delay(old)
        if first_run.timestamp() > self.clock.now():  # no window has run yet
            return CheckResult(news, [])
        reason = "With a new `every`, all since `start` would be copied again. Move `start` to the last window's end."
        return CheckResult(news, [CheckFailure("properties", reason)])

    def diff(self, _id: str, _olds: Props, _news: Props) -> DiffResult:
        return diff_inputs(_olds, _news, replace_on=("resourceId",))

    def create(self, props: Props) -> CreateResult:
        return CreateResult(props["resourceId"], self.update(props["resourceId"], {}, props).outs)

    def update(self, _id: str, _olds: Props, _news: Props) -> UpdateResult:
        """Stops, rewrites and starts the trigger.

        It goes by what Azure has and not by the old state, so it also finishes what a failed run began.
        """
        wanted = _news["properties"]
        with self.arm() as arm:
            if live := arm.find(_id, FACTORY_API_VERSION):
                _stop(arm, _id, live["properties"])
                if windows(live["properties"].get("typeProperties", {})) != windows(wanted):
                    arm.call("DELETE", _id, FACTORY_API_VERSION)  # Azure can't change an existing trigger's windows
            arm.call("PUT", _id, FACTORY_API_VERSION, {"properties": request_body(wanted)})
            if _news["started"]:
                _start(arm, _id, wanted)
        return UpdateResult(declared_inputs(_news))

    def read(self, id_: str, props: Props) -> ReadResult:
        with self.arm(reading=True) as arm:
            live = arm.find(id_, FACTORY_API_VERSION)
        state = live["properties"]["runtimeState"] if live else "gone"
        as_declared = live and (state == "Started") == props["started"]
        return with_drift(id_, props, [] if as_declared else [f"the trigger is {state.lower()}"])

    def delete(self, _id: str, _props: Props) -> None:
        with self.arm() as arm:
            if live := arm.find(_id, FACTORY_API_VERSION):
                _stop(arm, _id, live["properties"])
                arm.call("DELETE", _id, FACTORY_API_VERSION)


def request_body(flat: Props) -> Props:
    """Turns azure-native's flat properties into the REST API's form, which nests most under `typeProperties`."""
    type_properties = {key: value for key, value in flat.items() if key not in _TOP_LEVEL_KEYS}
    top_level = {key: flat[key] for key in _TOP_LEVEL_KEYS if key in flat}
    return top_level | {"typeProperties": type_properties}


def _start(arm: ArmClient, id_: str, properties: Props) -> None:
    if properties["type"] == _EVENT_TRIGGER:
        _set_event_subscription(arm, id_, "subscribeToEvents", "Enabled")
    _set_runtime_state(arm, id_, "start", "Started")


def _stop(arm: ArmClient, id_: str, live: Props) -> None:
    if live["type"] == _EVENT_TRIGGER:
        _set_event_subscription(arm, id_, "unsubscribeFromEvents", "Disabled")
    if live["runtimeState"] == "Started":
        _set_runtime_state(arm, id_, "stop", "Stopped")


def _set_runtime_state(arm: ArmClient, id_: str, action: str, state: str) -> None:
    arm.call("POST", f"{id_}/{action}", FACTORY_API_VERSION)
    arm.wait_until(
        id_,
        lambda: arm.call("GET", id_, FACTORY_API_VERSION)["properties"]["runtimeState"] == state,
        f"Trigger {id_} did not {action}.",
    )


def _set_event_subscription(arm: ArmClient, id_: str, action: str, wanted: str) -> None:
    """Subscribes to or unsubscribes from storage events, and waits for the `wanted` status.

    Azure does the work later, and shows a failure only by going back to the old status. The request is then sent again.
    """

    def reached() -> bool:
        status = arm.call("POST", f"{id_}/getEventSubscriptionStatus", FACTORY_API_VERSION)["status"]
        if status not in (wanted, "Provisioning", "Deprovisioning"):
            arm.call("POST", f"{id_}/{action}", FACTORY_API_VERSION)
        return status == wanted

    advice = (
        "The account's activity log has the cause. Check that Microsoft.EventGrid is registered, and that no lock "
        "covers the account."
    )
    arm.wait_until(id_, reached, f"The event subscription of {id_} is not {wanted.lower()}. {advice}")


class Trigger(Resource, module="lakezone", name="Trigger"):
    def __init__(self, name: str, props: Props, opts: pulumi.ResourceOptions) -> None:
        super().__init__(TriggerProvider(), name, props, opts)
