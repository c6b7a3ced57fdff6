"""Counts a source's old files, to notice one that came too late for any window to copy it.

A run counts the files from before the start, and the end, of the window that gets its last look. If the next run's
count up to that end is higher, a file has appeared behind it.

The files of the last few days are also counted alone. That count is not lowered when the source clears out its oldest
files, and it can be had where the whole folder is too large to list.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pulumi_azure_native import datafactory as adf

from lakezone.components import RawDestination, activities

from . import windows
from .connector import Connector
from .listings import children_of, list_if_exists

_RECENT = 5 * 24 * 60  # minutes behind the look-back
_NOTES_FOLDER = "_counted"
_TOO_LATE = (
    "The source has files that came too late for their windows, and no run has copied them. This window is delivered. "
    "Run the pipeline by hand to fetch them, and set or raise schedule.look_back."
)


@dataclass(frozen=True)
class FileCounter:
    connector: Connector
    source: adf.DatasetReferenceArgs
    look_back: int
    series: str  # only counts of one series can be compared

    def count(self) -> list[Any]:
        """Returns the activities that set the variable `counts` to keys for a marker. A count that fails is null.

        A folder that is too large to list must not stop the copy, so the run goes on if a listing fails.
        """
        start, end = windows.window(self.look_back)
        # These move once a day, so that counts which are some windows apart are still of the same files.
        recent_start, recent_end = (
            f"addMinutes({windows.midnight_before(time)}, -{self.look_back + _RECENT})" for time in windows.window()
        )
        periods = {
            "files_before": (windows.EARLIEST, start),
            "files_through": (windows.EARLIEST, end),
            "recent_before": (recent_start, start),
            "recent_through": (recent_end, end),
        }
        steps: list[Any] = []
        keys = []
        for key, period in periods.items():
            name = f"List {key.replace('_', ' ')}"
            steps.append(self.connector.list_files(name, self.source, *period))
            has_succeeded = f"equals(activity('{name}').Status, 'Succeeded')"
            keys.append(f"""',"{key}":', if({has_succeeded}, string(length({children_of(name)})), 'null')""")
        series = f"""',"series":"{self.series}"'"""
        steps.append(activities.set_variable("Count files", "counts", f"concat({series}, {', '.join(keys)})"))
        for listing, following in pairwise(steps):
            following.depends_on = activities.after(listing, "Completed")
        return steps

    def compare(self, raw: RawDestination) -> list[Any]:
        """Returns the activities that do a job's part where there is none: they fail the run if a count has risen.

        Each window leaves its counts for the next as the name of a note's folder. So its retry doesn't fail again.
        """
        last_folder, own_folder = map(self._notes_folder, windows.window())
        last_note = list_if_exists("Look for the last counts", raw.folder(last_folder))
        own_note = activities.get_metadata("Look for these counts", raw.folder(own_folder))
        is_new = f"and(not({windows.IS_BY_HAND}), not({activities.exists(own_note)}))"
        name = f"concat(string({_counted('files_through')}), '_', string({_counted('recent_through')}))"
        note = raw.write_note("Note the counts", f"concat({own_folder}, '/', {name})")

        listed = children_of(str(last_note.name))
        last_name = f"""first(if(empty({listed}), json('[{{"name":"-1_-1"}}]'), {listed})).name"""
        all_files, recent_files = (f"int({part}(split({last_name}, '_')))" for part in ("first", "last"))
        have_risen = [
            f"and(greaterOrEquals({last}, 0), greater({_counted(key)}, {last}))"
            for key, last in (("files_before", all_files), ("recent_before", recent_files))
        ]
        report = activities.fail("Report late files", _TOO_LATE)
        return [
            last_note,
            own_note,
            activities.only_if("If the counts are new", is_new, note),
            activities.only_if("If a count has risen", f"and({is_new}, or({', '.join(have_risen)}))", report),
        ]

    def _notes_folder(self, time: str) -> str:
        return (
            f"concat(variables('dataset'), '/{_NOTES_FOLDER}/{self.series}/', formatDateTime({time}, 'yyyyMMddHHmm'))"
        )


def _counted(key: str) -> str:
    """Returns an expression for one of this run's counts, which is -1 if it failed."""
    return f"""coalesce(json(concat('{{"of":0', variables('counts'), '}}'))?.{key}, -1)"""
