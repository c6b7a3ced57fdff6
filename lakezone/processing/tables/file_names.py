"""The names that lakezone and Spark give to a table's files, and to what they leave behind if they are killed."""

import re

from .table import STATE_FOLDER

DATA_FILE = re.compile(
    r"part-[0-9a-f]{32}\.parquet|part-\d{5}-[^/]+\.parquet|spark-[0-9a-f]{32}/.+|(.*/)?\..+\.partial"
)
STATE_FILE = re.compile(
    rf"{STATE_FOLDER}/((state-\d+|day-[0-9a-f]{{32}}|unpublished)\.json\.gz|keys-[0-9a-f]{{32}}\.parquet)"
)
