"""What a change means to each key of an S3 source."""

from lakezone.analysis.diff.settings.meaning import WORTH_TELLING, Meanings
from lakezone.analysis.diff.settings.owner_keys import OTHER_DATA

from .config import S3SourceConfig

MEANINGS: Meanings = {S3SourceConfig: {"url": OTHER_DATA, "bucket": OTHER_DATA, "access_key_id": WORTH_TELLING}}
