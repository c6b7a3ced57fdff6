"""One setting that differs between two plans."""

import json
import re
from dataclasses import dataclass
from typing import Any

from lakezone.core.naming import digest
from lakezone.core.problems import KeyPath

from .meaning import Meaning
from .words import change_in_words

_PLAIN_IN_AN_ID = re.compile(r"[\w.%/-]{1,24}", re.ASCII)


@dataclass(frozen=True)
class Subject:
    """What a setting belongs to, such as dataset `sales/crm/orders`."""

    noun: str
    name: str = ""
    column: str | None = None

    def below(self, noun: str, name: str) -> "Subject":
        return Subject(noun, f"{self.name}/{name}".lstrip("/"))

    def __str__(self) -> str:
        text = f"Column {self.column} of {self.name}" if self.column else f"{self.noun.capitalize()} {self.name}"
        return text.rstrip()


@dataclass(frozen=True)
class SettingEdit:
    subject: Subject
    key: str  # dotted, from the subject down. It is "" if the subject itself is added or removed
    path: KeyPath  # in the config. A contract's settings have the path of its dataset's `contract`
    old: Any
    new: Any
    meaning: Meaning
    summary: str | None = None  # in place of the usual words, for a section that is added or removed
    is_in_new: bool = False  # whether it is in something new, whose summary tells of it. Then `old` is the default

    @property
    def zone(self) -> str | None:
        return str(self.path[1]) if self.path[0] == "zones" else None

    @property
    def is_unsafe(self) -> bool:
        direction = self.meaning.unsafe_if
        is_judged = self.meaning.is_unsafe_in_new or not self.is_in_new
        return bool(direction and is_judged and direction.holds(self.old, self.new))

    @property
    def id(self) -> str:
        """Names this very change, with the value that it leads to."""
        value = "none" if self.new is None else json.dumps(self.new, sort_keys=True)
        plain = value.strip('"')
        subject = ".".join(filter(None, (self.subject.name or self.subject.noun, self.subject.column)))
        return (
            f"setting:{subject}:{self.key or 'itself'}:{plain if _PLAIN_IN_AN_ID.fullmatch(plain) else digest(value)}"
        )

    def __str__(self) -> str:
        change = self.summary or change_in_words(self.old, self.new, self.meaning)
        return f"{self.subject}: `{self.key}` {change}." if self.key else f"{self.subject} {change}."
