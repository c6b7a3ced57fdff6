"""Changes after which a dataset is a list of people, or no longer is one."""

from collections.abc import Iterator

from lakezone.analysis.diff.unsafe_change import UnsafeChange

from .planned_tables import PlannedTables, zone_of


def changed_roles(before: PlannedTables, after: PlannedTables) -> Iterator[UnsafeChange | str]:
    """A list's rows never expire, and any rejected row holds its delivery."""
    for name, dataset in after.ingested.items():
        was_list = name in before.validated and before.validated[name].is_list
        was_for_erasures = name in before.ingested and before.ingested[name].is_erasure_list
        if dataset.list_keys and not was_list:
            yield (
                f"Dataset {name} is now a list of people. Any rejected row holds its delivery, and its rows never "
                "expire, whatever `delete_after_days` says."
            )
        elif was_list and not dataset.list_keys:
            what = f"Dataset {name} is no longer a list of people, so only its own `hold` settings hold a delivery."
            if days := dataset.delete_after_days:
                what += f" Its rows now expire after {days} days, and older ones go within a day of deploying."
                instead = "Copy out what must be kept, since it can't be a whole list again, then accept this."
                yield UnsafeChange(f"list-ended:{name}:{days}", what, instead, zone_of(name))
            else:
                yield what
        if dataset.is_erasure_list and not was_for_erasures:
            yield f"Dataset {name} now remembers every id that it is sent for erasure, even one that later leaves it."
