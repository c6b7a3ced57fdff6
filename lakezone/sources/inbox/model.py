"""What an inbox needs, and which of its folders are expected."""

from collections.abc import Iterator

from lakezone.core.facts import InboxTimingFacts
from lakezone.core.layers import DATA_CLASSES, DataClass
from lakezone.model.ingestion import IntegrationOutline
from lakezone.model.needs import Needs
from lakezone.model.owners import OwnerModel

from .config import InboxConfig


def needs(config: InboxConfig, integration: IntegrationOutline) -> Needs:
    timing = InboxTimingFacts(every_minutes=config.every, settle_minutes=config.settle, paused=config.paused)
    return Needs(
        inbox_timings=(timing,),
        factory_objects=("pipeline that empties the inbox", "its trigger"),
        warnings=tuple(_wrong_class_warnings(config, integration)),
    )


def names_to_watch(integration: OwnerModel) -> dict[DataClass, list[str]]:
    """Returns the datasets of each class, if it is the inbox's pipeline that reports any other folder.

    An integration with a contract has a job, which does that. One that lists no datasets takes any folder.
    """
    datasets = integration.datasets
    if not datasets or any(dataset.config.contract for dataset in datasets):
        return {}
    return {
        data_class: [dataset.name for dataset in datasets if dataset.data_class == data_class]
        for data_class in DATA_CLASSES
    }


def _wrong_class_warnings(config: InboxConfig, integration: IntegrationOutline) -> Iterator[str]:
    """Warns of an inbox that is open in a class that fits no dataset.

    If only the general one is open and a dataset is sensitive, that is a finding of the rule `inbox-class`.
    """
    classes = {dataset.data_class for dataset in integration.datasets}
    if config.general.writers and config.sensitive.writers and classes == {"sensitive"}:
        yield (
            f"the general inbox of {integration.name} has writers, and all its datasets are sensitive. "
            "What is pushed there by mistake would be stored as general, and never validated."
        )
    if config.general.writers or not config.sensitive.writers:
        return
    for dataset in integration.datasets:
        if dataset.data_class == "general":
            yield (
                f"only the sensitive inbox of {integration.name} has writers, and dataset {dataset.name} is general. "
                "What is pushed for it would be stored as sensitive, and never validated."
            )
