"""What a change means to each key about personal data. The checks in `diff/privacy` report most in more exact words."""

from typing import Any

from lakezone.config.personal_data import EraseConfig, GeneralCopyConfig
from lakezone.config.platform import PlatformConfig
from lakezone.config.products import ProductDatasetConfig
from lakezone.config.pseudonym_keys import PseudonymKeyConfig
from lakezone.config.sources import DatasetConfig

from .directions import CHANGES, GAINS, GETS_LARGER, LOSES, Direction
from .meaning import WORTH_TELLING, Meanings, Tree, unsafe
from .words import as_period

_CONFIRM = "Have whoever answers for privacy confirm it, then accept this."
_OTHER_PSEUDONYMS = ("Every pseudonym changes.", "Tell the copies' readers, then accept this.", "pseudonym-key")
_OTHER_PEOPLE = unsafe(CHANGES, "Other rows are deleted for good, and people who asked may stay.", _CONFIRM, "erase")


def _list_use_in_words(use: Tree) -> str:
    settings = {key: value for key, value in use.items() if value is not None and key != "list"}
    if "max_age" in settings:
        settings["max_age"] = as_period(settings["max_age"])
    shown = (f"{key}: {' and '.join(value) if isinstance(value, list) else value}" for key, value in settings.items())
    return f"{use['list']} ({', '.join(shown)})"


def _shows_more(old: Any, new: Any) -> bool:
    return any((old or {}).get(column) not in (treatment, "keep") for column, treatment in (new or {}).items())


_IS_SET_OR_REMOVED = Direction("is set or removed", lambda old, new: (old is None) != (new is None), is_one_way=False)
_SUPPRESS = unsafe(
    Direction("loses a list, or uses one more loosely", LOSES.holds), "More people get through.", _CONFIRM, "suppress"
).shown(_list_use_in_words)

MEANINGS: Meanings = {
    PlatformConfig: {
        "pseudonym_keys": unsafe(Direction("gives a copy another key", CHANGES.holds, False), *_OTHER_PSEUDONYMS)
    },
    PseudonymKeyConfig: {
        "users": unsafe(CHANGES, *_OTHER_PSEUDONYMS).weaker(GAINS),
        "zone": unsafe(Direction("moves the key", CHANGES.holds, is_one_way=False), *_OTHER_PSEUDONYMS),
        "version": unsafe(CHANGES, *_OTHER_PSEUDONYMS).weaker(CHANGES),
    },
    DatasetConfig: {
        "general_copy": unsafe(
            _IS_SET_OR_REMOVED, "Readers of general data get its columns, or lose them.", _CONFIRM, "general-copy"
        ),
        "erase": unsafe(
            _IS_SET_OR_REMOVED, "Rows are deleted for good, or erased people can come back.", _CONFIRM, "erase"
        ),
    },
    ProductDatasetConfig: {"suppress": _SUPPRESS},
    GeneralCopyConfig: {
        "approved_by": WORTH_TELLING,
        "columns": unsafe(CHANGES, "Readers of general data get other columns.", _CONFIRM, "general-copy").weaker(
            Direction("shows more", _shows_more)
        ),
        "small_zip_areas": unsafe(LOSES, "The copy then shows ZIP areas in which few people live.", _CONFIRM),
        "suppress": _SUPPRESS,
    },
    EraseConfig: {
        **dict.fromkeys(("list", "key", "list_key", "match"), _OTHER_PEOPLE),
        "max_age": unsafe(GETS_LARGER, "A list that has stopped is noticed later.", _CONFIRM, "erase").shown(as_period),
        "within": unsafe(GETS_LARGER, "Products keep an erased person for longer.", _CONFIRM, "erase").shown(as_period),
        "reset": unsafe(CHANGES, "Those who were erased and have left the list can come back.", _CONFIRM, "erase"),
    },
}
