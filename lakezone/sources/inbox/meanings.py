"""What a change means to each key of an inbox."""

from lakezone.analysis.diff.settings.directions import GETS_SMALLER
from lakezone.analysis.diff.settings.meaning import WORTH_TELLING, Meanings, unsafe
from lakezone.analysis.diff.settings.words import as_period

from .config import InboxConfig

MEANINGS: Meanings = {
    InboxConfig: {
        "every": WORTH_TELLING.shown(as_period),
        "settle": unsafe(
            GETS_SMALLER,
            "An upload that pauses for longer than that is moved to raw half-written.",
            "Make sure that the slowest upload is quicker, then accept this.",
        ).shown(as_period),
        "paused": WORTH_TELLING,
    }
}
