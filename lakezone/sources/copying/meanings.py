"""What a change means to each key that every copied source has."""

from lakezone.analysis.diff.settings.directions import becomes
from lakezone.analysis.diff.settings.meaning import Meanings, unsafe

from .config import CopiedSourceConfig

MEANINGS: Meanings = {
    CopiedSourceConfig: {
        "runtime": unsafe(
            becomes("self_hosted"),
            "Its data and its secret pass through your own machine, and nothing is copied until that runs.",
            "Check who can sign in to that machine, then accept this.",
        )
    }
}
