"""The pipeline that copies one dataset from its source into deliveries in raw.

Data Factory can choose files only by the time of their last change, so it can't ask for those that it lacks. To find
late files it copies some again, and says so in the marker. The job then leaves out the files that it has had.
"""

from typing import Any

from pulumi_azure_native import datafactory as adf

from lakezone.components import FactoryDataset, IngestionRef, RawDestination, activities
from lakezone.config.sources import DatasetConfig
from lakezone.core.naming import digest
from lakezone.core.trigger_windows import SECOND_COPY
from lakezone.model.ingestion import DatasetModel
from lakezone.sources.copying.config import snapshot_of
from lakezone.sources.copying.model import copies_whole_folder, look_back_minutes

from . import windows
from .connector import Connector
from .delivery_folder import DeliveryFolder
from .file_counts import FileCounter
from .windows import EARLIEST, FILES_FROM, FILES_UNTIL, IS_BY_HAND, LATEST

_DAY = 24 * 60
# Keys of a marker, which lakezone/processing/ingest/marker.py explains.
_AGAIN, _FILLS_IN, _WHOLE, _MAY_MIX = ',"again":true', ',"fills_in":true', ',"whole":true', ',"may_mix":true'


def copy_pipeline(
    name: str, dataset: DatasetModel, connector: Connector, origin: FactoryDataset, ingestion: IngestionRef
) -> adf.PipelineReferenceArgs:
    config, path = dataset.config, dataset.config.path or ""
    path = path if connector.has_absolute_paths else path.lstrip("/")
    copying = _Copying(config, connector, origin, path, ingestion.raw)
    refuse = activities.fail("Refuse", "windowEnd is still to come, so files would be missed.")
    steps: list[Any] = [activities.only_if("If it is too early", windows.IS_TOO_EARLY, refuse)]
    if copies_whole_folder(config):
        steps += copying.whole_folder()
    else:
        steps += [*copying.count_files(), *copying.changed_files(), *copying.second_look(), *copying.compare_counts()]
    variables = {"url": ingestion.raw.url, "dataset": dataset.folder, **copying.variables}
    return ingestion.objects.pipeline(name, activities.in_order(*steps), variables, ("windowStart", "windowEnd"))


class _Copying:
    """Builds the parts of one dataset's pipeline, and gathers the variables that they need."""

    def __init__(
        self, config: DatasetConfig, connector: Connector, origin: FactoryDataset, path: str, raw: RawDestination
    ) -> None:
        source = origin.reference(folder=path)
        self._config, self._connector, self._source, self._raw = config, connector, source, raw
        self._look_back = look_back_minutes(config)
        self._counter = None
        if schedule := config.schedule:
            series = digest(schedule.start, str(schedule.every), str(self._look_back), path)
            self._counter = FileCounter(connector, source, self._look_back, series)
        self._again = _AGAIN + (_MAY_MIX if config.kind == "master" else "")
        self._delivery = DeliveryFolder(raw, "delivery")
        self._find_changes = self._delivery.find_files()
        self.variables = dict(self._delivery.variables)

    def _copy(self, name: str, delivery: DeliveryFolder, start: str, end: str) -> adf.CopyActivityArgs:
        extract = self._config.extract
        verify = self._connector.verifies_copies and not extract  # Azure can't verify files that it unpacks
        return self._raw.copy(
            name, self._source, self._connector.changed_files(extract, start, end), delivery.target, verify
        )

    def _copy_window(self, until: str) -> list[Any]:
        delivery = self._delivery
        copy = self._copy("Copy", delivery, FILES_FROM, until)
        return [
            *delivery.prepare(windows.delivery_name(self._config)),
            activities.only_if("Unless delivered", delivery.is_undelivered, copy),
            self._find_changes,
        ]

    def changed_files(self) -> list[Any]:
        """Delivers the files that changed in the window. A run by hand has files of any age."""
        config = self._config
        by_hand = self._again + (_FILLS_IN if config.schedule and config.kind != "master" else "")
        mark = self._delivery.mark_if(activities.exists(self._find_changes), f"if({IS_BY_HAND}, '{by_hand}', '')")
        return [*self._copy_window(FILES_UNTIL), mark]

    def whole_folder(self) -> list[Any]:
        """Delivers every file if any has changed. So that late and removed files show, also once in each look-back."""
        delivery, has_changes = self._delivery, activities.exists(self._find_changes)
        is_due = f"or({has_changes}, {windows.once_in(self._look_back)})" if self._look_back else has_changes
        older = self._copy("Copy older files", delivery, EARLIEST, FILES_FROM)
        others: list[Any] = [older, self._copy("Copy newer files", delivery, FILES_UNTIL, LATEST)]
        keys = [f"'{_WHOLE}'", f"if({has_changes}, '', '{_AGAIN}')"]
        if not snapshot_of(self._config):
            self.variables["olderFiles"] = "0"
            count = f"string(coalesce(activity('{older.name}').output?.filesWritten, 0))"
            others.append(activities.set_variable("Count older files", "olderFiles", count))
            keys.append(f"if(and(not({IS_BY_HAND}), equals(variables('olderFiles'), '0')), '', '{_MAY_MIX}')")
        find_any = delivery.find_files("Look for any files")
        needs_others = f"and(and({delivery.is_undelivered}, not({IS_BY_HAND})), {is_due})"
        return [
            *self._copy_window(f"if({IS_BY_HAND}, {LATEST}, {FILES_UNTIL})"),
            activities.only_if("If the folder is due", needs_others, *others),
            find_any,
            delivery.mark_if(activities.exists(find_any), f"concat({', '.join(keys)})"),
        ]

    def count_files(self) -> list[Any]:
        if not self._counter:
            return []
        self.variables["counts"] = ""
        return self._counter.count()

    def compare_counts(self) -> list[Any]:
        """A dataset with a contract leaves this to its job, which gets the counts in a marker."""
        return self._counter.compare(self._raw) if self._counter and not self._config.contract else []

    def second_look(self) -> list[Any]:
        """Copies once more the window that is `look_back` old, and delivers the counts of files with it."""
        config, schedule, look_back = self._config, self._config.schedule, self._look_back
        if not (schedule and (look_back or config.contract)):
            return []
        look = DeliveryFolder(self._raw, "secondLook", " again")
        self.variables |= look.variables
        start, end = windows.window(look_back)
        is_wanted = f"and(not({IS_BY_HAND}), greaterOrEquals(ticks({start}), ticks('{schedule.start}')))"
        steps = look.prepare(windows.second_look_name(config, look_back), is_wanted)
        find_files = self._find_changes
        if look_back:
            copy, find_files = self._copy(SECOND_COPY, look, start, end), look.find_files()
            steps += [
                activities.only_if("If it is due again", f"and({is_wanted}, {look.is_undelivered})", copy),
                find_files,
            ]
        has_news = activities.exists(find_files)
        keys = [f"""'{self._again},"of":"'""", windows.window_name(config, look_back), """'"'"""]
        if config.contract:
            has_news = f"or({has_news}, {windows.once_in(_DAY)})"  # so that a quiet source's counts are compared too
            keys.append("variables('counts')")
        return [*steps, look.mark_if(f"and({is_wanted}, {has_news})", f"concat({', '.join(keys)})")]
