"""Recognises the files that desktops and Spark leave beside data. They are no part of a delivery."""

import re

_DESKTOP_FILES = r"__MACOSX/.*|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini|~\$[^/]*\.xls[xmb]?|\.~lock\.[^/]*#"
_SPARK_FILES = (
    r"(_temporary/[0-9]+|\.spark-staging-[^/]+)/.*"
    r"|_SUCCESS|\.[^/]+\.crc|_(started|committed)_(vacuum)?[0-9]+|_(common_)?metadata"
)
_IGNORED = re.compile(rf"(^|/)({_DESKTOP_FILES}|{_SPARK_FILES})$")


def is_ignored_file(path: str) -> bool:
    """Says whether a path, in a delivery or in an archive, names such a file."""
    return bool(_IGNORED.search(path))
