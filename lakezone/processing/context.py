"""What a run of a job has around it, which is all that differs between Azure and a lake on this machine."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from .engines.spark import Spark, SparkSubmit
from .errors import ProcessingError
from .job_log import DatasetLog
from .secret_keys import ReadKey, no_keys
from .storage.client import StorageClient


@dataclass(frozen=True)
class RunContext:
    storage: StorageClient
    log: DatasetLog
    submit_to_spark: SparkSubmit | None = None
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    read_key: ReadKey = no_keys

    @property
    def now(self) -> datetime:
        return self.clock()

    def spark(self, staging: str | None) -> Spark:
        """Returns the way to run Spark for a dataset with this staging folder."""
        if not (self.submit_to_spark and staging):
            raise ProcessingError("The engine is spark, and the spec has no Spark pool or no staging folder.")
        return Spark(self.submit_to_spark, self.storage.folder(staging))
