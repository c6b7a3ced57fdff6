"""Amazon S3, and any store that speaks its API."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lakezone.core.facts import SourceFacts
from lakezone.sources.copying import CopiedSource

from .config import S3SourceConfig

if TYPE_CHECKING:
    from lakezone.analysis.diff.settings.meaning import Meanings
    from lakezone.components import IngestionRef
    from lakezone.sources.copying.resources import Connector


class S3Source(CopiedSource[S3SourceConfig]):
    type = "s3"
    title = "S3"
    config = S3SourceConfig

    def describe(self, config: S3SourceConfig) -> SourceFacts:
        return SourceFacts(type=self.type, url=config.url, store=config.bucket)

    def connector(self, config: S3SourceConfig, ingestion: IngestionRef) -> Connector:
        from .resources import connector

        return connector(config, ingestion)

    def meanings(self) -> Meanings:
        from .meanings import MEANINGS

        return {**super().meanings(), **MEANINGS}


FEATURE = S3Source()
