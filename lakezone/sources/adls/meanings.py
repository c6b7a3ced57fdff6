"""What a change means to each key of a Data Lake source."""

from lakezone.analysis.diff.settings.directions import IS_REMOVED
from lakezone.analysis.diff.settings.meaning import Meanings, unsafe
from lakezone.analysis.diff.settings.owner_keys import OTHER_DATA

from .config import AdlsSourceConfig

MEANINGS: Meanings = {
    AdlsSourceConfig: {
        "url": OTHER_DATA,
        "container": OTHER_DATA,
        "account_id": unsafe(
            IS_REMOVED,
            "The private endpoint is deleted, so copies go to the account's public address, or fail.",
            "Keep it. If the account is meant to be reached so, accept this.",
        ),
    }
}
