"""What a change means to each key of an SFTP source."""

from lakezone.analysis.diff.settings.directions import CHANGES, becomes
from lakezone.analysis.diff.settings.meaning import Meanings, unsafe
from lakezone.analysis.diff.settings.owner_keys import OTHER_DATA

from .config import SftpSourceConfig

MEANINGS: Meanings = {
    SftpSourceConfig: {
        "url": OTHER_DATA,
        "user": OTHER_DATA,  # a path starts in the user's home folder
        "host_key": unsafe(
            CHANGES,
            "Whoever holds that key is trusted as the server, and is signed in to.",
            "Have the server's owner confirm the fingerprint, then accept this.",
        ),
        "sign_in": unsafe(
            becomes("password"),
            "The secret itself is sent to the server.",
            "Keep the key. If the server takes only a password, replace the secret first, then accept this.",
        ),
    }
}
