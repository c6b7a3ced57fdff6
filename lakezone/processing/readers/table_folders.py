"""Recognises the folder of a Delta, Iceberg or Hudi table. Its data files also hold the rows that it has deleted."""

import re
from collections.abc import Iterable

# What shows that a folder is a table, as a path below it.
_LOGS = {
    "a Delta table": r"_delta_log/",
    "an Iceberg table": r"metadata/[^/]*\.metadata\.json$",
    "a Hudi table": r"\.hoodie/",
    "a Spark stream's output": r"_spark_metadata/",
}


def table_folders(names: Iterable[str]) -> dict[str, str]:
    """Returns each table's folder among these paths, with a slash at its end, and why its files are rejected."""
    return {
        found[1]: (
            f"it belongs to {table}, whose log decides which rows count. "
            "Deliver an export of its current rows, and not its folder"
        )
        for name in names
        for table, log in _LOGS.items()
        if (found := re.match(f"((?:.*?/)??){log}", name))
    }


def fault_in(name: str, tables: dict[str, str]) -> str | None:
    return next((cause for folder, cause in tables.items() if name.startswith(folder)), None)
